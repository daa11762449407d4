"""How each script writes Latin names, learnt from the items that have both.

No link is used. An item is judged by a model that has not learnt from it, so that a thinned copy, which has lost
its Latin name, gains nothing from having had one.
"""

import string
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.foreign.lessons import Lessons, find_lessons
from linker.foreign.transducer import Observations, Transducer, Words
from records import lists
from records.hashing import hash_texts, mix
from records.lists import Array
from records.scripts import SCRIPTS, script_counts
from records.sounds import skeletons

_FOLDS = 5
_NO_FOLD = _FOLDS  # of an item that taught nothing
_MOST_TEACHERS, _MOST_WORDS = 6000, 30_000
_SURE_LIKENESS, _SURE_BITS = 0.6, 0.0
_ALPHABET = pa.array(list(string.ascii_lowercase))
# The part of a Latin word's chance that goes to the very spellings that it was seen with.
_REMEMBERED = 0.5


@dataclass(frozen=True)
class _Learnt:
    teachers: pa.Array
    fold: Array  # of each lesson
    lessons: Lessons
    writing: Observations  # Latin word to foreign word
    hearing: Observations  # foreign word to the Latin word's skeleton


class _Listener:
    """The model as one fold's items see it."""

    def __init__(self, learnt: _Learnt, fold: int) -> None:
        known = learnt.fold != fold
        lessons = learnt.lessons.take(np.flatnonzero(known))
        self.writing = Transducer(_ALPHABET, learnt.writing.where(known[learnt.writing.pair]))
        self.hearing = Transducer(skeletons(_ALPHABET), learnt.hearing.where(known[learnt.hearing.pair]))
        self._letter_pairs = _letter_pair_bits(Words.of(lessons.foreign, lessons.script))
        latin_keys = _keys(lessons.latin, lessons.script)
        self._latin, self._both = np.sort(latin_keys), np.sort(_keys(lessons.foreign, latin_keys))

    def bits(self, foreign: pa.Array, latin: pa.Array, script: Array) -> Array:
        """How much likelier each foreign word is as a spelling of the Latin one than as any word of its script."""
        words = Words.of(foreign, script)
        chance = np.exp2(self.writing.log_chances(Words.of(latin, script), words).astype(np.float64))
        latin_keys = _keys(latin, script)
        seen, seen_together = _counts(self._latin, latin_keys), _counts(self._both, _keys(foreign, latin_keys))
        remembered = _REMEMBERED * seen / (seen + 1)
        chance = (1 - remembered) * chance + remembered * seen_together / seen.clip(1)
        return np.log2(chance) - _word_bits(self._letter_pairs, words)


