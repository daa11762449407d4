"""`ingester undo`."""

import click

from ingester.commands.options import commit_option, limit_option


@click.command("undo")
@click.argument("batch")
@commit_option
@limit_option
@click.option("--despite-stop", is_flag=True, help="Go on although the stop file or a new message is there.")
def command(batch: str, commit: bool, limit: int | None, despite_stop: bool) -> None:
    """Take back the edits of a batch.

    A statement that a person has changed since is left alone. `ingester log` lists the batches.

    \b
    Example:
      ingester undo 3f9c0a1b7d42 --commit
    """
    from ingester.showing import show_outcome
    from ingester.undoing import edits_to_undo, find_batch, undo
    from runtime.output import print_table
    from store.database import open_store

    store = open_store()
    found = find_batch(store, batch)
    edits = edits_to_undo(store, found)[:limit]
    if commit:
        show_outcome(undo(store, found, limit, despite_stop))
        return
    print_table(("to take back", "item", "property", "value"), ((e.action, e.qid, e.property, e.value) for e in edits))
    click.echo(f"Nothing was sent. --commit takes back {len(edits):,}, but none that a person has changed.")
