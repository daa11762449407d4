"""Two models in turn: one scores pairs, and the other says whether an item's best candidate is right."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from linker.classifiers.folds import Folded, log_odds_of
from linker.deciding.evidence import agrees_beyond_name, contradiction
from linker.deciding.promise import Trials
from linker.deciding.shortlist import Shortlist, shortlist
from linker.learning.examples import Examples
from records.lists import Array
from runtime.errors import CatalinkError
from runtime.parallel import map_partitions

_FOLDS, _FOLDS_WHEN_LARGE, _LARGE = 5, 3, 5000
_PAIRS_AT_ONCE = 100_000
_SUREST = 1e-7
# Copies that only teach still shape the item model a little, so that it holds for kinds of item that are rare now.
_TEACHING_WEIGHT = 0.05


@dataclass(frozen=True)
class Model:
    pair_classifier: Any
    item_classifier: LogisticRegression
    trials: Trials

    def pair_log_odds(self, features: pd.DataFrame) -> Array:
        batches = (features[start : start + _PAIRS_AT_ONCE] for start in range(0, len(features) + 1, _PAIRS_AT_ONCE))
        return np.concatenate(list(map_partitions(lambda batch: _log_odds(self.pair_classifier, batch), batches)))

    def item_scores(self, listed: Shortlist) -> Array:
        """The chance that each best candidate is right, if half of the items have a record."""
        return _chances(self.item_classifier, listed.view)


def training_fold_count(examples: Examples) -> int:
    if len(np.unique(examples.group[examples.pairs.candidates.item[examples.label]])) < _FOLDS:
        raise CatalinkError("too little to learn from: blocking finds the record of almost no linked item")
    return _FOLDS_WHEN_LARGE if len(np.unique(examples.group)) > _LARGE else _FOLDS


def in_folds(examples: Examples, fold_count: int) -> Folded:
    """The examples' pairs, in the folds of their items."""
    item = examples.pairs.candidates.item
    return Folded(examples.pairs.features, examples.label, examples.group[item], examples.folds(fold_count)[item])


def model_from_scores(examples: Examples, pair_classifier: Any, log_odds: Array) -> Model:
    """`log_odds` are out of fold: each pair's comes from a copy of the classifier that never saw its item."""
    return Model(pair_classifier, *_fit_items(examples, log_odds, examples.folds(training_fold_count(examples))))


def _fit_items(examples: Examples, log_odds: Array, folds: Array) -> tuple[LogisticRegression, Trials]:
    """Each example counts twice: with its true record among the candidates, and with it hidden."""
    with_record = examples.has_record[examples.pairs.candidates.item]
    worlds = [shortlist(examples.pairs, log_odds, present) for present in (with_record, ~examples.label)]
    item, best, view, tied = (
        np.concatenate([getattr(world, name) for world in worlds]) for name in ("item", "best", "view", "tied")
    )
    right, weight = examples.label[best], examples.weight[item]

    def fitted(rows: Array) -> LogisticRegression:
        # Two made-up rows, one surely right and one surely wrong, keep a tiny sample from having one class.
        anchors = np.tile(view.mean(axis=0), (2, 1))
        anchors[:, 0] = logit([1 - _SUREST, _SUREST])
        weights = np.append(weight[rows] + _TEACHING_WEIGHT, [_TEACHING_WEIGHT] * 2)
        return LogisticRegression(max_iter=500).fit(np.vstack([view[rows], anchors]), [*right[rows], 1, 0], weights)

    scores = np.zeros(len(item))
    for fold in np.unique(folds):
        held = folds[item] == fold
        scores[held] = _chances(fitted(~held), view[held])
    features = examples.pairs.features.iloc[best]
    eligible = agrees_beyond_name(features) & (contradiction(features) == "") & ~tied
    hidden, counted = np.arange(len(item)) >= len(worlds[0].item), weight > 0
    columns = {"score": scores, "right": right, "hidden": hidden, "eligible": eligible, "weight": weight}
    item_weights = np.bincount(examples.group, examples.weight)
    # Copies of one item are not independent trials, nor are unequal weights worth their sum (Kish).
    independent = item_weights.sum() ** 2 / np.sum(item_weights**2)
    trials = Trials(
        **{name: values[counted] for name, values in columns.items()},
        total_weight=float(item_weights.sum()),
        independent_items=float(independent),
    )
    return fitted(np.ones(len(item), bool)), trials


def _log_odds(classifier: Any, features: pd.DataFrame) -> Array:
    if not len(features):
        return np.zeros(0)
    return log_odds_of(classifier.predict_proba(features)[:, 1].astype(np.float64))


def _chances(classifier: LogisticRegression, view: Array) -> Array:
    return classifier.predict_proba(view)[:, 1] if len(view) else np.zeros(0)
