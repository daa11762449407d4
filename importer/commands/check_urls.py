"""`importer check-urls`."""

from functools import partial
from pathlib import Path

import click

from runtime.options import NEW_FILE


@click.command("check-urls")
@click.argument("catalog")
@click.option("--output", type=NEW_FILE, help="The CSV file.  [default: standard output]")
@click.option("--limit", type=click.IntRange(min=1), help="Check only the first N URLs.", metavar="N")
@click.option("--allow-private", is_flag=True, help="Also ask private and loopback addresses.")
def command(catalog: str, output: Path | None, limit: int | None, allow_private: bool) -> None:
    """Report which of a catalog's URLs are alive, as CSV. The store is not changed.

    Each host is asked once a second, so a whole catalog takes days; with --output, a check that was stopped goes on
    where it was. The URLs come from strangers, and one that leads to a private or loopback address is refused.

    \b
    Example:
      importer check-urls discogs --limit 1000 --output urls.csv
    """
    from importer.url_check.catalog import check_urls
    from importer.url_check.report import write_report
    from records.catalogs import get_catalog
    from runtime.progress import note
    from store.database import open_store

    check = partial(check_urls, open_store(), get_catalog(catalog), limit=limit, allow_private=allow_private)
    verdicts = write_report(check, output)
    note(", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common()) or "No record has a URL.")
