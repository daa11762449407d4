"""From scores of pairs to one view of each item: its best candidate, and how strong the others are."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from linker.pairing.pairs import Pairs
from records import lists
from records.lists import Array

# The rivals' summed odds enter on three scales, so that a linear model can tell where they begin to matter.
_RIVAL_SCALES = (0.03, 1.0, 30.0)
_TIE = 1e-6


@dataclass(frozen=True)
class Shortlist:
    """One entry for each item that has a candidate."""

    item: Array
    best: Array  # position among the pairs
    view: Array  # what the item model sees
    tied: Array


def odds_against_rivals() -> LogisticRegression:
    """The item model that needs no labels: the best candidate's odds, against its rivals' and 1 for no match."""
    model = LogisticRegression()
    model.coef_ = np.array([[1.0, *(-float(scale == 1) for scale in _RIVAL_SCALES), 0.0]])
    model.intercept_, model.classes_ = np.zeros(1), np.array([0, 1])
    return model


def shortlist(pairs: Pairs, log_odds: Array, present: Array) -> Shortlist:
    """Only the pairs that `present` marks exist."""
    positions = np.flatnonzero(present)
    items, sizes = np.unique(pairs.candidates.item[positions], return_counts=True)
    scores = log_odds[positions]
    best = lists.best_of_rows(scores, sizes)
    is_rival = np.ones(len(scores), bool)
    is_rival[best] = False
    rivals = lists.reduce_rows(np.add, np.exp(scores) * is_rival, sizes, 0)
    is_namesake = (pairs.features["name_exact"].to_numpy()[positions] == 1) & is_rival
    namesakes = lists.reduce_rows(np.add, is_namesake.astype(np.int32), sizes, 0)
    runner_up = lists.reduce_rows(np.maximum, np.where(is_rival, scores, -np.inf), sizes, 0)
    view = np.column_stack([scores[best], *(np.log(rivals + scale) for scale in _RIVAL_SCALES), np.log1p(namesakes)])
    return Shortlist(items, positions[best], view, scores[best] - runner_up < _TIE)
