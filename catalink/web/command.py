"""`catalink serve`."""

from pathlib import Path
from typing import Any

import click

from linker.commands import table_options as shared
from runtime.options import EXISTING_FILE, NEW_FILE


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to listen on. Any but loopback needs a token."
)
@click.option("--match", nargs=2, type=EXISTING_FILE, metavar="LEFT RIGHT", help="Label pairs for `linker match`.")
@click.option("--dedupe", type=EXISTING_FILE, metavar="TABLE", help="Label pairs for `linker dedupe`.")
@click.option("--labels", type=NEW_FILE, help="With --match or --dedupe: the CSV file of labels, new or not.")
@shared.column_options
@shared.align_option
def command(
    port: int, host: str, match: tuple[Path, Path] | None, dedupe: Path | None, labels: Path | None, **hints: Any
) -> None:
    """Review links and annotate text in the browser, and answer OpenRefine's queries. Nothing is uploaded.

    \b
    Examples:
      catalink serve
      catalink serve --match customers.xlsx register.csv --labels labels.csv
    """
    if match and dedupe:
        raise click.UsageError("give --match or --dedupe, not both")
    tables = match or ([dedupe] if dedupe else [])
    if bool(tables) != bool(labels):
        raise click.UsageError("--labels goes with --match or --dedupe, and each of those needs it")
    if any(hints.values()) and not tables:
        raise click.UsageError("the options for columns go with --match or --dedupe")

    from catalink.web.server import serve

    serve(host, port, tables, labels, hints)
