"""The `ingester` command."""

from runtime.cli import Commands

main = Commands(
    "ingester",
    "Send links to Wikidata and Mix'n'match, and keep what people decide about them.",
    {
        "upload": "ingester.commands.upload:command",
        "export": "ingester.commands.export:command",
        "mnm": "ingester.commands.mnm:command",
        "log": "ingester.commands.log:command",
        "undo": "ingester.commands.undo:command",
        "verdicts": "ingester.commands.verdicts:command",
        "identifiers": "ingester.commands.from_file:identifiers",
        "deprecate": "ingester.commands.from_file:deprecate",
        "delete": "ingester.commands.from_file:delete",
        "apply": "ingester.commands.apply:command",
        "backup": "ingester.commands.backup:backup",
        "restore": "ingester.commands.backup:restore",
    },
)
