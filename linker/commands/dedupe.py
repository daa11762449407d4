"""`linker dedupe`."""

from pathlib import Path
from typing import Any

import click

from linker.commands import table_options as shared
from linker.commands.shared_options import param_option
from runtime.options import EXISTING_FILE


@click.command("dedupe")
@click.argument("table", type=EXISTING_FILE)
@shared.output_option
@shared.labels_option
@shared.column_options
@shared.classifier_option
@param_option
@shared.more_pairs_option
@click.option(
    "--threshold", type=float, help="The score above which two rows join. Higher is stricter.  [default: 0.5]"
)
def command(table: Path, output: Path, **settings: Any) -> None:
    """Group the rows of a table that are the same thing. Needs no labels and no workspace.

    \b
    Example:
      linker dedupe members.csv --ignore notes --output clusters.csv
    """
    from linker.tables import dedupe
    from records.tables import write_rows
    from runtime.progress import note

    shared.check_output(output, table, settings["labels"])
    found = dedupe(table, **settings)
    write_rows(output, list(found), zip(found["id"].tolist(), found["cluster"].tolist(), strict=True))
    sizes = found["cluster"].value_counts()
    note(f"{output}: {len(found):,} rows in {len(sizes):,} clusters, of which {(sizes > 1).sum():,} have duplicates.")
