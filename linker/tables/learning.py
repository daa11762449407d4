"""Scoring pairs of rows from labels: a classifier judges each pair, then a small model weighs it against its rivals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from linker.blocking.candidates import Candidates
from linker.classifiers.encoding import Encoder
from linker.classifiers.folds import fit_copy, log_odds_of
from linker.tables.blocking import Sides
from linker.tables.features import pair_features, rivalry
from linker.tables.fields import WORDED, Field
from linker.tables.training_pairs import with_missing_values
from records.column_kinds import Kind
from records.lists import Array
from runtime.parallel import map_partitions
from runtime.progress import tracked

FOLDS = 5

_KNOWN = 8.0  # the log-odds of a labelled rival
_FEATURE_SCALE = 0.25  # against a word's 1, in the model of words
_FARTHEST = -7.3  # the likeness of antipodes
_PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Lesson:
    """Compared pairs. `labels` is NaN for those that are only to be scored."""

    fields: list[Field]
    sides: Sides
    pairs: Candidates
    features: pd.DataFrame
    labels: Array

    @classmethod
    def of(cls, fields: list[Field], sides: Sides, pairs: Candidates, weights: Array, labels: Array) -> "Lesson":
        features = pair_features(fields, pairs)
        scores = {"weight": weights, "text": features["row_trigram_cosine"].to_numpy()}
        for number in (at for at, field in enumerate(fields) if field.kind == Kind.COORDINATE):
            scores[f"nearness{number}"] = features[f"{number}_likeness"].fillna(_FARTHEST).to_numpy()
        rivals = [rivalry(name, pairs, values, values, sides) for name, values in scores.items()]
        return cls(fields, sides, pairs, pd.concat([features, *rivals], axis=1), labels)

    def folds(self, count: int = FOLDS) -> Array:
        """-1 for a pair without a label. Each fold has its share of both labels."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(self.labels)))
        folds = np.full(len(self.labels), -1)
        folds[rows[np.argsort(self.labels[rows], kind="stable")]] = np.arange(len(rows)) % count
        return folds


def learn(lesson: Lesson, classifier: Any, *, with_words: bool, with_blanks: bool) -> Array:
    """Each pair's chance. That of a labelled pair comes from classifiers that never saw it."""
    folds = lesson.folds()
    with threadpool_limits(1):
        opinions = [_by_classifier(lesson, folds, classifier, with_blanks)]
        if with_words:
            opinions.append(_by_words(lesson, folds))
        return _among_rivals(lesson, np.mean(opinions, axis=0))


def _by_classifier(lesson: Lesson, folds: Array, classifier: Any, with_blanks: bool) -> Array:
    rows = np.flatnonzero(folds >= 0)
    features = lesson.features.iloc[rows]
    if with_blanks:
        features, rows = with_missing_values(features, rows, len(lesson.fields))

    def judge(fold: int) -> Array:
        taught = folds[rows] != fold
        labels, groups = lesson.labels[rows[taught]].astype(np.int8), lesson.pairs.item[rows[taught]]
        model = fit_copy(classifier, features[taught], labels, groups)
        chances = [model.predict_proba(lesson.features.iloc[at])[:, 1] for at in _judged_by(fold, folds)]
        return log_odds_of(np.concatenate(chances).astype(np.float64))

    return _pooled(list(tracked("Training", map_partitions(judge, range(FOLDS)), FOLDS)), folds)


def _by_words(lesson: Lesson, folds: Array) -> Array:
    """A linear model that also learns which words matter when they differ, as "upgrade" or "annex" does."""
    taught = np.flatnonzero(folds >= 0)
    encoder = Encoder().fit(lesson.features.iloc[taught])

    def encoded(rows: Array) -> sparse.csr_array:
        plain = sparse.csr_array(encoder.transform(lesson.features.iloc[rows]) * _FEATURE_SCALE)
        pairs = Candidates(lesson.pairs.item[rows], lesson.pairs.row[rows])
        worded = [field for field in lesson.fields if field.kind in WORDED and field.kind != Kind.TEXT]
        return sparse.hstack([plain, *(part for field in worded for part in _words(field, pairs))], format="csr")

    def fit(fold: int) -> LogisticRegression:
        rows = np.flatnonzero(folds[taught] != fold)
        return LogisticRegression(max_iter=1000).fit(known[rows], lesson.labels[taught[rows]])

    known = encoded(taught)
    used = np.unique(known.indices)
    known = known[:, used]
    models = list(map_partitions(fit, range(FOLDS)))
    slopes, intercepts = np.vstack([each.coef_ for each in models]).T, np.hstack([each.intercept_ for each in models])
    batches = np.array_split(np.arange(len(folds)), 1 + len(folds) // _PAIRS_AT_ONCE)
    opinions = np.vstack([encoded(rows)[:, used] @ slopes + intercepts for rows in batches])
    return np.where(folds >= 0, opinions[np.arange(len(folds)), folds], opinions.mean(axis=1))


def _words(field: Field, pairs: Candidates) -> list[sparse.csr_array]:
    """The words that both values have, and those that only one has."""
    codes = field.codes[pairs.item], field.codes[pairs.row]
    filled = sparse.diags_array(((codes[0] >= 0) & (codes[1] >= 0)).astype(np.float32))
    ours, theirs = (filled @ field.word_vectors[at].sign() for at in codes)
    shared = ours.multiply(theirs)
    return [shared / 2, ours + theirs - 2 * shared]


def _judged_by(fold: int, folds: Array) -> list[Array]:
    rows = np.flatnonzero((folds == fold) | (folds < 0))
    return np.array_split(rows, 1 + len(rows) // _PAIRS_AT_ONCE)


def _pooled(opinions: list[Array], folds: Array) -> Array:
    total = np.zeros(len(folds))
    for fold, opinion in enumerate(opinions):
        total[np.concatenate(_judged_by(fold, folds))] += opinion
    return np.where(folds < 0, total / len(opinions), total)


def _among_rivals(lesson: Lesson, log_odds: Array) -> Array:
    """A rival's label says more than its score. Most rows have none, so each pair teaches with them and without."""
    labelled = ~np.isnan(lesson.labels)
    known = np.select([lesson.labels == 1, lesson.labels == 0], [_KNOWN, np.minimum(log_odds, -_KNOWN)], log_odds)
    views = []
    for as_rival in (log_odds, known):
        view = rivalry("pair", lesson.pairs, log_odds, as_rival, lesson.sides).to_numpy()
        views.append(np.hstack([view, view.clip(0)]))
    taught = np.vstack([view[labelled] for view in views])
    # Drawn towards the classifier's own opinion, which is all there is to go by with few labels.
    taught[:, 0] *= 10
    model = LogisticRegression(C=0.01, max_iter=1000).fit(taught, np.tile(lesson.labels[labelled], 2))
    views[1][:, 0] *= 10
    return expit(model.decision_function(views[1]).astype(np.float64))
