"""From examples to a model, for any classifier."""

from typing import Any

from sklearn.base import clone

from linker.classifiers.folds import Ensemble, Folded, log_odds_of
from linker.learning.examples import Examples
from linker.learning.model import Model, in_folds, model_from_scores, training_fold_count
from records.lists import Array


def train_model(examples: Examples, classifier: Any, shared: Folded | None = None) -> Model:
    return model_from_scores(examples, *fit_pairs(examples, classifier, shared))


def fit_pairs(examples: Examples, classifier: Any, shared: Folded | None = None) -> tuple[Any, Array]:
    """The fitted classifier, and each pair's out-of-fold log-odds.

    `shared` holds the examples' pairs, with the out-of-fold scores that tuning or another ensemble has left.
    """
    if not isinstance(classifier, Ensemble):
        fitted, scores = in_folds(examples, training_fold_count(examples)).fitted_and_scored(classifier)
        return fitted, log_odds_of(scores.chances)
    data = shared or in_folds(examples, training_fold_count(examples))
    chances = data.scores(classifier).chances
    return clone(classifier).fit_on(data), log_odds_of(chances)
