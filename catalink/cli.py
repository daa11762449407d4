"""The `catalink` command."""

from runtime.cli import Commands

main = Commands(
    "catalink",
    "Link Wikidata items to the records of large catalogs.",
    {
        "importer": "importer.cli:main",
        "linker": "linker.cli:main",
        "ingester": "ingester.cli:main",
    },
)
