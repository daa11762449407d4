"""Text as runs of content words, the same way for papers and for topics."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files

import Stemmer

LONGEST_TERM = 4  # words
_PIECE = 5  # letters

_STOP_WORDS = frozenset(tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))["stop_words"].split())
_ACCENTS_AND_POSSESSIVES = re.compile(r"[\u0300-\u036f]|['’]s\b")
_WORD_OR_BREAK = re.compile(r"\w+(?:\+\+|#)?|[^\w\s‐-]|\n\n")
_STEMMER = Stemmer.Stemmer("english", 0)


def runs(text: str) -> Iterator[list[str]]:
    """Words in lower case, from one stop word, number or punctuation mark to the next."""
    plain = _ACCENTS_AND_POSSESSIVES.sub("", unicodedata.normalize("NFKD", text).casefold())
    run: list[str] = []
    for word in _WORD_OR_BREAK.findall(plain):
        if len(word) > 1 and word not in _STOP_WORDS and word.isprintable() and not word.isdigit():
            run.append(word)
        elif run:
            yield run
            run = []
    if run:
        yield run


def phrases_in(run: list[str]) -> list[str]:
    sizes = range(2, min(len(run), LONGEST_TERM) + 1)
    return run + [" ".join(run[start : start + size]) for size in sizes for start in range(len(run) - size + 1)]


def pieces_of(word: str) -> set[str]:
    """They relate "multilingual" to "bilingual", which no stemmer does."""
    padded = f" {word} "
    return {padded[start : start + _PIECE] for start in range(max(len(padded) - _PIECE, 0) + 1)}


def key_of(phrase: str) -> str:
    """What "neural networks" and "neural network" have in common."""
    return " ".join(map(_stem, phrase.split()))


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    return _STEMMER.stemWord(word)
