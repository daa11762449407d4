"""Sharing a pair's score out among its features, for any classifier: Shapley values, by sampling."""

import numpy as np
import pandas as pd

from linker.deciding.shortlist import shortlist
from linker.learning.examples import Examples
from linker.learning.model import Model
from records.lists import Array

_TYPICAL_ITEMS = 50
_ORDERS = 2  # of the features, for each typical pair; each is also run backwards


def typical_pairs(model: Model, examples: Examples) -> Array:
    """What a pair is held against: the right record and the likeliest wrong one of some linked items."""
    counted = np.flatnonzero(examples.weight > 0)
    drawn = np.random.default_rng(0).permutation(counted)[:_TYPICAL_ITEMS]
    sample = examples.where(np.isin(np.arange(len(examples.weight)), drawn))
    log_odds = model.pair_log_odds(sample.pairs.features)
    best = [shortlist(sample.pairs, log_odds, present).best for present in (sample.label, ~sample.label)]
    return sample.pairs.features.to_numpy(np.float32)[np.concatenate(best)]


def feature_shares(model: Model, pair: pd.Series, typical: Array) -> tuple[float, pd.Series]:
    """The typical pairs' mean log-odds, and what each feature adds. Together they make the pair's log-odds.

    A typical pair is turned into this one a feature at a time, in random order, and each gets the change it made.
    """
    width, starts = len(pair), np.repeat(typical, _ORDERS, axis=0)
    turn = np.random.default_rng(0).random(starts.shape).argsort(axis=1)
    turn, starts = np.vstack([turn, width - 1 - turn]), np.vstack([starts, starts])
    changed = turn[:, None, :] < np.arange(width + 1)[None, :, None]
    mixed = np.where(changed, pair.to_numpy(np.float32), starts[:, None, :]).reshape(-1, width)
    # Most steps change nothing, since both pairs have the same value or none, and need no score of their own.
    is_new = np.append(True, np.diff(mixed.view(np.uint32), axis=0).any(axis=1))
    scored = model.pair_log_odds(pd.DataFrame(mixed[is_new], columns=pair.index))
    log_odds = scored[np.cumsum(is_new) - 1].reshape(len(starts), width + 1)
    changes = np.take_along_axis(np.diff(log_odds), turn, axis=1)
    return float(log_odds[:, 0].mean()), pd.Series(changes.mean(axis=0), pair.index)
