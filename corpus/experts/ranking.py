"""Ranking authors for a topic."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from corpus.experts.index import Array, Index, damped
from corpus.experts.phrases import LONGEST_TERM, key_of, phrases_in, pieces_of, runs
from runtime.errors import CatalinkError

DEFAULT_RANKING = "similarity"

_SPELLING_WEIGHT, _THEME_WEIGHT = 0.5, 0.07


@dataclass(frozen=True)
class Topic:
    terms: Array
    counts: Array
    term: int | None  # if the whole topic is one term
    words: Counter[str]
    unknown: list[str]  # the words that no paper has


def read_topic(index: Index, text: str) -> Topic:
    found = list(runs(text))
    words = [word for run in found for word in run]
    if not words:
        raise CatalinkError(f"unknown topic {text[:80]!r}: it has no word that could be a term")
    numbers = index.term_numbers
    unknown = Counter(word for word in words if key_of(word) not in numbers)
    if unknown.total() >= len(words) / (2 if len(words) <= LONGEST_TERM else 1):
        raise CatalinkError(f"unknown topic: no paper mentions {', '.join(list(unknown)[:5])}")
    counts = Counter(numbers[key] for run in found for key in map(key_of, phrases_in(run)) if key in numbers)
    term = numbers.get(key_of(" ".join(words))) if len(found) == 1 else None
    return Topic(np.array(list(counts)), np.array(list(counts.values())), term, Counter(words), list(unknown))


def tf_irf(index: Index, topic: Topic) -> sparse.csr_array:
    """Authors by papers: what each paper adds to its author's score.

    For one term, an author has their share of all its mentions, times the number of authors over the number who
    mention it. A longer text is the sum of its terms.
    """
    credit = index.credit[:, topic.terms if topic.term is None else [topic.term]]
    by_author = index.written @ credit
    weights = by_author.shape[0] / (by_author > 0).sum(axis=0) / by_author.sum(axis=0)
    return (index.written * (credit @ weights)).tocsr()


def similarity(index: Index, topic: Topic) -> sparse.csr_array:
    """Like `tf_irf`. An author's closest paper counts in full, the second by half, the third by a third."""
    earned = (index.written * _closeness(index, topic)).tocsr()
    earned.eliminate_zeros()
    authors = np.repeat(np.arange(earned.shape[0]), np.diff(earned.indptr))
    earned.data[np.lexsort((-earned.data, authors))] /= np.arange(earned.nnz) - earned.indptr[authors] + 1
    return earned


def _closeness(index: Index, topic: Topic) -> Array:
    """Of each paper that shares a term with the topic."""
    by_terms = _by_terms(index, topic)
    if topic.term is not None:  # A paper that has only a narrower term counts for part of the least close mention.
        credit = index.credit[:, [topic.term]].toarray().ravel().clip(max=1)
        by_terms = np.where(by_terms > 0, by_terms, credit * by_terms[(by_terms > 0) & (credit > 0)].min())
    by_themes = _unit(index.themes * index.strengths) @ _unit(by_terms @ index.themes / index.strengths)
    closeness = by_terms + _SPELLING_WEIGHT * _by_spelling(index, topic) + _THEME_WEIGHT * by_themes.clip(0)
    return closeness * (by_terms > 0)


def _by_terms(index: Index, topic: Topic) -> Array:
    query = np.zeros(len(index.keys), np.float32)
    query[topic.terms] = damped(topic.counts) * index.rarity[topic.terms]
    unknown = damped(np.array([topic.words[word] for word in topic.unknown])) * index.rarity.max()
    return index.vectors @ query / np.hypot(np.linalg.norm(query), np.linalg.norm(unknown))


def _by_spelling(index: Index, topic: Topic) -> Array:
    counts = Counter(piece for word in topic.words.elements() for piece in pieces_of(word))
    query = np.zeros(len(index.pieces), np.float32)
    for piece in counts.keys() & index.piece_numbers.keys():
        query[index.piece_numbers[piece]] = damped(np.array(counts[piece]))
    query *= index.piece_rarity
    return index.vectors @ (index.spelling @ _unit(query)) / index.spelled_lengths.clip(1e-9)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


RANKINGS: dict[str, Callable[[Index, Topic], sparse.csr_array]] = {"similarity": similarity, "tf-irf": tf_irf}
