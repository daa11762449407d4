"""The `linker` command."""

from runtime.cli import Commands

main = Commands(
    "linker",
    "Learn from the links that Wikidata has, and find the missing ones.",
    {
        "train": "linker.commands.train:command",
        "evaluate": "linker.commands.evaluate:command",
        "link": "linker.commands.link:command",
        "report": "linker.commands.report:command",
        "explain": "linker.commands.explain:command",
        "model": "linker.commands.model:command",
        "baseline": "linker.commands.baseline:command",
        "extract": "linker.commands.extract:command",
        "match": "linker.commands.match:command",
        "dedupe": "linker.commands.dedupe:command",
        "bagging": "linker.commands.bagging:command",
    },
)
