"""Words that can stand for each other: those that share a line of a word list. A word can be on several lines."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.declared import declared, word_list
from records.lists import Array


class Synonyms:
    """One list, applied to a vocabulary. Methods take positions in that vocabulary."""

    def __init__(self, vocabulary: pa.Array, list_name: str) -> None:
        self._words, self._share_a_line = _table(list_name)
        self._entry = lists.to_numpy(pc.index_in(vocabulary, self._words).fill_null(0))
        self.listed = self._entry > 0

    def hold(self, left: Array, right: Array) -> Array:
        return self._share_a_line[self._entry[left], self._entry[right]]

    def of(self, codes: Array) -> tuple[pa.Array, Array]:
        """Every other word for each of these, and whose it is."""
        listed = np.flatnonzero(self.listed[codes])
        entries = self._entry[codes[listed]]
        owners, others = np.nonzero(self._share_a_line[entries])
        differs = others != entries[owners]
        return self._words.take(others[differs]), listed[owners[differs]]


@cache
def _table(list_name: str) -> tuple[pa.Array, Array]:
    """Entry 0 stands for every word that is not listed."""
    entries = {word: number for number, word in enumerate(dict.fromkeys(["", *word_list(list_name)]))}
    table = np.zeros((len(entries),) * 2, bool)
    for line in declared("words")[list_name].splitlines():
        members = np.array([entries[word] for word in line.split()], int)
        table[np.ix_(members, members)] = True
    return pa.array(list(entries)), table
