"""The promise behind `confident`: the score above which precision is known to reach a target.

Training sees each item once with its record and once without, as if half of all items had one. The true
share is unknown and may be small, and then the errors on items without a record weigh far more.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from linker.options import Options
from records.lists import Array

CONFIDENCE = 0.9

# Whatever the scores suggest, some items have no record.
_SHARES = np.linspace(0.005, 0.95, 190)
_SCORE_BINS = np.array([0.03, 0.2, 0.5, 0.8, 0.95])
# However clean the whole tier is, a link this doubtful is not in it.
_LEAST_CONFIDENT_SCORE = 0.8
# In cross-validation, the surest links had up to about this many times the errors that their scores foresaw.
_OVERCONFIDENCE = 2


@dataclass(frozen=True)
class Trials:
    """The out-of-fold best candidates of linked items, with their record present and with it hidden."""

    score: Array
    right: Array
    hidden: Array
    eligible: Array  # passes every check for a confident link but the threshold
    weight: Array
    total_weight: float  # of each of the two worlds, items without a candidate included
    independent_items: float
    tested_precision: float | None = None  # of held-out confident links under the default target, if measured


# Of a model that has seen no labels.
NO_TRIALS = Trials(np.zeros(0), np.zeros(0, bool), np.zeros(0, bool), np.zeros(0, bool), np.zeros(0), 0.0, 0.0)


@dataclass(frozen=True)
class Share:
    """Of the items to link, those that have a record."""

    likely: float
    at_least: float  # with `CONFIDENCE`


@dataclass(frozen=True)
class Promise:
    threshold: float | None  # on corrected scores; None if nothing can be confident
    precision: float | None  # measured out of fold above the threshold, at the likely share
    obstacle: str = ""


_UNTRIED = Promise(None, None, "the model has learnt from no links, so its precision is unknown")


def estimate_share(trials: Trials, scores: Array, items: int) -> Share:
    """The scores of `items` items are a mixture of the two worlds'. One without a score had no candidate."""
    if not trials.total_weight:
        return Share(0.5, 0.5)  # It leaves the scores as they are.
    worlds = [
        _histogram(trials.score[rows], trials.weight[rows], trials.total_weight)
        for rows in (~trials.hidden, trials.hidden)
    ]
    # Half an item in each bin keeps a bin that training never met from ruling a share out.
    present, hidden = (each / each.sum() + 0.5 / trials.independent_items for each in worlds)
    mixtures = np.outer(_SHARES, present / present.sum()) + np.outer(1 - _SHARES, hidden / hidden.sum())
    log_likelihood = np.log(mixtures) @ _histogram(scores, np.ones(len(scores)), items)
    belief = np.exp(log_likelihood - log_likelihood.max())
    belief /= belief.sum()
    return Share(float(belief @ _SHARES), float(_SHARES[np.cumsum(belief).searchsorted(1 - CONFIDENCE)]))


def corrected(trials: Trials, scores: Array, share: float) -> Array:
    """The chance of being right when `share` of the items have a record. The order of scores is kept."""
    return scores / (scores + (1 - scores) * _rescaling(trials, share))


def make_promise(trials: Trials, share: Share, target: float) -> Promise:
    """The lowest threshold at which the one-sided lower bound of precision reaches the target."""
    if not trials.total_weight:
        return _UNTRIED
    if (tested := trials.tested_precision) is not None and tested < min(target, Options.precision):
        obstacle = f"in cross-validation, this classifier's confident links had a precision of only {tested:.4f}"
        return Promise(None, None, obstacle)
    scores, hits, errors, foreseen = _tiers(trials, share.likely, share.at_least)
    # Where one error without a record stands for many, so does a lucky count of none. The scores know better.
    bounds = np.minimum(
        betaincinv(hits.clip(1e-9), errors + 1, 1 - CONFIDENCE), hits / (hits + _OVERCONFIDENCE * foreseen + 1e-9)
    )
    reached = np.flatnonzero((bounds >= target) & (scores >= min(_LEAST_CONFIDENT_SCORE, target)))
    if len(reached):
        return promise_at(trials, share, float(scores[reached[-1]]))
    needed = fewest_trials(target)
    if hits.max(initial=0) >= needed:
        return Promise(
            None,
            None,
            f"the linked items' errors and doubts leave no score at which a precision of {target} is sure, "
            f"given that as few as {share.at_least:.0%} of the items may have a record",
        )
    return Promise(
        None,
        None,
        f"promising a precision of {target} takes at least {needed:,} linked items that agree with their record "
        f"beyond the name, and hardly an error among them; there are {hits.max(initial=0):,.0f}, "
        f"which support {bounds.max(initial=0):.3f} at best",
    )


def fewest_trials(target: float) -> int:
    """So many right links, with no wrong one, just show the precision."""
    return int(np.ceil(np.log(1 - CONFIDENCE) / np.log(target)))


def promise_at(trials: Trials, share: Share, threshold: float) -> Promise:
    """What was measured above a given threshold."""
    if not trials.total_weight:
        return _UNTRIED
    scores, hits, errors, _ = _tiers(trials, share.likely, share.likely)
    above = np.flatnonzero(scores >= threshold)
    if not len(above):
        return Promise(threshold, None)
    return Promise(threshold, float(hits[above[-1]] / (hits[above[-1]] + errors[above[-1]])))


def _tiers(trials: Trials, share_for_scores: float, share_for_errors: float) -> tuple[Array, Array, Array, Array]:
    """Each distinct score from the top down; at or above it, the right links, the wrong ones, and those foreseen."""
    rows = np.flatnonzero(trials.eligible)
    rows = rows[np.argsort(-trials.score[rows], kind="stable")]
    scores, right, weight = trials.score[rows], trials.right[rows], trials.weight[rows]
    times, last_of_tie = (1 - share_for_errors) / share_for_errors, np.diff(scores, append=-1) != 0
    counted = (
        right,
        ~right * np.where(trials.hidden[rows], times, 1),
        (1 - scores) * _rescaling(trials, share_for_errors),
    )
    weight = weight * trials.independent_items / trials.total_weight
    hits, errors, foreseen = (np.cumsum(weight * each)[last_of_tie] for each in counted)
    return corrected(trials, scores[last_of_tie], share_for_scores), hits, errors, foreseen


def _rescaling(trials: Trials, share: float) -> float:
    """How many times as likely an error is at this share as in training."""
    blame = trials.weight * trials.score * ~trials.right
    from_hidden = (blame[trials.hidden].sum() + 0.5) / (blame.sum() + 1)
    return 1 - from_hidden + from_hidden * (1 - share) / share


def _histogram(scores: Array, weights: Array, total: float) -> Array:
    counts = np.bincount(_SCORE_BINS.searchsorted(scores), weights, len(_SCORE_BINS) + 1).astype(np.float64)
    counts[0] += max(total - weights.sum(), 0)
    return counts
