"""Out-of-fold scores, each computed once and shared among the ensembles that need them."""

import inspect
import time
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from linker.classifiers.encoding import MEMBER
from records.lists import Array
from runtime.parallel import map_partitions

_SUREST = 1e-7


@dataclass(frozen=True)
class Scores:
    chances: Array  # of a match, from a copy that never saw the pair's fold
    seconds: float  # that one fold's training takes, its members' included


@runtime_checkable
class Ensemble(Protocol):
    """Is put together from its members' shared fits."""

    def scores_on(self, data: "Folded") -> Scores: ...

    def fit_on(self, data: "Folded") -> Any: ...


class Folded:
    """Labelled pairs, with the item and the fold of each."""

    def __init__(self, features: pd.DataFrame, labels: Array, groups: Array, folds: Array) -> None:
        self.features, self.labels, self.groups, self.folds = features, np.asarray(labels, np.int8), groups, folds
        self._scores: dict[str, Scores] = {}
        self._layers: dict[str, Folded] = {}

    def scores(self, classifier: Any) -> Scores:
        if (key := _key(classifier)) not in self._scores:
            is_ensemble = isinstance(classifier, Ensemble)
            self._scores[key] = classifier.scores_on(self) if is_ensemble else self._cross_fit(classifier)
        return self._scores[key]

    def fitted(self, classifiers: list[Any]) -> list[Any]:
        """A copy of each, trained on every fold."""
        with threadpool_limits(1):
            everything = np.ones(len(self.labels), bool)
            return list(map_partitions(lambda each: self._fit(each, everything), classifiers))

    def above(self, members: list[Any]) -> "Folded":
        """The same pairs, with the members' out-of-fold scores for features."""
        if (key := "".join(map(_key, members))) not in self._layers:
            features = as_features([self.scores(member).chances for member in members])
            self._layers[key] = Folded(features, self.labels, self.groups, self.folds)
        return self._layers[key]

    def _cross_fit(self, classifier: Any) -> Scores:
        chances = np.zeros(len(self.labels))

        def score(fold: int) -> float:
            held, start = self.folds == fold, time.perf_counter()
            fitted = self._fit(classifier, ~held)
            seconds = time.perf_counter() - start
            chances[held] = fitted.predict_proba(self.features[held])[:, 1]
            return seconds

        with threadpool_limits(1):
            # The median leaves out the loading of a library, which the first fit pays for.
            return Scores(chances, float(np.median(list(map_partitions(score, np.unique(self.folds))))))

    def _fit(self, classifier: Any, rows: Array) -> Any:
        return fit_copy(classifier, self.features[rows], self.labels[rows], self.groups[rows])


def fit_copy(classifier: Any, features: pd.DataFrame, labels: Array, groups: Array) -> Any:
    """A classifier that takes `groups` is told which pairs belong to the same item."""
    extras = {"groups": groups} if "groups" in inspect.signature(classifier.fit).parameters else {}
    return clone(classifier).fit(features, labels, **extras)


def log_odds_of(chances: Array) -> Array:
    return logit(chances.clip(_SUREST, 1 - _SUREST))


def as_features(chances: list[Array]) -> pd.DataFrame:
    """As log-odds, since the chances that decide between namesakes all lie next to 1."""
    return pd.DataFrame(
        {f"{MEMBER}{number}": log_odds_of(each) for number, each in enumerate(chances)}, dtype=np.float32
    )


def _key(classifier: Any) -> str:
    # An estimator's own repr is cut short.
    plain = {name: type(value) if hasattr(value, "fit") else value for name, value in classifier.get_params().items()}
    return f"{type(classifier)}{plain}"
