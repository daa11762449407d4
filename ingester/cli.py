"""The `ingester` command."""

from typing import Any

import click

from ingester.holding import HELD_BACK, HeldBack
from runtime.cli import Commands


class _Ingester(Commands):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            if not isinstance(error.__cause__, HeldBack):
                raise
            click.echo(f"Held back: {error.message}", err=True)
            ctx.exit(HELD_BACK)


main = _Ingester(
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
