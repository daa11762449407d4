"""Word pairs to learn from: the same item's name, given name or family name in another script and in Latin."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Indel

from linker.features.base import similarities
from linker.pairing.profiles import folded_names
from records import lists, schema
from records.lists import Array
from records.names import Tokens
from records.sounds import skeletons

_LATIN_WORDS_TRIED = 3


@dataclass(frozen=True)
class Lessons:
    """Foreign words, each with the few Latin words that it may stand for, the likeliest first."""

    word: Array  # the same for all guesses at one foreign word; they are adjacent
    item: Array
    script: Array
    foreign: pa.Array
    latin: pa.Array
    likeness: Array

    def take(self, rows: Array) -> "Lessons":
        return Lessons(*(column.take(rows) for column in vars(self).values()))

    def best_guesses(self, merit: Array, least: float) -> "Lessons":
        best = lists.best_of_rows(merit, np.unique(self.word, return_counts=True)[1])
        return self.take(best[merit[best] >= least])


def find_lessons(items: pa.Table) -> Lessons:
    parts = [lists.tagged(items["extras"], tag) for tag in (schema.GIVEN_NAME, schema.FAMILY_NAME)]
    groups = pa.concat_arrays([lists.whole(items["names"]), *parts])
    names, scripts = folded_names(groups, read_aloud=np.arange(len(groups)) < len(items))
    tokens = Tokens.of_folded(names.flatten())
    script = lists.to_numpy(scripts.flatten()).astype(np.int64)[tokens.owners]
    group = lists.owners_of(lists.lengths(names))[tokens.owners]
    long_enough = (lists.to_numpy(pc.binary_length(tokens.vocabulary)) > 1)[tokens.codes]
    distinct = np.unique((group << 40 | script << 32 | tokens.codes)[long_enough])
    group, script, code = distinct >> 40, distinct >> 32 & 255, distinct & 0xFFFFFFFF
    foreign, latin = np.flatnonzero(script > 0), np.flatnonzero(script == 0)
    ours, theirs, _ = lists.cross(*(np.bincount(group[side], minlength=len(groups)) for side in (foreign, latin)))
    foreign, latin = foreign[ours], latin[theirs]
    spellings = tokens.vocabulary, skeletons(tokens.vocabulary)
    likeness = np.mean([similarities(Indel, texts, code[foreign], code[latin]) for texts in spellings], axis=0)
    order = np.lexsort((-likeness, foreign))
    order = order[lists.ranks_of(np.bincount(foreign)) < _LATIN_WORDS_TRIED]
    foreign, latin = foreign[order], latin[order]
    foreign_words, latin_words = (tokens.vocabulary.take(code[side]) for side in (foreign, latin))
    item = group[foreign] % max(len(items), 1)
    return Lessons(foreign, item, script[foreign], foreign_words, latin_words, likeness[order])
