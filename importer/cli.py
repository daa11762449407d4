"""The `importer` command."""

from runtime.cli import Commands

main = Commands(
    "importer",
    "Bring catalogs and Wikidata items into the store.",
    {
        "import": "importer.commands.import_catalog:command",
        "wikidata": "importer.commands.wikidata_items:command",
        "show": "importer.commands.show:command",
        "status": "importer.commands.status:command",
        "check-urls": "importer.commands.check_urls:command",
    },
)
