"""`catalink sync`."""

from pathlib import Path

import click

from ingester.commands.options import entity_arguments
from runtime.options import FOLDER


@click.command("sync")
@click.argument("check", type=click.Choice(["ids", "links", "bio", "works"], case_sensitive=False))
@entity_arguments
@click.option("--output", type=FOLDER, metavar="FOLDER", help="Where the files go.  [default: sync/ in the workspace]")
@click.option("--with-urls", is_flag=True, help="For links: also plan plain URLs, as exact match (P2888).")
def command(check: str, catalog: str, entity: str, output: Path | None, with_urls: bool) -> None:
    """Check the links on Wikidata against the catalog.

    Writes a report, and a plan for `ingester apply`. It edits nothing.

    \b
      ids    dead and redirected identifiers
      links  identifiers in other databases, and URLs
      bio    dates, places and gender
      works  statements that tie works to people

    \b
    Example:
      catalink sync ids musicbrainz band
    """
    from ingester.showing import counted, show_left_out, warn_of_licence
    from ingester.sync.reporting import sync
    from records.catalogs import get_entity
    from store.database import open_store

    store, chosen = open_store(), get_entity(catalog, entity)
    synced = sync(store, chosen, check, output or store.home / "sync", with_urls)
    click.echo(f"{synced.report_path}: {counted(synced.statuses) or 'nothing to report'}")
    click.echo(f"{synced.plan_path}: {len(synced.plan.edits):,} edits for `ingester apply`")
    show_left_out(synced.plan)
    if synced.plan.edits and check in ("bio", "works"):
        warn_of_licence(chosen)
