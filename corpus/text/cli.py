"""The `catalink text` commands."""

from runtime.cli import Commands

main = Commands(
    "text",
    "Find the people, organisations and places in a text, and link them to Wikidata.",
    {
        "annotate": "corpus.text.commands.annotate:command",
        "train": "corpus.text.tagging.command:train",
        "evaluate": "corpus.text.commands.evaluate:command",
    },
)
