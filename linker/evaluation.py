"""Cross-validation that measures what `link` does: by item, with half of the items lacking their record."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linker.blocking.candidates import Candidates
from linker.decision import CONFIDENT, decide
from linker.examples import Examples
from linker.job import Backlinks
from linker.model import Model, fit_model
from linker.options import Options
from records.lists import Array
from runtime.errors import CatalinkError
from runtime.progress import step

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
class Evaluation:
    items: int
    folds: int
    precision: Spread
    recall: Spread
    f1: Spread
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


def cross_validate(
    examples: Examples, classifier: Any, fold_count: int, backlinks: Backlinks, options: Options
) -> Answers:
    if (items := len(np.unique(examples.group[examples.weight > 0]))) < 2 * fold_count:
        raise CatalinkError(f"{fold_count} folds need {2 * fold_count} linked items, and there are {items}")
    folds, found = examples.folds(fold_count), []
    with step("Cross-validating", fold_count) as advance:
        for fold in range(fold_count):
            model = fit_model(examples.where(folds != fold), classifier)
            found += answer(model, examples, (folds == fold) & (examples.weight > 0), backlinks, options)
            advance(1)
    return Answers(*map(np.concatenate, zip(*found, strict=True)))


def answer(
    model: Model, examples: Examples, held: Array, backlinks: Backlinks, options: Options
) -> list[tuple[Array, ...]]:
    """Two trials, so that each held-out item has its record in one and lacks it in the other."""
    test, positions = examples.where(held), np.flatnonzero(held[examples.pairs.candidates.item])
    log_odds, half = model.pair_log_odds(test.pairs.features), test.folds(2)[test.pairs.candidates.item]
    # A record's link to its own item would give the answer away; its link to another item still rules it out.
    own = examples.pairs.candidates.where(np.isin(examples.pairs.candidates.codes(), backlinks.to_items.codes()))
    nowhere = Backlinks(Candidates(own.item[:0], own.row[:0]), np.setdiff1d(backlinks.rows, own.row))
    found: list[tuple[Array, ...]] = []
    for trial in (0, 1):
        present = ~test.label | (half == trial)
        rows = decide(model, test.pairs.where(present), log_odds[present], test.group, nowhere, options).rows
        example, pair = np.flatnonzero(held)[rows["item"]], positions[present][rows["pair"]]
        found.append((example, pair, rows["score"].to_numpy(), (rows["decision"] == CONFIDENT).to_numpy()))
    return found


def measure(examples: Examples, answers: Answers, fold_count: int) -> Evaluation:
    folds, right = examples.folds(fold_count), examples.label[answers.pair]
    findable = np.bincount(folds, examples.weight) / (1 - examples.dead_share)

    def per_fold(mask: Array) -> Array:
        return np.bincount(folds[answers.example], examples.weight[answers.example] * mask, fold_count)

    matched = answers.score >= MATCH_SCORE
    hits, claimed = per_fold(matched & right), per_fold(matched)
    sure_hits, sure = per_fold(answers.confident & right).sum(), per_fold(answers.confident).sum()
    blocked = np.unique(examples.pairs.candidates.item[examples.label])
    return Evaluation(
        items=len(np.unique(examples.group[examples.weight > 0])),
        folds=fold_count,
        precision=Spread.of(hits / claimed.clip(1e-9)),
        recall=Spread.of(hits / findable.clip(1e-9)),
        f1=Spread.of(2 * hits / (claimed + findable).clip(1e-9)),
        blocking_recall=float(examples.weight[blocked].sum() / findable.sum()),
        confident_precision=float(sure_hits / sure) if sure else None,
        confident_recall=float(sure_hits / findable.sum()),
        not_in_dump=examples.dead_share,
    )
