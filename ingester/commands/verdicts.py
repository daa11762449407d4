"""`ingester verdicts`."""

from pathlib import Path

import click

from ingester.commands.options import EXISTING_FILE, NEW_FILE


@click.group("verdicts")
def command() -> None:
    """Collect, export and import what people have decided about links.

    \b
    Example:
      ingester verdicts collect discogs
    """


@command.command()
@click.argument("catalog")
def collect(catalog: str) -> None:
    """Read from Wikidata and Mix'n'match what became of our links. It edits nothing.

    \b
    Example:
      ingester verdicts collect discogs
    """
    from ingester.collecting import collect_verdicts, summary_of_verdicts
    from records.catalogs import get_catalog
    from runtime.output import print_table
    from store.database import open_store

    found = collect_verdicts(open_store(), get_catalog(catalog))
    if found:
        print_table(("item", "record", "verdict", "why"), ((v.qid, v.tid, v.verdict, v.reason) for v in found))
    click.echo(summary_of_verdicts(found))


@command.command()
@click.argument("file", type=NEW_FILE)
def export(file: Path) -> None:
    """Write every verdict to a CSV file, the oldest first.

    \b
    Example:
      ingester verdicts export verdicts.csv
    """
    from ingester.verdicts_file import export_verdicts
    from runtime.progress import note
    from store.database import open_store

    note(f"{file}: {export_verdicts(open_store(), file):,} verdicts")


@command.command("import")
@click.argument("file", type=EXISTING_FILE)
def import_(file: Path) -> None:
    """Add the verdicts in a CSV file.

    It needs the columns catalog, qid, tid and verdict (right or wrong). Where a catalog's collections have
    identifiers of one form, it needs collection (artists or works) too.

    \b
    Example:
      ingester verdicts import verdicts.csv
    """
    from ingester.verdicts_file import import_verdicts
    from store.database import open_store

    added, known = import_verdicts(open_store(), file)
    click.echo(f"{added:,} verdicts added, {known:,} known already")
