"""The `catalink` command."""

from runtime.cli import Commands

main = Commands(
    "catalink",
    "Link Wikidata items to the records of large catalogs.",
    {
        "demo": "catalink.demo.command:command",
        "run": "catalink.run.command:command",
        "serve": "catalink.web.command:command",
        "sync": "catalink.sync:command",
        "importer": "importer.cli:main",
        "linker": "linker.cli:main",
        "ingester": "ingester.cli:main",
        "text": "corpus.text.cli:main",
        "persons": "corpus.persons.command:command",
        "experts": "corpus.experts.command:command",
    },
)
