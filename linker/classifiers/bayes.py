"""Bernoulli naive Bayes."""

import numpy as np
from sklearn.naive_bayes import BernoulliNB

from linker.classifiers.base import SampleLearner, apply_sigmoid, fit_sigmoid
from records.lists import Array


class NaiveBayes(SampleLearner):
    """A feature is present where it lies `binarize` standard deviations above its mean.

    Many features say the same thing, which drives the raw chances to 0 and 1. Platt's scaling brings them back.
    """

    def __init__(
        self, alpha: float = 0.0001, binarize: float = 0.2, sample: float = 0.25, random_state: int = 0
    ) -> None:
        self.alpha = alpha
        self.binarize = binarize
        self.sample = sample
        self.random_state = random_state

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        if self.alpha <= 0:
            raise ValueError("alpha must be above 0")
        self.bayes_ = BernoulliNB(alpha=self.alpha, binarize=self.binarize).fit(encoded, labels)
        self.sigmoid_ = fit_sigmoid(self._margins(encoded), labels)

    def _chances(self, encoded: Array) -> Array:
        return apply_sigmoid(self.sigmoid_, self._margins(encoded))

    def _margins(self, encoded: Array) -> Array:
        return np.diff(self.bayes_.predict_joint_log_proba(encoded))[:, 0]
