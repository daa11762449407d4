"""The `catalink` command."""

from runtime.cli import Commands

main = Commands(
    "catalink",
    "Link Wikidata items to the records of large catalogs.",
    {
        "demo": "catalink.demo.command:command",
        "persons": "corpus.persons.command:command",
        "run": "catalink.run.command:command",
        "serve": "catalink.web.command:command",
        "experts": "corpus.experts.command:command",
        "text": "corpus.text.cli:main",
        "sync": "catalink.sync:command",
        "importer": "importer.cli:main",
        "linker": "linker.cli:main",
        "ingester": "ingester.cli:main",
    },
)
