"""Extraction and linking, measured against gold."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from corpus.persons.mentions import Corpus, places
from corpus.persons.pairs import Scored, codes_of, counted, shared
from records import lists
from records.lists import Array
from records.tables import read_rows
from runtime.errors import CatalinkError
from runtime.progress import note

_SHAPES_OF_NAMES = ("NAME", "PROPER", "LOWER", "SURNAME", "NEAR_FORENAME", "ABBREVIATION", "PLACE")


def f_beta(precision: Array | float, recall: Array | float, beta: float = 1.0) -> Array:
    return (1 + beta**2) * precision * recall / np.maximum(beta**2 * precision + recall, 1e-12)


def figures(precision: float, recall: float, beta: float) -> dict[str, float]:
    return {"precision": float(precision), "recall": float(recall), "f": float(f_beta(precision, recall, beta))}


def read_gold(path: Path, corpus: Corpus) -> pd.DataFrame:
    """A table like the output, as marks."""
    parts = defaultdict(list)
    for entry, document in enumerate(corpus.documents):
        parts[document.name].append(entry)
    offsets = {name: np.array([corpus.documents[at].offset for at in entries]) for name, entries in parts.items()}
    marks, elsewhere = [], 0
    for row in read_rows(path, ["document", "start", "end", "cluster"]):
        name, span = row["document"], (row["start"], row["end"])
        if name not in parts:
            elsewhere += 1
            continue
        start, end = (int(edge) if edge.isdecimal() else -1 for edge in span)
        entry = parts[name][max(int(offsets[name].searchsorted(start, "right")) - 1, 0)]
        document = corpus.documents[entry]
        if not document.offset <= start < end <= document.offset + len(document.text):
            raise CatalinkError(f"{path}: {span[0]!r} to {span[1]!r} is no stretch of text in {name}")
        marks.append((entry, start - document.offset, end - document.offset, row["cluster"]))
    if not marks:
        raise CatalinkError(f"{path} names none of the documents, such as {corpus.documents[0].name}")
    if elsewhere:
        note(f"{path}: left out {elsewhere:,} rows about other documents.")
    return pd.DataFrame(sorted(marks), columns=["entry", "start", "end", "person"])


def overlapping(spans: pd.DataFrame, others: pd.DataFrame) -> Array:
    """Which of `spans` overlap one of `others`, which are in order."""
    before = places(others["entry"], others["start"]).searchsorted(places(spans["entry"], spans["end"]))
    reach = np.maximum.accumulate(np.append(-1, places(others["entry"], others["end"])))
    return reach[before] > places(spans["entry"], spans["start"])


def hold_names(corpus: Corpus, marks: pd.DataFrame) -> Array:
    """Whether a mark has a word of three letters or more that is no title, role, article or common word."""
    other = np.any([members for name, members in corpus.classes.items() if name not in _SHAPES_OF_NAMES], axis=0)
    wordlike = lists.to_numpy(pc.match_substring_regex(corpus.words.vocabulary, r"^\p{L}.."))
    names = corpus.classes["FORENAME"] | corpus.classes["LOWER_FORENAME"] | (wordlike & ~other)
    first, last = corpus.word_ranges(marks)
    running = np.append(0, np.cumsum(names[corpus.words.codes]))
    return running[last] > running[first]


def extraction(corpus: Corpus, mentions: pd.DataFrame, marks: pd.DataFrame, beta: float = 1.0) -> dict[str, float]:
    found, named = overlapping(marks, mentions), hold_names(corpus, marks)
    precision = overlapping(mentions, marks).sum() / max(len(mentions), 1)
    return {
        **figures(precision, found[named].sum() / max(named.sum(), 1), beta),
        "recall_of_all_marks": float(found.mean()),
        "mentions": len(mentions),
        "marks": len(marks),
        "marks_with_name": int(named.sum()),
    }


def true_persons(mentions: pd.DataFrame, marks: pd.DataFrame) -> Array:
    """Who each mention is, or -1. A mark speaks for the first name in it that no inner mark has taken.

    In "Jacob, chaplain of Otto's chapel", marked as a whole, Otto is not Jacob.
    """
    anchors, persons = places(mentions["entry"], mentions["anchor"]), np.full(len(mentions), -1)
    first, last = (anchors.searchsorted(places(marks["entry"], marks[edge])) for edge in ("start", "end"))
    codes, taken = codes_of(marks["person"]), np.zeros(len(mentions), bool)
    for at in np.argsort((marks["end"] - marks["start"]).to_numpy(), kind="stable"):
        for mention in first[at] + np.flatnonzero(~taken[first[at] : last[at]])[:1]:
            persons[mention], taken[mention] = codes[at], True
    return persons


def _pairs_among(labels: Array) -> int:
    sizes = np.unique(labels, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def pairwise(clusters: Array, persons: Array, beta: float = 1.0) -> dict[str, float]:
    """Over the pairs of mentions whose persons are known."""
    clusters, persons = clusters[persons >= 0], persons[persons >= 0]
    right = _pairs_among(clusters.astype(np.int64) << 32 | persons)
    precision, recall = right / max(_pairs_among(clusters), 1), right / max(_pairs_among(persons), 1)
    return {**figures(precision, recall, beta), "mentions": len(persons)}


def pair_counts(scored: Scored, persons: Array) -> tuple[Array, Array]:
    """How many pairs of mentions of one person, and of two, each pair of groups stands for."""
    held = counted(scored.groups, persons, len(scored.own_scores))
    sizes, same = held.sum(axis=1), shared(held, held, scored.pairs)
    return same, sizes[scored.pairs.item] * sizes[scored.pairs.row] - same


@dataclass(frozen=True)
class Curve:
    """Pairs judged before clustering. At each score, from the highest: the pairs of one person and of two."""

    scores: Array
    same: Array
    different: Array
    all_same: int
    all_different: int

    @classmethod
    def of(cls, scored: Scored, persons: Array) -> "Curve":
        held = counted(scored.groups, persons, len(scored.own_scores))
        sizes, (same, different) = held.sum(axis=1), pair_counts(scored, persons)
        own_same = (held.multiply(held).sum(axis=1) - sizes) / 2
        same, different = np.append(same, own_same), np.append(different, sizes * (sizes - 1) / 2 - own_same)
        scores = np.append(scored.scores, scored.own_scores).round(2)
        kept = np.isfinite(scores) & (same + different > 0)
        levels, position = np.unique(-scores[kept], return_inverse=True)
        known = persons[persons >= 0]
        true = _pairs_among(known)
        counts = (np.bincount(position, each[kept]) for each in (same, different))
        return cls(-levels, next(counts), next(counts), true, len(known) * (len(known) - 1) // 2 - true)

    @property
    def precision(self) -> Array:
        return np.cumsum(self.same) / np.cumsum(self.same + self.different)

    @property
    def recall(self) -> Array:
        return np.cumsum(self.same) / max(self.all_same, 1)

    @property
    def false_positive_rate(self) -> Array:
        return np.cumsum(self.different) / max(self.all_different, 1)
