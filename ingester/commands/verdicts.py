"""`ingester verdicts`."""

from pathlib import Path

import click

from ingester.commands.options import entity_arguments
from runtime.options import EXISTING_FILE, NEW_FILE, json_option


@click.group("verdicts")
def command() -> None:
    """Collect, export and import what people have decided about links.

    \b
    Example:
      ingester verdicts collect discogs
    """


@command.command()
@click.argument("catalog")
@json_option
def collect(catalog: str, as_json: bool) -> None:
    """Read from Wikidata and Mix'n'match what became of our links. It edits nothing.

    \b
    Example:
      ingester verdicts collect discogs
    """
    from ingester.collecting import collect_verdicts, summary_of_verdicts
    from ingester.showing import print_some
    from ingester.verdicts_file import COLUMNS
    from records.catalogs import get_catalog
    from runtime.output import print_json
    from store.database import open_store

    found = collect_verdicts(open_store(), get_catalog(catalog))
    if as_json:
        print_json([{name: getattr(each, name) for name in COLUMNS} for each in found])
        return
    if found:
        print_some(("item", "record", "verdict", "why"), [(v.qid, v.tid, v.verdict, v.reason) for v in found])
    click.echo(summary_of_verdicts(found))


@command.command("close-audit")
@entity_arguments
def close_audit(catalog: str, entity: str) -> None:
    """Let confident links go again after reviews found too many wrong.

    The verdicts stay. Only later reviews count towards the next audit.

    \b
    Example:
      ingester verdicts close-audit discogs band
    """
    from ingester import audit
    from records.catalogs import get_entity
    from store.database import open_store

    audit.close_audit(open_store(), chosen := get_entity(catalog, entity))
    click.echo(f"The reviews so far hold no link of {chosen} back.")


@command.command()
@click.argument("file", type=NEW_FILE)
def export(file: Path) -> None:
    """Write every verdict to a CSV file, the oldest first.

    \b
    Example:
      ingester verdicts export verdicts.csv
    """
    from ingester.verdicts_file import export_verdicts
    from store.database import open_store

    click.echo(f"{file}: {export_verdicts(open_store(), file):,} verdicts", err=not file.is_file())  # /dev/stdout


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
