"""Fellegi and Sunter's weights, estimated by expectation-maximisation and adjusted for term frequency.

A field's agreement falls in one of a few levels. Its weight is log(m / u): how much more often matches reach that
level than other pairs do. Agreeing on a rare value weighs more than agreeing on a common one.

The weights take fields to be independent, which they are not among related records: two songs of one album agree on
artist, album and year at once. So, as Winkler proposed, a third class holds such pairs, and they are no matches.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.isotonic import isotonic_regression

from linker.classifiers.base import PairClassifier
from records.lists import Array

# A feature, the edges between its levels from the least agreement up, and the feature that has the rarity in bits
# of what is shared, or "".
Comparison = tuple[str, Sequence[float], str]

# One feature of each field of a catalog, since the weights take fields to be independent.
CATALOG_COMPARISONS: tuple[Comparison, ...] = (
    ("name_levenshtein", (0.5, 0.65, 0.78, 0.9, 0.999), "shared_rarity"),
    ("born_gap", (5.5, 1.5, 0.5), ""),
    ("born_parts", (1.5, 2.5), ""),
    ("died_gap", (5.5, 1.5, 0.5), ""),
    ("same_gender", (0.5,), ""),
    ("same_kind", (0.5,), ""),
    ("trades_shared", (0.5,), ""),
    ("same_place", (0.01,), ""),
    ("url_exact", (0.5,), ""),
    ("identifiers_shared", (0.5,), ""),
    ("related_shared", (0.5,), ""),
    ("description_cosine", (0.1, 0.3), ""),
)

# What is believed before any pair is seen, and how many pairs that is worth. It carries a table of a few rows.
_PRIOR_MATCHES, _PRIOR_TOP_SHARE = 10.0, 0.65
_PRIOR_OTHERS, _PRIOR_FALL = 100.0, 0.25
_MOST_ADJUSTMENT = 8.0
_NEVER = -1000.0  # log-odds
_SETTLED = 2e-3
_FIRST_SHARE = 0.1  # of the pairs without a label, for matches and again for related pairs
# Related records mostly differ in some field in which matches mostly agree.
_TELLING_DIFFERENCE = 0.5


@dataclass(frozen=True)
class _Seen:
    """One comparison of many pairs."""

    count: int  # of levels
    level: Array  # `count` where a value is missing
    rarity: Array  # in nats, or 0

    def tally(self, weights: Array) -> Array:
        return np.bincount(self.level, weights, self.count + 1)[:-1]


class FellegiSunter(PairClassifier):
    """After `fit`, `m_`, `u_` and `weights_` have an entry for each comparison and level, and `prior_` the log-odds."""

    def __init__(
        self, comparisons: Sequence[Comparison] | None = None, iterations: int = 20, random_state: int = 0
    ) -> None:
        self.comparisons = comparisons
        self.iterations = iterations
        self.random_state = random_state

    def fit(self, features: pd.DataFrame, labels: Array | None = None, sample_weight: Array | None = None) -> Self:
        """Labels are optional, and NaN where unknown. `sample_weight` says how many pairs each one stands for."""
        self.comparisons_ = [each for each in self.comparisons or CATALOG_COMPARISONS if each[0] in features]
        if not self.comparisons_ or self.iterations < 1:
            raise ValueError("em needs features that it knows, and at least one iteration")
        known = np.full(len(features), np.nan) if labels is None else np.asarray(labels, float)
        counts = np.ones(len(features)) if sample_weight is None else sample_weight
        seen = self._read(features)
        self._estimate(seen, known, counts, with_related=True)
        differences = [(np.cumsum(r) - np.cumsum(m)).max() for r, m in zip(self.r_, self.m_, strict=True)]
        if max(differences) < _TELLING_DIFFERENCE:  # The third class has only the matches with more slips.
            self._estimate(seen, known, counts, with_related=False)
        return self

    def chances(self, features: pd.DataFrame) -> Array:
        return expit(self.log_odds(features))

    def log_odds(self, features: pd.DataFrame) -> Array:
        match, related = self._against_unrelated(self._read(features))
        return match - np.logaddexp(0, related)

    def _read(self, features: pd.DataFrame) -> list[_Seen]:
        seen = []
        for name, edges, rarity in self.comparisons_:
            values, count = features[name].to_numpy(), len(edges) + 1
            level = np.where(np.isnan(values), count, np.digitize(values, edges))
            bits = np.nan_to_num(features[rarity].to_numpy()) if rarity in features else np.zeros(len(values))
            seen.append(_Seen(count, level, (bits * np.log(2)).astype(np.float32)))
        return seen

    def _estimate(self, seen: list[_Seen], known: Array, counts: Array, *, with_related: bool) -> None:
        unknown, chances = np.isnan(known), np.zeros(len(known))
        # The first guess has the pairs' own u, and the believed m.
        self._maximise(seen, chances, chances, counts)
        self.prior_ = float(logit((_FIRST_SHARE * counts[unknown].sum() + 0.5) / (counts.sum() + 1)))
        self.related_prior_ = self.prior_ if with_related else _NEVER
        for _ in range(self.iterations):
            match, related = self._against_unrelated(seen)
            before, chances = chances, np.where(unknown, expit(match - np.logaddexp(0, related)), known)
            others = (1 - chances) * counts
            self._maximise(seen, chances * counts, others * expit(related), others * expit(-related))
            self.related_prior_ = self.related_prior_ if with_related else _NEVER
            if np.abs(chances - before).sum() <= _SETTLED * chances.sum():
                break

    def _against_unrelated(self, seen: list[_Seen]) -> tuple[Array, Array]:
        """The log-odds of a match, and those of a related pair."""
        match, related = (np.full(len(seen[0].level), prior) for prior in (self.prior_, self.related_prior_))
        for at, each in enumerate(seen):
            adjustment = (each.rarity - self.usual_rarity_[at][each.level]).clip(-_MOST_ADJUSTMENT, _MOST_ADJUSTMENT)
            adjustment *= each.rarity > 0
            # A missing value weighs nothing.
            match += np.append(self.weights_[at], 0)[each.level] + adjustment
            related += np.append(np.log(self.r_[at] / self.u_[at]), 0)[each.level] + adjustment
        return match, related

    def _maximise(self, seen: list[_Seen], matches: Array, related: Array, others: Array) -> None:
        self.prior_, self.related_prior_ = (
            float(np.log((each.sum() + 0.5) / (others.sum() + 0.5))) for each in (matches, related)
        )
        self.m_, self.u_, self.r_, self.weights_, self.usual_rarity_ = [], [], [], [], []
        for each in seen:
            believed_m = np.append(np.full(each.count - 1, (1 - _PRIOR_TOP_SHARE) / (each.count - 1)), _PRIOR_TOP_SHARE)
            believed_u = _PRIOR_FALL ** np.arange(each.count) * (1 - _PRIOR_FALL)
            m = _shares(each.tally(matches) + _PRIOR_MATCHES * believed_m)
            u = _shares(each.tally(others) + _PRIOR_OTHERS * believed_u)
            self.m_.append(m)
            self.u_.append(u)
            self.r_.append(_shares(each.tally(related) + _PRIOR_MATCHES * (m + u) / 2))
            # Closer agreement never weighs less.
            self.weights_.append(isotonic_regression(np.log(m / u), sample_weight=np.sqrt(m * u)))
            # Adjustments must leave u as it is, which they do if their inverse averages 1 among matches.
            counted = (matches + 1e-3) * (each.rarity > 0)
            usual = (each.tally(counted) + 1e-12) / (each.tally(counted * np.exp(-each.rarity)) + 1e-12)
            self.usual_rarity_.append(np.append(np.log(usual), 0))


def _shares(counts: Array) -> Array:
    return counts / counts.sum()
