"""What the thesis's classifiers share: a frame of features in, the chance of a match out."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from linker.classifiers.encoding import Encoder
from linker.classifiers.sampling import telling_rows
from records.lists import Array

_FEWEST_PAIRS = 4000


class PairClassifier(ClassifierMixin, BaseEstimator):
    classes_ = np.array([0, 1])

    def chances(self, features: pd.DataFrame) -> Array:
        """Of a match."""
        raise NotImplementedError

    def predict_proba(self, features: pd.DataFrame) -> Array:
        match = self.chances(features).astype(np.float64)
        return np.column_stack([1 - match, match])

    def predict(self, features: pd.DataFrame) -> Array:
        return (self.chances(features) > 0.5).astype(int)


class SampleLearner(PairClassifier):
    """Learns from encoded features, and from the most telling `sample` (a share) of the pairs."""

    sample: float
    random_state: int

    def fit(self, features: pd.DataFrame, labels: Array, groups: Array | None = None) -> Self:
        """`groups` is equal for the pairs of one item."""
        if not 0 < self.sample <= 1:
            raise ValueError("sample must be a share, above 0 and at most 1")
        labels = np.asarray(labels, int)
        self.encoder_ = Encoder().fit(features)
        encoded = self.encoder_.transform(features)
        count = max(_FEWEST_PAIRS, round(self.sample * len(labels)))
        rows = telling_rows(encoded, labels, count, np.random.default_rng(self.random_state))
        self._learn(encoded[rows], labels[rows], rows if groups is None else np.asarray(groups)[rows])
        return self

    def chances(self, features: pd.DataFrame) -> Array:
        return self._chances(self.encoder_.transform(features))

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        raise NotImplementedError

    def _chances(self, encoded: Array) -> Array:
        raise NotImplementedError

    def _settings(self) -> dict[str, Any]:
        """The parameters that the library's own estimator takes."""
        return {name: value for name, value in self.get_params().items() if name != "sample"}


def fit_sigmoid(margins: Array, labels: Array) -> Array:
    """Platt's scaling: the slope and intercept that turn margins into log-odds."""
    fitted = LogisticRegression().fit(margins[:, None].astype(np.float64), labels)
    return np.array([fitted.coef_.item(), fitted.intercept_.item()])


def apply_sigmoid(sigmoid: Array, margins: Array) -> Array:
    return expit(sigmoid[0] * margins + sigmoid[1])
