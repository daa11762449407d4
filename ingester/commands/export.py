"""`ingester export`."""

from pathlib import Path

import click

from ingester.commands.options import entity_arguments
from runtime.options import FOLDER


@click.command("export")
@entity_arguments
@click.option(
    "--to",
    "target",
    required=True,
    type=click.Choice(["quickstatements", "mixnmatch"], case_sensitive=False),
    help="QuickStatements gets the confident links, and Mix'n'match the uncertain ones.",
)
@click.option(
    "--mixnmatch-catalog",
    "number",
    type=click.IntRange(min=1),
    metavar="N",
    help="The catalog's number in Mix'n'match, which matches.jsonl needs.  [default: the one in the settings]",
)
@click.option("--output", "folder", required=True, type=FOLDER, metavar="FOLDER", help="Where the files go.")
def command(catalog: str, entity: str, target: str, number: int | None, folder: Path) -> None:
    """Write links to files that a person uploads.

    \b
    Examples:
      ingester export discogs band --to quickstatements --output out
      ingester export discogs band --to mixnmatch --mixnmatch-catalog 77 --output out
    """
    from ingester.exporting import plan_export
    from ingester.mixnmatch.offering import export_mixnmatch
    from ingester.mixnmatch.service import own_catalogs
    from ingester.quickstatements import export_quickstatements
    from ingester.showing import show_left_out, warn_of_licence
    from records.catalogs import get_entity
    from records.decisions import CONFIDENT, UNCERTAIN
    from runtime.progress import note
    from store.database import open_store

    if number and target != "mixnmatch":
        raise click.UsageError("--mixnmatch-catalog goes with --to mixnmatch")
    store, chosen = open_store(), get_entity(catalog, entity)
    if target == "mixnmatch":
        plan, number = plan_export(store, chosen, UNCERTAIN), number or own_catalogs().get(chosen)
        paths, count = export_mixnmatch(store, plan, folder, number)
        warn_of_licence(chosen)
        if not number:
            note("Create the catalog from catalog.csv, then export again with --mixnmatch-catalog N.")
    else:
        plan = plan_export(store, chosen, CONFIDENT)
        paths, count = export_quickstatements(store, plan, folder)
    for path in paths:
        click.echo(f"{path}: {count:,} links")
    show_left_out(plan)
