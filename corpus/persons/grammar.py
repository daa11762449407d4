"""Finding mentions with the grammar. It reads classes of words, so each shape of mention is parsed only once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from corpus.persons.documents import Document
from corpus.persons.language import FIELDS, Language, read_source
from corpus.persons.words import Words
from records import lists
from records.lists import Array
from runtime.errors import CatalinkError, explained

LONGEST_MENTION = 20  # words
COLUMNS = ("entry", "start", "end", "anchor", "text", *FIELDS)

_MOST_READINGS = 8
_MOST_CLASSES = 63


class _Classes(Lexer):
    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, classes: Sequence[str]) -> Iterator[Token]:  # type: ignore[override]
        return (Token(name, name, start_pos=at) for at, name in enumerate(classes))


@dataclass
class _Prefix:
    """Words that can begin a match. Each reading gives every word one of its classes."""

    readings: list[tuple[str, ...]]
    parts: list[tuple[str, int, int]] | None = None  # of a whole match: each field with its first and last word
    longer: dict[int, "_Prefix | None"] = field(default_factory=dict)


class Grammar:
    def __init__(self, language: Language, classes: Sequence[str]) -> None:
        path = language.path.with_suffix(".lark")
        if len(classes) > _MOST_CLASSES:
            raise CatalinkError(f"{language.path} makes more than {_MOST_CLASSES} classes of words")
        source = f"{read_source(path)}\n%declare {' '.join(classes)}\n"
        with explained(f"cannot use the grammar {path}", Exception):  # Lark fails in many ways, assertions included.
            self._parser: Any = Lark(source, parser="lalr", lexer=_Classes)
        for spelt in self._parser.terminals:
            raise CatalinkError(
                f"cannot use the grammar {path}: it reads classes of words, so {spelt.pattern.value!r} "
                f"would never match; put the word on a list in {language.path.name}"
            )
        self._classes, self._empty = classes, _Prefix([()])

    def can_begin(self, classes: int) -> bool:
        """`classes` has a bit for each class of a word."""
        return self._extended(self._empty, classes) is not None

    def longest_match(self, words: list[int]) -> tuple[int, list[tuple[str, int, int]]]:
        prefix, length, parts = self._empty, 0, []
        for at, classes in enumerate(words, 1):
            if classes not in prefix.longer:
                prefix.longer[classes] = self._extended(prefix, classes)
            if (longer := prefix.longer[classes]) is None:
                break
            prefix = longer
            if prefix.parts is not None:
                length, parts = at, prefix.parts
        return length, parts

    def _extended(self, prefix: _Prefix, classes: int) -> _Prefix | None:
        names = [name for bit, name in enumerate(self._classes) if classes >> bit & 1]
        extended = _Prefix([])
        for reading in [(*before, name) for before in prefix.readings[:_MOST_READINGS] for name in names]:
            try:
                tree = self._parser.parse(reading)
            except UnexpectedToken as error:
                if error.token.type != "$END":
                    continue
            else:
                extended.parts = _parts(tree) if extended.parts is None else extended.parts
            extended.readings.append(reading)
        return extended if extended.readings else None


def _parts(tree: Tree[Token]) -> list[tuple[str, int, int]]:
    if any(tree.find_data("ignored")):
        return []
    parts = []
    for node in tree.iter_subtrees_topdown():
        if node.data in FIELDS and (places := [word.start_pos or 0 for word in node.scan_values(bool)]):
            parts.append((str(node.data), places[0], places[-1]))
    return parts


def find_mentions(
    documents: Sequence[Document], words: Words, classes: dict[str, Array], language: Language
) -> pd.DataFrame:
    """`entry` is a position in `documents`, and `anchor` is where the name itself starts, after any title."""
    grammar = Grammar(language, list(classes))
    of_word = np.zeros(len(words.vocabulary), np.int64)
    for bit, members in enumerate(classes.values()):
        of_word |= members.astype(np.int64) << bit
    begins = np.isin(of_word, [each for each in np.unique(of_word).tolist() if grammar.can_begin(each)])
    masks = of_word[words.codes]
    word_ends = words.starts + lists.to_numpy(pc.utf8_length(words.vocabulary))[words.codes]
    rows, free = [], 0
    for first in np.flatnonzero(begins[words.codes]).tolist():
        if first < free:
            continue
        length, parts = grammar.longest_match(masks[first : first + LONGEST_MENTION].tolist())
        free = first + length
        if parts:
            entry = int(words.documents[first])
            starts, ends = words.starts[first:free].tolist(), word_ends[first:free].tolist()
            rows.append((entry, *_segmented(documents[entry].text, starts, ends, parts)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _segmented(text: str, starts: list[int], ends: list[int], parts: list[tuple[str, int, int]]) -> tuple[Any, ...]:
    values = dict.fromkeys(FIELDS, "")
    for name, first, last in parts:
        if not (values[name] and name == "provenance"):  # A second place belongs to the role.
            written = text[starts[first] : ends[last]].replace("-\n", "").replace("-\r\n", "")
            values[name] = " ".join([*values[name].split(), *written.split()])
    anchor = next((first for name, first, _ in parts if name in ("forename", "surname")), parts[0][1])
    start, end = starts[min(part[1] for part in parts)], ends[max(part[2] for part in parts)]
    return start, end, starts[anchor], text[start:end], *values.values()
