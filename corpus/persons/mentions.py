"""The mentions of a corpus, from the grammar or from the markup."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from corpus.persons.coreference import first_mentions
from corpus.persons.documents import Document
from corpus.persons.grammar import COLUMNS, find_mentions
from corpus.persons.language import FIELDS, Language
from corpus.persons.words import Words, classify
from records.lists import Array
from runtime.errors import CatalinkError

_ENTRY_SHIFT = 32


def places(entries: Array, offsets: Array) -> Array:
    """Offsets in documents, as numbers that sort in the order of the corpus."""
    return np.asarray(entries, np.int64) << _ENTRY_SHIFT | np.asarray(offsets, np.int64)


class Corpus:
    def __init__(self, documents: Sequence[Document], language: Language | None = None) -> None:
        self.documents = documents
        self.language = language or Language.of_texts([document.text for document in documents])
        self.words = Words.of(documents)
        self.classes = classify(self.words, self.language)
        self.years = np.array([document.year for document in documents], float)

    @cached_property
    def found(self) -> pd.DataFrame:
        return find_mentions(self.documents, self.words, self.classes, self.language)

    @cached_property
    def marks(self) -> pd.DataFrame:
        rows = [(entry, *mark) for entry, document in enumerate(self.documents) for mark in document.marks]
        if not rows:
            raise CatalinkError("the markup names no person; say which elements do with --persons")
        return pd.DataFrame(rows, columns=["entry", "start", "end", "person"])

    def marked(self) -> pd.DataFrame:
        """The marks as mentions. The grammar segments them; where it finds nothing, the last name is the surname."""
        anchors = places(self.found["entry"], self.found["anchor"]).tolist()
        segments, rows = self.found[list(FIELDS)].to_numpy(), []
        for entry, start, end, _ in self.marks.itertuples(index=False):
            at = bisect_left(anchors, entry << _ENTRY_SHIFT | start)
            if at < len(anchors) and anchors[at] < entry << _ENTRY_SHIFT | end:
                fields = list(segments[at])
            else:
                names = self._names_in(entry, start, end)
                fields = [names[-1] if names and field == "surname" else "" for field in FIELDS]
            rows.append((entry, start, end, start, self.documents[entry].text[start:end], *fields))
        return pd.DataFrame(rows, columns=COLUMNS)

    def once_each(self, mentions: pd.DataFrame) -> pd.DataFrame:
        """Only each person's first mention in a document, as in an index."""
        first = first_mentions(mentions["entry"].to_numpy(), self.language.records(mentions))
        return mentions[first].reset_index(drop=True)

    def word_ranges(self, spans: pd.DataFrame) -> list[Array]:
        """For each span, its first word and the one after its last."""
        return [self._word_places.searchsorted(places(spans["entry"], spans[edge])) for edge in ("start", "end")]

    @cached_property
    def _word_places(self) -> Array:
        return places(self.words.documents, self.words.starts)

    def _names_in(self, entry: int, start: int, end: int) -> list[str]:
        codes = self.words.codes[
            slice(*self._word_places.searchsorted(places(np.array(entry), np.array([start, end]))))
        ]
        return self.words.vocabulary.take(
            codes[(self.classes["PROPER"][codes] | self.classes["LOWER"][codes])]
        ).to_pylist()
