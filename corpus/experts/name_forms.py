"""A spelling of an author's name as folded words, the given names first wherever the spelling tells."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import regex

from records.names import LONGEST_NAME, as_written, fold

_MOST_WORDS = 8
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
_TITLES = {"dr", "prof", "professor", "phd", "mr", "mrs"}
_CAPITALS = regex.compile(r"(?<![\w'’])\p{Lu}{2,3}(?![\w'’])")
_REMARK = regex.compile(r"\([^()]*\)(?=\s*(?:,|$))|[\d*†‡]+(?=\s*(?:,|$))")
_IDEOGRAPHS = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\s,·]+")


class Form(NamedTuple):
    words: tuple[str, ...]
    generation: str = ""  # "jr"

    @property
    def is_abbreviated(self) -> bool:
        """Like "J. R. Smith"."""
        return len(self.words) > 1 and all(len(word) == 1 for word in self.words[:-1])


def forms_of(spellings: Sequence[str]) -> list[Form]:
    folded = fold(pa.array(map(_prepared, spellings), pa.string())).to_pylist()
    written = as_written(pa.array(spellings, pa.string())).to_pylist()
    return [
        _form(words.split()) if words and not _is_literal(spelling) else Form((exact.replace(",", "") or spelling,))
        for spelling, words, exact in zip(spellings, folded, written, strict=True)
    ]


def _is_literal(spelling: str) -> bool:
    """王伟 and 王薇 fold alike, and a number as in "Wei Li 0002" is there to tell namesakes apart."""
    return bool(_IDEOGRAPHS.fullmatch(spelling) or regex.search(r"\s\d+$", spelling))


def _prepared(spelling: str) -> str:
    surname, *rest = _REMARK.sub(" ", spelling[:LONGEST_NAME].replace("ª", ".")).split(",")
    suffixes = [part for part in rest if part.strip(" .").lower() in _GENERATIONS | _TITLES and part.strip() != "JR"]
    name = " ".join([*(part for part in rest if part not in suffixes), surname, *suffixes])
    return name if name.isupper() else _CAPITALS.sub(lambda found: _spread(found[0], name), name)


def _spread(capitals: str, name: str) -> str:
    """ "Smith JR" holds initials, and "John Smith III" does not."""
    return capitals if capitals.lower() in _GENERATIONS and len(name.split()) > 2 else " ".join(capitals)


def _form(words: list[str]) -> Form:
    generation = next((word for word in words[2:] + words[1:-1] if word in _GENERATIONS), "")
    kept = [word for word in words if word != generation and word not in _TITLES]
    words = kept if len(kept) > 1 else words
    if len(words) > _MOST_WORDS:  # An organisation.
        return Form((" ".join(words),))
    if len(words[0]) > 1 and all(len(word) == 1 for word in words[1:]):
        words = [*words[1:], words[0]]
    return Form(tuple(words), generation)
