"""Fellegi and Sunter's weights, estimated by expectation-maximisation and adjusted for term frequency.

A field's agreement falls in one of a few levels. Its weight is log(m / u): how much more often matches reach that
level than other pairs do. Agreeing on a rare value weighs more than agreeing on a common one.

The weights take fields to be independent, which they are not among related records: two songs of one album agree on
artist, album and year at once. So, as Winkler proposed, further classes hold such pairs, and they are no matches.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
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
# A class of related pairs: how like matches they are first taken to be, from 0 to 1, and for some features the
# level from which they agree only by chance.
Related = tuple[float, Mapping[str, int]]
LOOSELY, CLOSELY = 0.3, 0.9

# One feature of each field of a catalog, since the weights take fields to be independent.
CATALOG_COMPARISONS: tuple[Comparison, ...] = (
    # Letter pairs forgive an added word or another order, which edits do not.
    ("name_bigram_cosine", (0.3, 0.45, 0.6, 0.75, 0.9, 0.999), "shared_rarity"),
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
    ("distance", (20_000, 2000, 500, 150, 50), ""),
)
# Namesakes agree in date and position by chance alone. If they may agree more, their class takes in the matches.
CATALOG_RELATED: tuple[Related, ...] = ((0.5, dict.fromkeys(("born_gap", "born_parts", "died_gap", "distance"), 0)),)

# What is believed before any pair is seen, and how many pairs that is worth. It carries a table of a few rows.
_PRIOR_MATCHES, _PRIOR_TOP_SHARE = 10.0, 0.65
_PRIOR_OTHERS, _PRIOR_FALL = 100.0, 0.25
_MOST_ADJUSTMENT = 8.0
# In a field that sets related pairs apart, few matches are at either of the two lowest levels. Without this limit
# the matches can grow to take those pairs in.
_MOST_APART = 0.01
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
        self,
        comparisons: Sequence[Comparison] | None = None,
        related: Sequence[Related] | None = None,
        iterations: int = 20,
        random_state: int = 0,
    ) -> None:
        self.comparisons = comparisons
        self.related = related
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
        self.related_ = list(CATALOG_RELATED if self.related is None else self.related)
        self._estimate(seen, known, counts)
        # A class that differs from the matches in no field holds just the matches with more slips.
        differs = [self._difference(r) >= _TELLING_DIFFERENCE for r in self.r_]
        if not all(differs):
            self.related_ = list(compress(self.related_, differs))
            self._estimate(seen, known, counts)
        return self

    def chances(self, features: pd.DataFrame) -> Array:
        return expit(self.log_odds(features))

    def log_odds(self, features: pd.DataFrame) -> Array:
        match, others = self._against_unrelated(self._read(features))
        return (match - np.logaddexp.reduce(others)).astype(np.float64)

    def _read(self, features: pd.DataFrame) -> list[_Seen]:
        seen = []
        for name, edges, rarity in self.comparisons_:
            values, count = features[name].to_numpy(), len(edges) + 1
            level = np.where(np.isnan(values), count, np.digitize(values, edges))
            bits = np.nan_to_num(features[rarity].to_numpy()) if rarity in features else np.zeros(len(values))
            seen.append(_Seen(count, level, (bits * np.log(2)).astype(np.float32)))
        return seen

    def _estimate(self, seen: list[_Seen], known: Array, counts: Array) -> None:
        unknown, chances = np.isnan(known), np.zeros(len(known))
        # The first guess is what is believed, with the pairs' own u.
        self._maximise(seen, chances, np.array([counts, *[chances] * len(self.related_)]))
        self.prior_ = float(logit((_FIRST_SHARE * counts[unknown].sum() + 0.5) / (counts.sum() + 1)))
        self.related_priors_ = np.full(len(self.related_), self.prior_)
        for _ in range(self.iterations):
            match, others = self._against_unrelated(seen)
            no_match = np.logaddexp.reduce(others)
            before, chances = chances, np.where(unknown, expit(match - no_match), known)
            self._maximise(seen, chances * counts, (1 - chances) * counts * np.exp(others - no_match))
            if np.abs(chances - before).sum() <= _SETTLED * chances.sum():
                break

    def _against_unrelated(self, seen: list[_Seen]) -> tuple[Array, Array]:
        """The log-odds of a match, and those of each other class, the unrelated first."""
        priors = np.array([self.prior_, *self.related_priors_], np.float32)
        odds = np.repeat(priors[:, None], len(seen[0].level), axis=1)
        for at, each in enumerate(seen):
            adjustment = (each.rarity - self.usual_rarity_[at][each.level]).clip(-_MOST_ADJUSTMENT, _MOST_ADJUSTMENT)
            odds += adjustment * (each.rarity > 0)
            for row, weights in enumerate([self.weights_[at], *(np.log(r[at] / self.u_[at]) for r in self.r_)]):
                odds[row] += np.append(weights, 0).astype(np.float32)[each.level]  # A missing value weighs nothing.
        return odds[0], np.vstack([np.zeros_like(odds[0]), odds[1:]])

    def _maximise(self, seen: list[_Seen], matches: Array, others: Array) -> None:
        totals = others.sum(axis=1) + 0.5
        self.prior_, self.related_priors_ = (
            float(np.log((matches.sum() + 0.5) / totals[0])),
            np.log(totals[1:] / totals[0]),
        )
        self.m_, self.u_, self.weights_, self.usual_rarity_ = [], [], [], []
        self.r_: list[list[Array]] = [[] for _ in self.related_]
        for (name, *_), each in zip(self.comparisons_, seen, strict=True):
            believed_m = np.append(np.full(each.count - 1, (1 - _PRIOR_TOP_SHARE) / (each.count - 1)), _PRIOR_TOP_SHARE)
            believed_u = _PRIOR_FALL ** np.arange(each.count) * (1 - _PRIOR_FALL)
            m = _shares(each.tally(matches) + _PRIOR_MATCHES * believed_m)
            apart = min(max((limits.get(name, 0) for _, limits in self.related_), default=0), 2)
            m[:apart] = m[:apart].clip(max=_MOST_APART)
            m = _shares(m)
            u = _shares(each.tally(others[0]) + _PRIOR_OTHERS * believed_u)
            self.m_.append(m)
            self.u_.append(u)
            for (likeness, limits), members, of_class in zip(self.related_, others[1:], self.r_, strict=True):
                r = _shares(each.tally(members) + _PRIOR_MATCHES * (likeness * m + (1 - likeness) * u))
                of_class.append(_shares(np.where(np.arange(each.count) >= limits.get(name, each.count), u, r)))
            # Closer agreement never weighs less.
            self.weights_.append(isotonic_regression(np.log(m / u), sample_weight=np.sqrt(m * u)))
            # Adjustments must leave u as it is, which they do if their inverse averages 1 among matches.
            counted = (matches + 1e-3) * (each.rarity > 0)
            usual = (each.tally(counted) + 1e-12) / (each.tally(counted * np.exp(-each.rarity)) + 1e-12)
            self.usual_rarity_.append(np.append(np.log(usual), 0).astype(np.float32))

    def _difference(self, related: list[Array]) -> float:
        return max((np.cumsum(r) - np.cumsum(m)).max() for r, m in zip(related, self.m_, strict=True))


def _shares(counts: Array) -> Array:
    return counts / counts.sum()
