"""Choosing the pairs worth learning from. Most candidates are plainly wrong, and teach nothing after the first few."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from records.lists import Array

_PILOT_PAIRS = 3000  # of each class
# A pair's chance falls by a factor of e with this many log-odds from the boundary, down to the floor.
_FALL, _FLOOR = 2.0, 0.01


def telling_rows(encoded: Array, labels: Array, count: int, random: np.random.Generator) -> Array:
    """About `count` rows, those near a quick linear model's boundary first.

    Only the few pairs that it gets wrong are chosen by their label, so the sample needs no weights.
    """
    if len(labels) <= count:
        return np.arange(len(labels))
    classes = [np.flatnonzero(labels == label) for label in (0, 1)]
    seen = [random.permutation(rows)[:_PILOT_PAIRS] for rows in classes]
    rows = np.concatenate(seen)
    pilot = LogisticRegression(solver="newton-cholesky", tol=1e-3).fit(encoded[rows], labels[rows])
    prior = np.log(len(classes[1]) / len(seen[1]) * len(seen[0]) / len(classes[0]))
    margin = (pilot.decision_function(encoded) + prior) * (2 * labels - 1)
    chance = np.exp(-margin.clip(0) / _FALL) + _FLOOR
    chosen = np.argsort(random.random(len(labels)) / chance)[:count]
    return np.union1d(chosen, [each[0] for each in seen])
