"""`ingester backup` and `ingester restore`."""

from pathlib import Path

import click

from runtime.options import EXISTING_FILE, NEW_FILE


@click.command()
@click.argument("file", type=NEW_FILE)
def backup(file: Path) -> None:
    """Copy what cannot be rebuilt to one file: verdicts, the log of edits, and own catalogs' declarations.

    \b
    Example:
      ingester backup catalink-backup.sqlite
    """
    from ingester.showing import counted
    from store.backup import back_up
    from store.database import open_store

    click.echo(f"{file}: {counted(back_up(open_store(), file)) or 'no verdicts or edits yet'}")


@click.command()
@click.argument("file", type=EXISTING_FILE)
def restore(file: Path) -> None:
    """Add a backup's verdicts, edits and declarations to the store. Nothing that the store holds is lost.

    \b
    Example:
      ingester restore catalink-backup.sqlite
    """
    from ingester.showing import counted
    from store import backup
    from store.database import open_store

    click.echo(f"Restored {counted(backup.restore(open_store(), file)) or 'nothing: the store has it all'}")
