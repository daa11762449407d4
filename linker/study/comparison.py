"""Measuring several classifiers on the same examples and folds."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linker.blocking.candidates import Candidates
from linker.classifiers.choice import Choice
from linker.classifiers.folds import Folded, log_odds_of
from linker.learning.examples import Examples
from linker.learning.model import in_folds, training_fold_count
from linker.learning.training import train_model
from linker.options import Options
from linker.pairing.job import Backlinks
from linker.study.evaluation import Answers, Evaluation, Rates, answer, answer_folds, measure, require_folds
from linker.study.pair_measure import PairMeasure
from linker.study.plan import Plan
from linker.study.tuning import tune
from records.lists import Array
from runtime.progress import tracked


@dataclass(frozen=True)
class Result:
    choice: Choice
    evaluation: Evaluation
    answers: Answers
    seconds: float  # of training, for one fold
    tuned: list[Choice]  # what nested tuning chose, for each fold
    thesis: Rates | None


class Comparison:
    """Keeps each fit's out-of-fold scores, so that the ensembles cost little more than their members."""

    def __init__(self, examples: Examples, backlinks: Backlinks, plan: Plan, options: Options) -> None:
        require_folds(examples, plan.folds)
        self._examples, self._backlinks, self._plan, self._options = examples, backlinks, plan, options
        self._data = in_folds(examples, plan.folds)
        self._pair_measure = PairMeasure(examples, plan) if plan.thesis else None
        self._training: dict[int, tuple[Examples, Folded]] = {}

    def results(self, choices: Sequence[Choice]) -> list[Result]:
        return [self._result(choice) for choice in tracked("Cross-validating", choices, len(choices))]

    def _result(self, choice: Choice) -> Result:
        plan = self._plan
        with choice.blamed():
            answers, seconds, tuned = self._from_scratch(choice) if plan.nested or plan.single else self._shared(choice)
            thesis = self._pair_measure.of(choice.make()) if self._pair_measure else None
        evaluation = measure(self._examples, answers, plan.folds, plan.tested_folds)
        return Result(choice, evaluation, answers, seconds, tuned if plan.nested else [], thesis)

    def _shared(self, choice: Choice) -> tuple[Answers, float, list[Choice]]:
        scores = self._data.scores(choice.make())
        log_odds = log_odds_of(scores.chances)
        answers = answer_folds(self._examples, log_odds, self._plan.folds, self._backlinks, self._options)
        return answers, scores.seconds, []

    def _from_scratch(self, choice: Choice) -> tuple[Answers, float, list[Choice]]:
        folds = range(self._plan.tested_folds)
        answers, seconds, tuned = zip(*(self._trained_without(fold, choice) for fold in folds), strict=True)
        return Answers.joined(answers), float(np.median(seconds)), list(tuned)

    def _trained_without(self, fold: int, choice: Choice) -> tuple[Answers, float, Choice]:
        """Runs all of `linker train` on the other folds."""
        examples, nested = self._examples, self._plan.nested
        held, start = examples.folds(self._plan.folds) == fold, time.perf_counter()
        if fold not in self._training:
            rest = examples.where(~held)
            self._training[fold] = rest, in_folds(rest, nested.folds if nested else training_fold_count(rest))
        rest, data = self._training[fold]
        if nested:
            choice = tune(choice, rest, data, _renumbered(self._backlinks, ~held), nested).choice
        model = train_model(rest, choice.make(), data)
        seconds, log_odds = time.perf_counter() - start, model.pair_log_odds(examples.pairs.features)
        return answer(model, examples, held, log_odds, self._backlinks, self._options), seconds, choice


def _renumbered(backlinks: Backlinks, kept: Array) -> Backlinks:
    """For the examples that `Examples.where(kept)` leaves."""
    stated = backlinks.to_items.where(kept[backlinks.to_items.item])
    return Backlinks(Candidates((np.cumsum(kept) - 1)[stated.item], stated.row), backlinks.rows)
