"""Cross-validation that measures what `link` does: by item, with half of the items lacking their record."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from linker.blocking.candidates import Candidates
from linker.deciding.decision import decide
from linker.deciding.promise import fewest_trials
from linker.learning.examples import Examples
from linker.learning.model import Model, model_from_scores, training_fold_count
from linker.options import Options
from linker.pairing.job import Backlinks
from records.decisions import CONFIDENT
from records.lists import Array
from runtime.errors import CatalinkError
from runtime.parallel import map_partitions

MATCH_SCORE = 0.5


@dataclass(frozen=True)
class Spread:
    """Over the folds."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Array) -> "Spread":
        return cls(float(np.mean(values)), float(np.std(values)))

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.deviation:.3f}"


@dataclass(frozen=True)
class Rates:
    precision: Spread
    recall: Spread
    f1: Spread
    hits: float  # these three are summed over the folds
    false_links: float
    missed: float

    @staticmethod
    def of(hits: Array, claimed: Array, findable: Array) -> "Rates":
        """From each fold's counts."""
        rates = hits / claimed.clip(1e-9), hits / findable.clip(1e-9), 2 * hits / (claimed + findable).clip(1e-9)
        precision, recall, f1 = map(Spread.of, rates)
        return Rates(precision, recall, f1, *(float(each.sum()) for each in (hits, claimed - hits, findable - hits)))


@dataclass(frozen=True)
class Evaluation(Rates):
    items: int
    folds: int
    blocking_recall: float
    confident_precision: float | None  # None where no link was confident
    confident_recall: float
    not_in_dump: float  # the share of linked items whose record the dump lacks; they count as missed


@dataclass(frozen=True)
class Answers:
    """The decision for each held-out example that had a candidate, in either trial."""

    example: Array
    pair: Array
    score: Array
    confident: Array

    @classmethod
    def joined(cls, parts: Iterable["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def require_folds(examples: Examples, fold_count: int) -> None:
    if (items := len(np.unique(examples.group[examples.weight > 0]))) < 2 * fold_count:
        raise CatalinkError(f"{fold_count} folds need {2 * fold_count} linked items, and there are {items}")
    training_fold_count(examples)  # Fails, before any fit, if there is too little to learn from.


def tested_precision(examples: Examples, log_odds: Array, backlinks: Backlinks) -> float | None:
    """What the usual promise comes to on held-out items. None if no fold could make it."""
    if len(np.unique(examples.group[examples.weight > 0])) < fewest_trials(Options.precision):
        return None
    folds = training_fold_count(examples)
    return measure(examples, answer_folds(examples, log_odds, folds, backlinks, Options()), folds).confident_precision


def answer_folds(
    examples: Examples, log_odds: Array, fold_count: int, backlinks: Backlinks, options: Options
) -> Answers:
    """From the pairs' out-of-fold scores. A fold's item model and threshold are learnt on the other folds'."""
    folds, item = examples.folds(fold_count), examples.pairs.candidates.item

    def answered(fold: int) -> Answers:
        model = model_from_scores(examples.where(folds != fold), None, log_odds[folds[item] != fold])
        return answer(model, examples, folds == fold, log_odds, backlinks, options)

    with threadpool_limits(1):
        return Answers.joined(map_partitions(answered, range(fold_count)))


def answer(
    model: Model, examples: Examples, held: Array, log_odds: Array, backlinks: Backlinks, options: Options
) -> Answers:
    """Two trials, so that each held-out item has its record in one and lacks it in the other."""
    held = held & (examples.weight > 0)
    test, positions = examples.where(held), np.flatnonzero(held[examples.pairs.candidates.item])
    half = test.folds(2)[test.pairs.candidates.item]
    # A record's link to its own item would give the answer away; its link to another item still rules it out.
    own = examples.pairs.candidates.where(np.isin(examples.pairs.candidates.codes(), backlinks.to_items.codes()))
    nowhere = Backlinks(Candidates(own.item[:0], own.row[:0]), np.setdiff1d(backlinks.rows, own.row))
    found = []
    for trial in (0, 1):
        present = ~test.label | (half == trial)
        pairs = positions[present]
        rows = decide(model, test.pairs.where(present), log_odds[pairs], test.group, nowhere, options).rows
        example, confident = np.flatnonzero(held)[rows["item"]], (rows["decision"] == CONFIDENT).to_numpy()
        found.append(Answers(example, pairs[rows["pair"]], rows["score"].to_numpy(), confident))
    return Answers.joined(found)


def measure(examples: Examples, answers: Answers, fold_count: int, tested: int | None = None) -> Evaluation:
    """Over the first `tested` folds; by default, all."""
    folds, right = examples.folds(fold_count), examples.label[answers.pair]
    weight = examples.weight * (folds < (tested or fold_count))
    findable = np.bincount(folds, weight)[:tested] / (1 - examples.dead_share)

    def per_fold(mask: Array) -> Array:
        return np.bincount(folds[answers.example], weight[answers.example] * mask, fold_count)[:tested]

    matched = answers.score >= MATCH_SCORE
    hits, claimed = per_fold(matched & right), per_fold(matched)
    sure_hits, sure = per_fold(answers.confident & right).sum(), per_fold(answers.confident).sum()
    blocked = np.unique(examples.pairs.candidates.item[examples.label])
    return Evaluation(
        items=len(np.unique(examples.group[weight > 0])),
        folds=len(findable),
        **vars(Rates.of(hits, claimed, findable)),
        blocking_recall=float(weight[blocked].sum() / findable.sum()),
        confident_precision=float(sure_hits / sure) if sure else None,
        confident_recall=float(sure_hits / findable.sum()),
        not_in_dump=examples.dead_share,
    )
