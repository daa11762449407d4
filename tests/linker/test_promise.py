"""The promise, on simulated scores whose true precision is known."""

import numpy as np
import pytest
from scipy.special import expit

from linker.deciding.promise import Share, Trials, corrected, estimate_share, make_promise

HALF = Share(0.5, 0.5)


def draw(rng, count, has_record):
    """Calibrated scores: the log odds are normal, with a variance of twice their mean."""
    return expit(rng.normal(10 if has_record else -10, np.sqrt(20), count))


def trials_of(present, hidden):
    right = np.arange(len(present) + len(hidden)) < len(present)
    everything = np.ones(len(right))
    return Trials(np.append(present, hidden), right, ~right, everything > 0, everything, len(present), len(present))


def simulated(rng, count=4000):
    return trials_of(draw(rng, count, True), draw(rng, count, False))


@pytest.mark.parametrize("share", [0.02, 0.05, 0.3, 0.9])
def test_the_share_is_found_and_the_promise_kept_at_any_share(share):
    rng = np.random.default_rng(1)
    trials, present, absent = (
        simulated(rng),
        draw(rng, int(1e5 * share), True),
        draw(rng, int(1e5 * (1 - share)), False),
    )
    found = estimate_share(trials, np.append(present, absent), len(present) + len(absent))
    assert found.likely == pytest.approx(share, abs=0.012)
    threshold = make_promise(trials, found, 0.99).threshold
    hits, errors = (np.sum(corrected(trials, scores, found.likely) >= threshold) for scores in (present, absent))
    assert hits / (hits + errors) >= 0.99
    assert hits / len(present) > 0.6


def test_items_without_a_candidate_count_as_having_no_record():
    rng = np.random.default_rng(1)
    assert estimate_share(simulated(rng), draw(rng, 100, True), 1000).likely == pytest.approx(0.1, abs=0.02)


def test_a_few_items_leave_the_share_open():
    found = estimate_share(simulated(np.random.default_rng(1)), np.array([0.999]), 1)
    assert found.at_least < 0.35 < found.likely


def test_scores_fall_when_records_are_rare():
    trials, scores = simulated(np.random.default_rng(1)), np.array([0.0, 0.5, 0.9, 1.0])
    assert corrected(trials, scores, 0.5) == pytest.approx(scores)
    assert corrected(trials, scores, 0.1) == pytest.approx([0, 0.1, 0.5, 1], abs=0.01)


def test_a_lucky_count_of_no_errors_does_not_decide_where_records_are_rare():
    trials = trials_of(np.repeat([0.9999, 0.99], 1000), np.zeros(2000))
    assert make_promise(trials, Share(0.7, 0.7), 0.99).threshold < 0.999
    assert make_promise(trials, Share(0.1, 0.1), 0.99).threshold > 0.999


def test_flawless_links_promise_nothing_until_there_are_enough():
    too_few, enough = (make_promise(trials_of(np.full(n, 0.999), np.zeros(n)), HALF, 0.99) for n in (229, 230))
    assert too_few.threshold is None and "at least 230 linked items" in too_few.obstacle
    assert enough.threshold == pytest.approx(0.999)
