"""Threshold bagging: boosted trees on the pairs above each threshold of a feature, and a top model over them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from linker.classifiers.base import PairClassifier
from linker.classifiers.folds import log_odds_of
from linker.classifiers.small_networks import NETWORKS, SmallNetwork
from linker.classifiers.storable_trees import StorableTrees
from linker.classifiers.xgboost_trees import XGBoostTrees
from records.lists import Array
from runtime.parallel import map_partitions

FEATURES, XGBOOST, LIGHTGBM = "features", "xgboost", "lightgbm"
# What the top model sees, by the paper's names.
JOINS = {
    "e1": (FEATURES,),
    "e2": (FEATURES, XGBOOST),
    "e3": (FEATURES, LIGHTGBM),
    "e4": (XGBOOST,),
    "e5": (LIGHTGBM,),
    "e6": (FEATURES, XGBOOST, LIGHTGBM),
    "e7": (XGBOOST, LIGHTGBM),
}
TOPS = (LIGHTGBM, XGBOOST, *NETWORKS)

_TREES = {LIGHTGBM: StorableTrees, XGBOOST: XGBoostTrees}
_FOLDS = 3
_FEWEST_OF_A_CLASS = 5
_MOST_PAIRS = 20_000  # that one threshold's model learns from


class ThresholdBagging(PairClassifier):
    """The thresholds are `thresholds` quantiles of each of the `features` features that a first model gains most by."""

    def __init__(
        self,
        join: str = "e6",
        top: str = LIGHTGBM,
        features: int = 6,
        thresholds: int = 3,
        n_estimators: int = 40,
        random_state: int = 0,
    ) -> None:
        self.join = join
        self.top = top
        self.features = features
        self.thresholds = thresholds
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, features: pd.DataFrame, labels: Array, groups: Array | None = None) -> Self:
        if self.join not in JOINS or self.top not in TOPS:
            raise ValueError(f"join must be one of {', '.join(JOINS)}, and top one of {', '.join(TOPS)}")
        parts = self.fit_below(features, labels, groups)
        self.top_ = top_model(self.top, self.random_state).fit(joined(parts, self.join), np.asarray(labels))
        return self

    def chances(self, features: pd.DataFrame) -> Array:
        return self.top_.predict_proba(joined(self.parts(features), self.join))[:, 1]

    def fit_below(self, features: pd.DataFrame, labels: Array, groups: Array | None = None) -> dict[str, pd.DataFrame]:
        """Train the thresholds' models. Returns `parts` for these pairs, each from models that never saw it."""
        labels, random = np.asarray(labels, np.int8), np.random.default_rng(self.random_state)
        groups = np.unique(np.arange(len(labels)) if groups is None else groups, return_inverse=True)[1]
        folds = (random.permutation(groups.max() + 1) % _FOLDS)[groups]
        self.thresholds_ = self._choose_thresholds(features, labels)
        subsets = [features[name].to_numpy() >= least for name, least in self.thresholds_]
        order = random.permutation(len(labels))

        def train(job: tuple[str, Array, int]) -> Any:
            library, subset, fold = job
            rows = order[(subset & (folds != fold))[order]][:_MOST_PAIRS]
            rows = rows if len(rows) > 1 else np.flatnonzero(folds != fold)
            trees = _TREES[library](self.n_estimators, 0.25, random_state=self.random_state)
            return trees.fit(features.iloc[rows], labels[rows])

        self.models_, parts = {}, {FEATURES: features}
        for library in (name for name in JOINS[self.join] if name != FEATURES):
            jobs = [(library, subset, fold) for fold in range(_FOLDS) for subset in subsets]
            self.models_[library] = list(map_partitions(train, jobs))
            opinions = np.zeros((len(labels), len(subsets)))
            for fold in np.unique(folds):
                models = self.models_[library][fold * len(subsets) : (fold + 1) * len(subsets)]
                opinions[folds == fold] = _opinions(models, features[folds == fold])
            parts[library] = _framed(library, opinions)
        return parts

    def parts(self, features: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """What can be joined, for new pairs: a threshold's prediction is the mean of its folds' models."""
        found = {FEATURES: features}
        for library, models in self.models_.items():
            found[library] = _framed(library, _opinions(models, features).reshape(len(features), _FOLDS, -1).mean(1))
        return found

    def _choose_thresholds(self, features: pd.DataFrame, labels: Array) -> list[tuple[str, float]]:
        if min(self.features, self.thresholds, self.n_estimators) < 1:
            raise ValueError("features, thresholds and n_estimators must be at least 1")
        first = StorableTrees(self.n_estimators, 0.25, random_state=self.random_state).fit(features, labels)
        shares = np.arange(self.thresholds) / self.thresholds
        found: list[tuple[str, float]] = []
        for name in features.columns[np.argsort(-first.booster_.feature_importance("gain"))[: self.features]]:
            values = features[name].to_numpy()
            # Quantiles with as much weight on the matches as on the rest, or a high subset would have few of one.
            known = ~np.isnan(values)
            weights = 1 / np.bincount(labels)[labels[known]]
            if known.any():
                for least in np.unique(np.quantile(values[known], shares, weights=weights, method="inverted_cdf")):
                    fewest = np.bincount(labels[values >= least], minlength=2).min()
                    found += [(str(name), float(least))] * int(fewest >= _FEWEST_OF_A_CLASS or not found)
        return found


def top_model(name: str, random_state: int = 0) -> Any:
    return _TREES[name](random_state=random_state) if name in _TREES else SmallNetwork(name, random_state=random_state)


def joined(parts: dict[str, pd.DataFrame], join: str) -> pd.DataFrame:
    return pd.concat([parts[name].reset_index(drop=True) for name in JOINS[join]], axis=1)


def _opinions(models: Sequence[Any], features: pd.DataFrame) -> Array:
    values = features.to_numpy(np.float32)
    return log_odds_of(np.column_stack([model.predict_proba(values)[:, 1] for model in models]))


def _framed(library: str, opinions: Array) -> pd.DataFrame:
    return pd.DataFrame(opinions, dtype=np.float32).add_prefix(f"{library}_")
