"""`ingester apply`."""

from pathlib import Path
from typing import Any

import click

from ingester.commands.options import editing_options
from runtime.options import EXISTING_FILE


@click.command("apply")
@click.argument("plan", type=EXISTING_FILE)
@editing_options
def command(plan: Path, **options: Any) -> None:
    """Make the edits of a plan that `catalink sync` wrote.

    Delete from the file any row that you do not want.

    \b
    Example:
      ingester apply musicbrainz_band_bio_plan.csv --commit
    """
    from ingester.plan_file import read_plan
    from ingester.showing import show_nothing, show_or_upload
    from store.database import open_store

    store = open_store()
    if found := read_plan(store, plan):
        show_or_upload(store, found, **options)
    else:
        show_nothing(f"{plan} holds no edits", options["commit"], options["as_json"])
