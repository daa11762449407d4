"""Logistic regression and the linear support vector machine."""

import threading
import warnings
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from linker.classifiers.base import SampleLearner, apply_sigmoid, fit_sigmoid
from records.lists import Array

# LIBLINEAR has one random generator for the whole process: side by side, fits would not repeat.
_liblinear = threading.Lock()


class Logistic(SampleLearner):
    def __init__(
        self,
        C: float = 1.0,
        class_weight: str | None = None,
        max_iter: int = 100,
        solver: str = "liblinear",
        tol: float = 0.001,
        sample: float = 0.25,
        random_state: int = 0,
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.solver = solver
        self.tol = tol
        self.sample = sample
        self.random_state = random_state

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        self.weights_, self.bias_ = _hyperplane(LogisticRegression(**self._settings()), encoded, labels)

    def _chances(self, encoded: Array) -> Array:
        return expit(encoded @ self.weights_ + self.bias_)


class LinearMachine(SampleLearner):
    """The thesis's gives only labels. Platt's scaling gives this one a score that decisions can use."""

    def __init__(
        self,
        C: float = 1.0,
        dual: bool = True,
        max_iter: int = 1000,
        tol: float = 0.001,
        sample: float = 0.25,
        random_state: int = 0,
    ) -> None:
        self.C = C
        self.dual = dual
        self.max_iter = max_iter
        self.tol = tol
        self.sample = sample
        self.random_state = random_state

    def _learn(self, encoded: Array, labels: Array, groups: Array) -> None:
        self.weights_, self.bias_ = _hyperplane(LinearSVC(**self._settings()), encoded, labels)
        self.sigmoid_ = fit_sigmoid(encoded @ self.weights_ + self.bias_, labels)

    def _chances(self, encoded: Array) -> Array:
        return apply_sigmoid(self.sigmoid_, encoded @ self.weights_ + self.bias_)


def _hyperplane(estimator: Any, encoded: Array, labels: Array) -> tuple[Array, float]:
    # Stopping at `max_iter` is one of the settings that the thesis tunes.
    with _liblinear, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        estimator.fit(encoded, labels)
    return estimator.coef_[0].astype(np.float64), estimator.intercept_.item()
