"""The thesis's own measure: each pair alone, on its ten features, with 0 for a missing value.

A record that blocking missed does not count, and every item has its record.
"""

from typing import Any

import numpy as np

from linker.classifiers.folds import Folded
from linker.features.compare import THESIS_FEATURES
from linker.learning.examples import Examples
from linker.learning.model import in_folds
from linker.study.evaluation import MATCH_SCORE, Rates
from linker.study.plan import Plan


class PairMeasure:
    def __init__(self, examples: Examples, plan: Plan) -> None:
        pairs, weight = in_folds(examples, plan.folds), examples.weight[examples.pairs.candidates.item]
        counted = weight > 0
        features = pairs.features.loc[counted, THESIS_FEATURES].fillna(0)
        self._data = Folded(features, pairs.labels[counted], pairs.groups[counted], pairs.folds[counted])
        self._weight, self._plan = weight[counted], plan

    def of(self, classifier: Any) -> Rates:
        claimed, right = self._data.scores(classifier).chances >= MATCH_SCORE, self._data.labels == 1
        counts = (
            np.bincount(self._data.folds, self._weight * mask, self._plan.folds)[: self._plan.tested_folds]
            for mask in (claimed & right, claimed, right)
        )
        return Rates.of(*counts)
