"""From tables to scored pairs: clean, block, weigh and, given labels or a classifier, learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.special import expit

from linker.blocking.candidates import Candidates
from linker.classifiers.choice import Choice
from linker.classifiers.folds import log_odds_of
from linker.classifiers.registry import DEFAULT, UNSUPERVISED
from linker.tables.blocking import Sides, are_among, find_candidates, union
from linker.tables.clusters import implied_pairs
from linker.tables.features import text_leads
from linker.tables.fields import Field, make_fields
from linker.tables.labels import Labels
from linker.tables.layout import Hints, Layout, infer_layout
from linker.tables.learning import FOLDS, Lesson, learn
from linker.tables.training_pairs import HARD, more_pairs
from linker.tables.weights import exclusive_chances, fit_weights, weigh
from records.column_kinds import Kind
from records.lists import Array
from records.tables import Table
from runtime.errors import CatalinkError
from runtime.progress import note, step

FEWEST_LABELS = 30  # of each kind, for a classifier to learn from them alone
MOST_DETAILED = 300_000  # pairs that a trained classifier sees, besides the labelled and the wanted ones

_SURE = 0.99
_LEAD_WEIGHT, _LONGEST_LEAD = 20.0, 0.12
_FEWEST_SURE, _SELF_TAUGHT, _TRUSTED_LABELS = 200, 10_000, 300  # of each kind


@dataclass(frozen=True)
class Task:
    """One table to deduplicate, or two to match."""

    tables: Sequence[Table]
    layout: Layout
    ids: list[pa.Array]
    fields: list[Field]
    sides: Sides

    @classmethod
    def of(cls, tables: Sequence[Table], hints: Hints) -> "Task":
        for table in tables:
            if not len(table):
                raise CatalinkError(f"{table.source} has no rows")
        layout = infer_layout(tables, hints)
        ids = [
            table.identifiers(header) if header else _row_names(table)
            for table, header in zip(tables, layout.ids, strict=True)
        ]
        with step("Cleaning"):
            fields = make_fields(tables, layout, hints.dates)
        if not fields:
            raise CatalinkError(f"no value in {tables[0].source} can be read as the kind of its column")
        return cls(tables, layout, ids, fields, Sides(*map(len, tables)))

    @property
    def sources(self) -> list[str]:
        return [table.source for table in self.tables]


@dataclass(frozen=True)
class Weighed:
    pairs: Candidates  # distinct, and in order
    log_odds: Array
    chances: Array
    blind_chances: Array  # the same, but a labelled pair's does not follow its label
    labels: Array  # NaN for a pair without one


@dataclass(frozen=True)
class Scores:
    pairs: Candidates
    chances: Array  # a labelled pair's too is the model's
    labels: Array
    tested: bool  # enough labels of each kind are the user's own, and a classifier scored them out of fold


def score(task: Task, labels: Labels, wanted: Candidates, choice: Choice | None, ways: Sequence[str]) -> Scores:
    """`wanted` are scored whether or not blocking finds them. Without a `choice`, the labels decide how."""
    if ways and not len(labels.values):
        raise CatalinkError("more training pairs are made from labelled ones: give --labels")
    weighed = weighed_pairs(task, labels, wanted, ways)
    counts = [int((weighed.labels == label).sum()) for label in (1, 0)]
    is_enough = min(counts) >= FEWEST_LABELS
    if choice is None and not is_enough and len(labels.values):
        note(f"{counts[0]:,} matches and {counts[1]:,} non-matches are too few to train on, so they guide the weights.")
    choice = choice or Choice(DEFAULT if is_enough else UNSUPERVISED)
    if choice.name == UNSUPERVISED:
        return Scores(weighed.pairs, weighed.blind_chances, labels.of(weighed.pairs), tested=False)
    detailed = _worth_detail(weighed, wanted)
    lesson = lesson_of(task, weighed, detailed)
    sure_count = _FEWEST_SURE if is_enough else _SELF_TAUGHT
    lesson = replace(lesson, labels=_with_sure_pairs(weighed.chances[detailed], lesson.labels, sure_count))
    if min((lesson.labels == label).sum() for label in (0, 1)) < 2 * FOLDS:
        raise CatalinkError(f"{choice.name} has too few labelled or sure pairs to learn from: use {UNSUPERVISED}")
    chances = weighed.chances.copy()
    with choice.blamed():
        chances[detailed] = learn(lesson, choice.make(), with_words=choice.name == DEFAULT, with_blanks=HARD in ways)
    # A classifier that has seen few labels is sure of too much, so the weights keep a say.
    if (trust := max(min(counts) / _TRUSTED_LABELS, 0.5)) < 1:
        chances = expit(trust * log_odds_of(chances) + (1 - trust) * log_odds_of(weighed.blind_chances))
    tested = min((labels.values == label).sum() for label in (0, 1)) >= FEWEST_LABELS
    return Scores(weighed.pairs, chances, labels.of(weighed.pairs), bool(tested))


def weighed_pairs(task: Task, labels: Labels, wanted: Candidates, ways: Sequence[str]) -> Weighed:
    fields, sides = task.fields, task.sides
    with step("Finding candidates"):
        blocking = find_candidates(fields, sides)
    note(
        f"{len(blocking.pairs.item):,} candidate pairs, from {blocking.families} kinds of key "
        f"and blocks of up to {blocking.largest_block:,} rows."
    )
    named = union(labels.pairs, wanted)
    pairs = union(blocking.pairs, named)
    strength = np.full(len(pairs.item), np.inf)
    strength[~are_among(pairs, named)] = blocking.strength[~are_among(blocking.pairs, named)]
    with step("Comparing"):
        model, pairs, log_odds = fit_weights(fields, sides, pairs, labels.of(pairs), strength)

        def widened(added: Candidates) -> tuple[Candidates, Array]:
            added = added.where(~are_among(added, pairs))
            codes = np.append(pairs.codes(), added.codes())
            order = np.argsort(codes, kind="stable")
            return Candidates.from_codes(codes[order]), np.append(log_odds, weigh(model, fields, added))[order]

        if sides.right is None:
            likely = (log_odds > 0) | (labels.of(pairs) == 1)
            pairs, log_odds = widened(implied_pairs(pairs.where(likely), sides))
        if ways:
            labels = more_pairs(labels, ways, sides, pairs, log_odds < 0)
            pairs, log_odds = widened(labels.pairs)
    known = labels.of(pairs)
    if sides.right is None:
        return Weighed(pairs, log_odds, expit(log_odds), expit(log_odds), known)
    # A few levels cannot tell apart titles that differ only in a model's number.
    has_titles = any(field.kind == Kind.TITLE for field in fields)
    leads = text_leads(fields, pairs, sides).clip(max=_LONGEST_LEAD) if has_titles else 0
    led, unknown = log_odds + _LEAD_WEIGHT * leads, np.isnan(known)
    chances = blind = exclusive_chances(pairs, led, known)
    if not unknown.all():
        blind = np.where(unknown, chances, exclusive_chances(pairs, led, np.full(len(known), np.nan)))
    return Weighed(pairs, log_odds, chances, blind, known)


def lesson_of(task: Task, weighed: Weighed, rows: Array) -> Lesson:
    with step("Comparing in detail"):
        return Lesson.of(
            task.fields, task.sides, weighed.pairs.where(rows), weighed.log_odds[rows], weighed.labels[rows]
        )


def _row_names(table: Table) -> pa.Array:
    return pa.array(np.arange(len(table)) + 1).cast(pa.string()) if table.index is None else table.index


def _worth_detail(weighed: Weighed, wanted: Candidates) -> Array:
    """The weights alone judge the rest, which they are surest of."""
    detailed = ~np.isnan(weighed.labels) | are_among(weighed.pairs, union(wanted))
    detailed[np.argsort(np.abs(log_odds_of(weighed.chances)))[:MOST_DETAILED]] = True
    return detailed


def _with_sure_pairs(chances: Array, labels: Array, count: int) -> Array:
    """Self-training: pairs that the weights are sure of stand in for labels, until each kind has `count` of them.

    People label the doubtful pairs, and from those alone a classifier never learns what a plain case looks like.
    """
    random, labels = np.random.default_rng(0), labels.copy()
    for label, sure in ((1, chances > _SURE), (0, chances < 1 - _SURE)):
        lacking = max(count - int((sure & ~np.isnan(labels)).sum()), 0)
        labels[random.permutation(np.flatnonzero(sure & np.isnan(labels)))[:lacking]] = label
    return labels
