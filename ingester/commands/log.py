"""`ingester log`."""

import click

from runtime.options import json_option

_BATCH = ("id", "started_at", "catalog", "entity", "task", "wiki", "sandbox", "undoes")
_EDIT = ("number", "sent_at", "action", "qid", "property", "value", "score", "state", "revision", "reason")


@click.command("log")
@click.argument("batch", required=False)
@json_option
def command(batch: str | None, as_json: bool) -> None:
    """List the batches of edits, or the edits of one batch.

    \b
    Examples:
      ingester log
      ingester log 3f9c0a1b7d42 --json
    """
    from ingester.showing import counted
    from ingester.undoing import find_batch
    from runtime.output import print_json, print_table
    from store.database import open_store
    from store.edit_log import all_batches, edits_of, states_by_batch

    store = open_store()
    if batch:
        edits = edits_of(store, find_batch(store, batch))
        rows = [{name: getattr(edit, name) for name in _EDIT} for edit in edits]
    else:
        states, shown = states_by_batch(store), dict if as_json else counted
        rows = [
            {name: getattr(each, name) for name in _BATCH} | {"edits": shown(states[each.id])}
            for each in all_batches(store)
        ]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), [["" if cell is None else cell for cell in row.values()] for row in rows])
    else:
        click.echo("The log is empty.")
