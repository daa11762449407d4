"""From features to the plain numbers that every classifier but the default needs."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from records.lists import Array

CATEGORICAL = ("record_type",)
MEMBER = "member_"  # starts the name of a stack's feature, which is a member's log-odds

_MOST_CATEGORIES = 12
_WIDEST = 5  # standard deviations


class Encoder(BaseEstimator):
    """Standardised values, and a column for "missing" and for each category. Constant columns are dropped."""

    def fit(self, features: pd.DataFrame) -> Self:
        self.columns_ = list(features.columns)
        self.categories_ = {
            name: features[name].value_counts().index[:_MOST_CATEGORIES].to_numpy()
            for name in features.columns.intersection(CATEGORICAL)
        }
        values, marks = self._split(features)
        known = ~np.isnan(values)
        count = known.sum(axis=0).clip(1)
        mean = values.sum(axis=0, dtype=np.float64, where=known) / count
        spread = np.sqrt(np.square(values - mean).sum(axis=0, where=known) / count)
        self.values_ = np.flatnonzero(spread > 1e-4)
        self.mean_, self.spread_ = (each[self.values_].astype(np.float32) for each in (mean, spread))
        # Features of one field go missing together, and one column says that for all of them.
        distinct = {np.packbits(mark).tobytes(): at for at, mark in enumerate(marks.T) if mark.any() and not mark.all()}
        self.marks_ = np.array(sorted(distinct.values()), int)
        return self

    def transform(self, features: pd.DataFrame) -> Array:
        values, marks = self._split(features)
        standard = ((values[:, self.values_] - self.mean_) / self.spread_).clip(-_WIDEST, _WIDEST)
        standard[np.isnan(standard)] = 0
        encoded = np.hstack([standard, marks[:, self.marks_]], dtype=np.float32)
        return np.ascontiguousarray(encoded) if encoded.shape[1] else np.zeros((len(features), 1), np.float32)

    def _split(self, features: pd.DataFrame) -> tuple[Array, Array]:
        numeric = [name for name in self.columns_ if name not in self.categories_]
        values = features[numeric].to_numpy(np.float32)
        categories = [features[name].to_numpy()[:, None] == codes for name, codes in self.categories_.items()]
        # Counts and gaps in years have long tails, where one more says little. In log-odds, the tail ranks the sure.
        if not all(name.startswith(MEMBER) for name in numeric):
            values = np.copysign(np.log1p(np.abs(values)), values)
        return values, np.hstack([np.isnan(values), *categories])
