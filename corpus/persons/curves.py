"""The paper's plots: density of scores, ROC, precision against recall, F by threshold, and the itemset's entropy."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter1d

from corpus.persons.evaluation import Curve, f_beta
from corpus.persons.itemsets import Itemset, joint_entropy
from runtime.files import written_whole

_BINS, _SMOOTHING = 200, 3


def draw_curves(path: Path, curve: Curve, beta: float, itemset: Itemset | None) -> None:
    figure = Figure((12, 7), layout="constrained")
    density = figure.add_subplot(2, 3, 1, xlabel="score", ylabel="density", title="Scores of pairs")
    for label, counts in (("one person", curve.same), ("two persons", curve.different)):
        if counts.any():
            heights, edges = np.histogram(curve.scores, _BINS, weights=counts, density=True)
            density.plot(edges[:-1], gaussian_filter1d(heights, _SMOOTHING), label=label)
            density.legend()
    panels = [
        ("ROC", "false positive rate", curve.false_positive_rate, "recall", curve.recall),
        ("Precision and recall", "recall", curve.recall, "precision", curve.precision),
        ("F-measure", "threshold", curve.scores, f"F{beta:g}", f_beta(curve.precision, curve.recall, beta)),
    ]
    if itemset and itemset.words:
        sizes = np.arange(len(itemset.words)) + 1
        entropies = np.array([joint_entropy(itemset.present[:, :size]) for size in sizes])
        panels.append(("Itemset", "words", sizes, "joint entropy in bits", entropies))
    for place, (title, across, x, up, y) in enumerate(panels, 2):
        figure.add_subplot(2, 3, place, title=title, xlabel=across, ylabel=up).plot(x, y)
    with written_whole(path) as temporary:
        figure.savefig(temporary, format=path.suffix[1:].lower())