class SoundModel:
    """Learns on first use, since many runs have no item that needs it."""

    def __init__(self, items: pa.Table) -> None:
        self._items, self._lock = items, threading.Lock()
        self._listeners: dict[int, _Listener] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker learns for itself, and learns the same."""
        return SoundModel, (self._teachers(),)

    def evidence(self, qids: pa.Array, foreign: pa.Array, latin: pa.Array, script: Array) -> Array:
        """In bits, that each foreign word of an item is that Latin word."""
        found = np.zeros(len(script), np.float32)
        for listener, rows in self._by_fold(qids):
            found[rows] = listener.bits(foreign.take(rows), latin.take(rows), script[rows])
        return found

    def skeletons(self, qids: pa.Array, foreign: pa.Array, script: Array, count: int) -> tuple[pa.Array, Array, Array]:
        """The likeliest skeletons of each word's Latin form: their texts, words and chances, word by word."""
        found = [(pa.array([], pa.string()), np.zeros(0, np.int64), np.zeros(0))]
        for listener, rows in self._by_fold(qids):
            texts, owners, chances = listener.hearing.likeliest(Words.of(foreign.take(rows), script[rows]), count)
            found.append((texts, rows[owners], chances))
        texts, owners, chances = (
            pa.concat_arrays(f[0] for f in found),
            *(np.concatenate([f[n] for f in found]) for n in (1, 2)),
        )
        order = np.argsort(owners, kind="stable")
        return texts.take(order), owners[order], chances[order]

    def _by_fold(self, qids: pa.Array) -> Iterator[tuple[_Listener, Array]]:
        if not len(qids):
            return
        with self._lock:
            learnt = self._learnt
            folds = np.where(lists.to_numpy(pc.is_in(qids, learnt.teachers)), _fold_of(qids), _NO_FOLD)
            for fold in set(np.unique(folds).tolist()) - set(self._listeners):
                self._listeners[fold] = _Listener(learnt, fold)
        for fold in np.unique(folds).tolist():
            yield self._listeners[fold], np.flatnonzero(folds == fold)

    def _teachers(self) -> pa.Table:
        latin, foreign = script_counts(self._items["names"])
        return self._items.take(np.flatnonzero((latin > 0) & (foreign > 0))[:_MOST_TEACHERS])

    @cached_property
    def _learnt(self) -> _Learnt:
        teachers = self._teachers()
        qids, guesses = lists.whole(teachers["id"]), find_lessons(teachers)
        # Plain likeness picks the clear pairs; a model of those then finds the rest.
        clear = _fairly(guesses.best_guesses(guesses.likeness, _SURE_LIKENESS), qids, _MOST_WORDS // 3)
        first = _Listener(_learn(clear, qids), _NO_FOLD)
        merit = first.bits(guesses.foreign, guesses.latin, guesses.script)
        return _learn(_fairly(guesses.best_guesses(merit, _SURE_BITS), qids, _MOST_WORDS), qids)


def _learn(lessons: Lessons, teachers: pa.Array) -> _Learnt:
    latin, foreign = Words.of(lessons.latin, lessons.script), Words.of(lessons.foreign, lessons.script)
    writing = Transducer(_ALPHABET).learn(latin, foreign, rounds=3)
    sounds = Words.of(skeletons(lessons.latin), lessons.script)
    hearing = Transducer(skeletons(_ALPHABET)).learn(foreign, sounds, rounds=2)
    return _Learnt(teachers, _fold_of(teachers)[lessons.item], lessons, writing, hearing)


def _fairly(lessons: Lessons, teachers: pa.Array, most: int) -> Lessons:
    """Each pair once in each fold, and where there are too many, the commonest scripts give way."""
    keys = _keys(lessons.foreign, _keys(lessons.latin, lessons.script * _FOLDS + _fold_of(teachers)[lessons.item]))
    rows = np.unique(keys, return_index=True)[1]
    rows = rows[np.argsort(lessons.script[rows], kind="stable")]
    return lessons.take(rows[np.argsort(lists.ranks_of(np.bincount(lessons.script[rows])), kind="stable")[:most]])


def _fold_of(qids: pa.Array) -> Array:
    return (hash_texts(qids) % np.uint64(_FOLDS)).astype(np.int64)


def _keys(texts: pa.Array, salt: Array) -> Array:
    return hash_texts(texts) + mix(salt)


def _counts(ordered: Array, keys: Array) -> Array:
    return ordered.searchsorted(keys, side="right") - ordered.searchsorted(keys)


def _letter_pair_bits(words: Words) -> Array:
    """The log chance of each letter after each other one in each script, indexed by a context's first 3 parts."""
    contexts = words.contexts()
    counts = np.bincount(contexts[contexts >= 0] >> 5, minlength=len(SCRIPTS) << 10).reshape(-1, 32, 32)
    general = counts.sum(axis=0) + 0.5
    smoothed = counts + 10 * general / general.sum(axis=1, keepdims=True)
    return np.log2(smoothed / smoothed.sum(axis=2, keepdims=True)).ravel()


def _word_bits(letter_pairs: Array, words: Words) -> Array:
    contexts = words.contexts()
    return np.where(contexts >= 0, letter_pairs[contexts >> 5], 0).sum(axis=1)
