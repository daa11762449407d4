"""`ingester undo`."""

import click

from ingester.commands.options import commit_option, limit_option
from runtime.options import json_option


@click.command("undo")
@click.argument("batch")
@commit_option
@limit_option
@click.option("--despite-stop", is_flag=True, help="Go on although the stop file or a new message is there.")
@json_option
def command(batch: str, commit: bool, limit: int | None, despite_stop: bool, as_json: bool) -> None:
    """Take back the edits of a batch.

    A statement that a person has changed since is left alone. `ingester log` lists the batches.

    \b
    Example:
      ingester undo 3f9c0a1b7d42 --commit
    """
    from ingester.showing import show_outcome, show_plan
    from ingester.undoing import find_batch, plan_undo, undo
    from store.database import open_store

    store = open_store()
    found = find_batch(store, batch)
    plan = plan_undo(store, found)
    if commit:
        show_outcome(undo(store, found, limit, despite_stop), plan, as_json)
    else:
        show_plan(store, plan, limit, as_json, "takes these edits back, but none that a person has changed")
