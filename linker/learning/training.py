"""From examples to a model, for any classifier."""

from typing import Any

from sklearn.base import clone

from linker.classifiers.folds import Ensemble, Folded, log_odds_of
from linker.learning.examples import Examples
from linker.learning.model import Model, fit_model, in_folds, model_from_scores, training_fold_count


def train_model(examples: Examples, classifier: Any, shared: Folded | None = None) -> Model:
    """`shared` holds the examples' pairs, with the out-of-fold scores that tuning or another ensemble has left."""
    if not isinstance(classifier, Ensemble):
        return fit_model(examples, classifier)
    data = shared or in_folds(examples, training_fold_count(examples))
    chances = data.scores(classifier).chances
    return model_from_scores(examples, clone(classifier).fit_on(data), log_odds_of(chances))
