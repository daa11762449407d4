"""`ingester upload`."""

from typing import Any

import click

from ingester.commands.options import editing_options, entity_arguments


@click.command("upload")
@entity_arguments
@editing_options
def command(catalog: str, entity: str, **options: Any) -> None:
    """Upload the confident links to Wikidata, the best first.

    Shows the plan, and edits only under --commit. A stale dump, a failed audit, a file named STOP in the
    workspace or a new message on the bot's talk page holds the links back, with exit code 3.

    \b
    Examples:
      ingester upload discogs band
      ingester upload discogs band --commit --limit 50
    """
    from ingester.links import plan_links
    from ingester.showing import show_or_upload
    from records.catalogs import get_entity
    from store.database import open_store

    store = open_store()
    show_or_upload(store, plan_links(store, get_entity(catalog, entity)), **options)
