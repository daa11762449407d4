"""A corpus as numbered words, and the classes of each: from the word lists, its shape and its use in the corpus."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from corpus.persons.documents import BLOCK_END, Document
from corpus.persons.language import Language, among, plain
from records import lists
from records.lists import Array

# Editions write a letter above another as "o/e". A possessive ending is a word of its own.
# A word may be broken at the end of a line.
_WORD = regex.compile(
    r"(\p{L}[\p{L}\p{M}]*+(?:(?:-(?:\r?\n(?=\p{Ll}))?|/(?=\p{Ll})|['’](?!s\b))[\p{L}\p{M}]++){0,3}|\d+|\S|\u2029)"
)
_CHARACTERS_AT_ONCE = 200_000
_LONGEST_WORD = 40
_ORDINARY_USES = 3
_OPEN_LISTS = ("FORENAME", "ROLE", "PLACE", "ABBREVIATION")  # whose words can be surnames too


@dataclass(frozen=True)
class Words:
    """The words of all documents in a row, each document closed by a `BLOCK_END`. `codes` point into `vocabulary`."""

    vocabulary: pa.Array
    codes: Array
    starts: Array  # in the document's text
    documents: Array

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Words":
        numbers: dict[str, int] = defaultdict(count().__next__)
        codes, starts, sizes = [], [], np.zeros(len(documents), np.int64)
        for at, document in enumerate(documents):
            for offset, piece in _pieces(document.text + BLOCK_END):
                parts = _WORD.split(piece)
                codes.append(np.fromiter(map(numbers.__getitem__, parts[1::2]), np.int32))
                starts.append(np.fromiter(map(len, parts), np.int32).cumsum(dtype=np.int32)[:-1:2] + offset)
                sizes[at] += len(codes[-1])
        vocabulary = pa.array(list(numbers), pa.string())
        return cls(vocabulary, np.concatenate(codes), np.concatenate(starts), lists.owners_of(sizes))

    def uses(self, where: Array | None = None) -> Array:
        return np.bincount(self.codes if where is None else self.codes[where], minlength=len(self.vocabulary))


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = start + _CHARACTERS_AT_ONCE
        if end < len(text):
            end = text.rfind(" ", start, end) + 1 or end
        yield start, text[start:end]
        start = end


def classify(words: Words, language: Language) -> dict[str, Array]:
    """For each class, which words of the vocabulary are in it. Where a word fits two, the earlier class wins."""

    def shaped(pattern: str) -> Array:
        return lists.to_numpy(pc.match_substring_regex(words.vocabulary, pattern))

    spelt = plain(pc.utf8_slice_codeunits(words.vocabulary, 0, _LONGEST_WORD))
    respelt = language.respell(spelt)
    listed = defaultdict(lambda: np.zeros(len(spelt), bool), language.listed(spelt, respelt))
    lengths = lists.to_numpy(pc.utf8_length(words.vocabulary))
    numeral = shaped(r"^(?:[IVX]{1,5}|[ivx]{1,4}j?(?:th)?)$")
    wordlike = (lengths > 2) & (lengths <= _LONGEST_WORD) & ~numeral
    capital, small = shaped(r"^(?:\p{Lu}|ff)") & wordlike, shaped(r"^\p{Ll}") & wordlike
    as_listed = language.as_listed("FORENAME", spelt)
    cased = capital | (small & language.declared.lower_case_names)
    forename = listed["FORENAME"] & cased & (~listed["COMMON"] | (capital & as_listed))
    closed = np.any([members for name, members in listed.items() if name not in _OPEN_LISTS], axis=0)
    forename &= as_listed | ~closed
    forename &= as_listed | capital | (lengths > 3)
    for key in ("TITLE", "RANK", "OFFICE"):
        listed[key] &= ~listed["COMMON"] | language.as_listed(key, spelt)
    listed["ABBREVIATION"] &= shaped(r"^\p{Lu}")

    spelling = lists.to_numpy(pc.dictionary_encode(respelt).indices)

    def by_spelling(uses: Array) -> Array:
        return np.bincount(spelling, uses)[spelling]

    after_forename = _after(words, forename, [listed[name] for name in language.declared.before_surnames])
    as_surname, uses = words.uses(after_forename | np.roll(listed["TITLE"][words.codes], 1)), words.uses()
    surnames = by_spelling(as_surname)
    # A word that mostly stands in lower case, away from any forename, is an ordinary word.
    elsewhere = by_spelling((uses - as_surname) * (small & ~capital))
    ordinary = (elsewhere >= _ORDINARY_USES) & (elsewhere > surnames)
    name = capital & ~closed
    lower = small & ~capital & ~closed & ~ordinary & language.declared.lower_case_names
    unknown = name & ~forename & ~ordinary & ~listed["ROLE"]
    in_full = by_spelling(words.uses(after_forename))
    return {
        "FORENAME": forename & capital,
        "LOWER_FORENAME": forename & ~capital,
        "NAME": name,
        **{key: members for key, members in listed.items() if key != "FORENAME"},
        "PROPER": unknown,
        "LOWER": lower,
        "SURNAME": unknown & (in_full > 0) & (5 * surnames >= by_spelling(uses)),
        "NEAR_FORENAME": _near_forenames(respelt, unknown, uses, language),
        "INITIAL": shaped(r"^[B-HJ-Z]$"),
        "NUMERAL": numeral,
        "COMMA": shaped("^,$"),
        "DOT": shaped(r"^[.:]$"),
    }


def _after(words: Words, anchors: Array, between: list[Array]) -> Array:
    """The places that follow an anchor, directly or after one word of `between`."""
    after = np.roll(anchors[words.codes], 1)
    return np.any([after, *(np.roll(after & members[words.codes], 1) for members in between)], axis=0)


def _near_forenames(respelt: pa.Array, unknown: Array, uses: Array, language: Language) -> Array:
    by_use = np.flatnonzero(unknown)[np.argsort(-uses[unknown], kind="stable")]
    near = language.misspelt_forenames(respelt.take(by_use).to_pylist())
    return unknown & among(respelt, pa.array(list(near), pa.string()))
