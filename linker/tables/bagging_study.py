"""The table of the paper on matching places: each top model on each of the seven joins, on held-out pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from linker.classifiers.bagging import JOINS, TOPS, ThresholdBagging, joined, top_model
from linker.classifiers.registry import NETWORKS_MISSING, has_networks, require_networks, require_xgboost
from linker.classifiers.small_networks import NETWORKS
from linker.tables.features import PAPER_FEATURES
from linker.tables.labels import Labels
from linker.tables.scoring import FEWEST_LABELS, Task, lesson_of, weighed_pairs
from linker.tables.training_pairs import HARD, with_missing_values
from runtime.errors import CatalinkError
from runtime.progress import note, tracked

HELD_OUT_SHARE = 0.25


def usable_tops(names: Sequence[str]) -> list[str]:
    """Without names, all that are installed."""
    require_xgboost()
    chosen = list(dict.fromkeys(name.lower() for name in names))
    if unknown := [name for name in chosen if name not in TOPS]:
        raise CatalinkError(f"unknown top model {unknown[0]!r}; choose from {', '.join(TOPS)}")
    if set(chosen) & set(NETWORKS):
        require_networks()
    elif not chosen and not has_networks():
        note(f"Left out {', '.join(NETWORKS)}: {NETWORKS_MISSING}.")
    return chosen or [name for name in TOPS if name not in NETWORKS or has_networks()]


def split(labels: Labels) -> tuple[Labels, Labels]:
    """To learn from and to test on. A left row's pairs stay together."""
    rows, position = np.unique(labels.pairs.item, return_inverse=True)
    held = (np.random.default_rng(0).permutation(len(rows)) < HELD_OUT_SHARE * len(rows))[position]
    return labels.where(~held), labels.where(held)


def study_bagging(
    task: Task, taught: Labels, held: Labels, tops: Sequence[str], ways: Sequence[str] = (), *, paper: bool = False
) -> list[dict[str, Any]]:
    """`paper` keeps to the paper's own features."""
    taught = taught.where(np.isnan(held.of(taught.pairs)))
    if min((taught.values == label).sum() for label in (0, 1)) < FEWEST_LABELS or not len(held.values):
        raise CatalinkError(
            f"this takes {FEWEST_LABELS} matches and as many non-matches to learn from, and more to test"
        )
    weighed = weighed_pairs(task, taught, held.pairs, ways)
    lesson = lesson_of(task, weighed, np.ones(len(weighed.labels), bool))
    features = lesson.features
    if paper:
        features = features[[name for name in features if name.endswith(PAPER_FEATURES)]]
        if features.columns.empty:
            raise CatalinkError("the paper has no feature for these columns")
    answers = held.of(lesson.pairs)
    tested, rows = ~np.isnan(answers), np.flatnonzero(~np.isnan(lesson.labels) & np.isnan(answers))
    training = features.iloc[rows]
    if HARD in ways:
        training, rows = with_missing_values(training, rows, len(task.fields))
    labels, bagging = lesson.labels[rows].astype(np.int8), ThresholdBagging()
    known, new = bagging.fit_below(training, labels, lesson.pairs.item[rows]), bagging.parts(features[tested])
    note(f"{len(rows):,} pairs to learn from, {tested.sum():,} held out, and {len(bagging.thresholds_)} thresholds.")
    found = []
    for top, join in tracked("Training", [(top, join) for top in tops for join in JOINS], len(tops) * len(JOINS)):
        said = top_model(top).fit(joined(known, join), labels).predict(joined(new, join))
        precision, recall, f1, _ = precision_recall_fscore_support(
            answers[tested], said, average="binary", zero_division=0
        )
        measures = {
            "accuracy": accuracy_score(answers[tested], said),
            "precision": precision,
            "recall": recall,
            "f1": f1,
        }
        found.append({"top": top, "join": join, "inputs": " + ".join(JOINS[join]), **measures})
    return found
