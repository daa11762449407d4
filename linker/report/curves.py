"""Precision-recall, ROC and calibration curves of the items' best candidates, as SVG."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from linker.classifiers.registry import KINDS
from linker.learning.examples import Examples
from linker.study.comparison import Result
from records.lists import Array

_PALETTE = "#14213d #e69f00 #56b4e9 #009e73 #8c6d31 #d55e00 #cc79a7 #7b52ab #9aa0a6 #0072b2 #6b9e1f #c2185b"
_PALETTE += " #00838f #b8a400"
COLOURS = dict(zip(KINDS, _PALETTE.split(), strict=True))

_SCORE_BINS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_FEWEST_IN_A_BIN = 5
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "catalink",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b6bcc6",
    "axes.labelcolor": "#4a5261",
    "axes.grid": True,
    "grid.color": "#edeff3",
    "xtick.color": "#6b7383",
    "ytick.color": "#6b7383",
}


@dataclass(frozen=True)
class Scored:
    score: Array
    right: Array
    weight: Array
    findable: float

    @classmethod
    def of(cls, examples: Examples, result: Result) -> "Scored":
        answers, found = result.answers, result.evaluation
        weight = examples.weight[answers.example]
        return cls(answers.score, examples.label[answers.pair], weight, found.hits + found.missed)


def precision_recall(scored: Scored) -> tuple[Array, Array]:
    """Recall counts the records that blocking missed, so the curve can end short of 1."""
    order = np.argsort(-scored.score, kind="stable")
    last_of_tie = np.diff(scored.score[order], append=-1) != 0
    hits, claimed = (np.cumsum((scored.weight * mask)[order])[last_of_tie] for mask in (scored.right, True))
    return hits / scored.findable, hits / claimed


def roc(scored: Scored) -> tuple[Array, Array]:
    if len(np.unique(scored.right)) < 2:
        return np.zeros(0), np.zeros(0)
    return roc_curve(scored.right, scored.score, sample_weight=scored.weight)[:2]


def calibration(scored: Scored) -> tuple[Array, Array]:
    """Each bin's mean score, and the share of it that is right."""
    bins = _SCORE_BINS.searchsorted(scored.score)
    total, score, right = (np.bincount(bins, scored.weight * each) for each in (1, scored.score, scored.right))
    filled = total >= _FEWEST_IN_A_BIN
    return score[filled] / total[filled], right[filled] / total[filled]


def draw_curves(examples: Examples, results: list[Result]) -> dict[str, str]:
    """By title. The first two show the corner where the classifiers differ."""
    scored = {result.choice.name: Scored.of(examples, result) for result in results}
    low = max(min(result.evaluation.f1.mean for result in results) - 0.12, 0)
    corner = (low, 1 + (1 - low) / 50)
    panels: dict[str, tuple[Callable[[Scored], tuple[Array, Array]], dict[str, Any]]] = {
        "Precision and recall": (precision_recall, _axes("recall", "precision", corner, corner)),
        "ROC": (roc, _axes("wrong candidates accepted", "right candidates accepted", (0, 1 - low), corner)),
        "Calibration": (calibration, _axes("score", "share that is right", (-0.02, 1.02), (-0.02, 1.02))),
    }
    with matplotlib.rc_context(_STYLE):
        return {title: _panel(curve, axes, scored) for title, (curve, axes) in panels.items()}


def _axes(*settings: Any) -> dict[str, Any]:
    return dict(zip(("xlabel", "ylabel", "xlim", "ylim"), settings, strict=True))


def _panel(curve: Callable[[Scored], tuple[Array, Array]], settings: dict[str, Any], scored: dict[str, Scored]) -> str:
    figure = Figure((3.6, 3.4), layout="constrained")
    axes, is_calibration = figure.add_subplot(**settings), curve is calibration
    axes.locator_params(nbins=5)
    if is_calibration:
        axes.plot([0, 1], [0, 1], color="#b6bcc6", linestyle="--", linewidth=1)
    for place, (name, each) in reversed(list(enumerate(scored.items()))):
        style = {"color": COLOURS[name], "linewidth": 1 if place else 2, "marker": "." if is_calibration else ""}
        axes.plot(*curve(each), gid=f"{name}-{curve.__name__}", **style)
    text = io.StringIO()
    figure.savefig(text, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "<svg" + text.getvalue().partition("<svg")[2]
