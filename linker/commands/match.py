"""`linker match`."""

from pathlib import Path
from typing import Any

import click

from linker.commands import table_options as shared
from linker.commands.shared_options import param_option, precision_or_default
from linker.options import Options
from runtime.options import EXISTING_FILE


@click.command("match")
@click.argument("left", type=EXISTING_FILE)
@click.argument("right", type=EXISTING_FILE)
@shared.output_option
@shared.labels_option
@click.option("--pairs", type=EXISTING_FILE, help="Score just these pairs: left_id,right_id.")
@shared.column_options
@shared.align_option
@shared.classifier_option
@param_option
@shared.more_pairs_option
@click.option(
    "--precision", type=float, help=f"Precision that confident pairs must have.  [default: {Options.precision}]"
)
@click.option("--threshold", type=float, help="A fixed score for confident pairs, in place of --precision.")
@click.option("--floor", default=Options.floor, show_default=True, help="Under this score, a pair is no match.")
def command(left: Path, right: Path, output: Path, **settings: Any) -> None:
    """Find the rows of two tables that are the same thing. Needs no labels and no workspace.

    \b
    Example:
      linker match customers.xlsx register.csv --output matches.csv
    """
    from linker.tables import match
    from records.decisions import CONFIDENT, UNCERTAIN
    from records.tables import write_rows
    from runtime.progress import note

    shared.check_output(output, left, right, settings["labels"], settings["pairs"])
    settings["precision"] = precision_or_default(settings["precision"], settings["threshold"])
    found = match(left, right, **settings)
    write_rows(output, list(found), found.round({"score": 6}).itertuples(index=False))
    confident, uncertain = ((found["decision"] == decision).sum() for decision in (CONFIDENT, UNCERTAIN))
    note(f"{output}: {confident:,} confident and {uncertain:,} uncertain pairs, of {len(found):,}.")
