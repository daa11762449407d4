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
from runtime.cluster import distribute
from runtime.progress import tracked

_SUREST = 1e-7
_NO_FOLD = -1


@dataclass(frozen=True)
class Scores:
    chances: Array  # of a match, from a copy that never saw the pair's fold
    seconds: float  # that one fold's training takes, its members' included


@dataclass(frozen=True)
class _Fit:
    classifier: Any  # kept only if no fold was held out
    chances: Array  # of the held-out pairs
    seconds: float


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
        return [fit.classifier for fit in self._fits([(each, _NO_FOLD) for each in classifiers])]

    def fitted_and_scored(self, classifier: Any) -> tuple[Any, Scores]:
        """`fitted` and `scores` side by side, for a classifier that is no ensemble."""
        whole, *fits = self._fits([(classifier, fold) for fold in (_NO_FOLD, *np.unique(self.folds))])
        return whole.classifier, self._joined(fits)

    def above(self, members: list[Any]) -> "Folded":
        """The same pairs, with the members' out-of-fold scores for features."""
        if (key := "".join(map(_key, members))) not in self._layers:
            features = as_features([self.scores(member).chances for member in members])
            self._layers[key] = Folded(features, self.labels, self.groups, self.folds)
        return self._layers[key]

    def _cross_fit(self, classifier: Any) -> Scores:
        return self._joined(self._fits([(classifier, fold) for fold in np.unique(self.folds)]))

    def _joined(self, fits: list[_Fit]) -> Scores:
        chances = np.zeros(len(self.labels))
        for fold, fit in zip(np.unique(self.folds), fits, strict=True):
            chances[self.folds == fold] = fit.chances
        # The median leaves out the loading of a library, which the first fit pays for.
        return Scores(chances, float(np.median([fit.seconds for fit in fits])))

    def _fits(self, tasks: list[tuple[Any, int]]) -> list[_Fit]:
        """Each task is a classifier, and the fold to hold out."""
        features, labels, groups, folds = self.features, self.labels, self.groups, self.folds

        def fit(task: tuple[Any, int]) -> _Fit:
            held, start = folds == task[1], time.perf_counter()
            fitted = fit_copy(task[0], features[~held], labels[~held], groups[~held])
            seconds = time.perf_counter() - start
            if not held.any():
                return _Fit(fitted, np.zeros(0), seconds)
            return _Fit(None, fitted.predict_proba(features[held])[:, 1], seconds)

        with threadpool_limits(1):  # The fits run side by side.
            return list(tracked("Training", distribute(fit, tasks), len(tasks)))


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
