"""`linker bagging`."""

from pathlib import Path
from typing import Any

import click

from linker.commands import table_options as shared
from runtime.options import EXISTING_FILE, json_option

_MEASURES = ("accuracy", "precision", "recall", "f1")


@click.command("bagging")
@click.argument("left", type=EXISTING_FILE)
@click.argument("right", type=EXISTING_FILE, required=False)
@click.option("--labels", type=EXISTING_FILE, required=True, help="Pairs to learn from: left_id,right_id,label.")
@click.option("--test", type=EXISTING_FILE, help="Labelled pairs to measure on.  [default: a quarter of --labels]")
@click.option("--top", "tops", multiple=True, metavar="NAME", help="lightgbm, xgboost or l1 to l5.  [default: all]")
@click.option("--paper-features", is_flag=True, help="Use only the features of the paper on matching places.")
@shared.more_pairs_option
@shared.column_options
@shared.align_option
@json_option
def command(
    left: Path,
    right: Path | None,
    labels: Path,
    test: Path | None,
    tops: tuple[str, ...],
    paper_features: bool,
    more_pairs: tuple[str, ...],
    as_json: bool,
    **hints: Any,
) -> None:
    """Measure threshold bagging on held-out pairs: seven ways to join its predictions, for each top model.

    \b
    Example:
      linker bagging osm.csv foursquare.csv --labels pairs.csv --top xgboost
    """
    from linker.tables.api import labels_of, prepare
    from linker.tables.bagging_study import split, study_bagging, usable_tops
    from runtime.output import print_json, print_table

    chosen = usable_tops(tops)
    task = prepare(left, right, **hints)
    known = labels_of(labels, task)
    taught, held = (known, labels_of(test, task)) if test else split(known)
    rows = study_bagging(task, taught, held, chosen, more_pairs, paper=paper_features)
    if as_json:
        print_json(rows)
        return
    for top in chosen:
        of_top = [row for row in rows if row["top"] == top]
        cells = [[row["join"], row["inputs"], *(f"{row[name]:.4f}" for name in _MEASURES)] for row in of_top]
        print_table(["join", "inputs", "accuracy", "precision", "recall", "F1"], cells, f"Top model: {top}")
