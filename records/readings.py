"""The ways to read a name that is written without spaces: where its parts may begin, and how Japanese says it."""

import threading
from functools import cache
from typing import Any

import regex

from records.scripts import HAN, HANGUL, JAPANESE

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー々\p{Hangul}]{2,9}")
_MOST_JAPANESE_READINGS = 6
_dictionary_lock = threading.Lock()


def readings(name: str, script: str) -> list[tuple[str, str]]:
    """Spellings of the name with spaces between its parts, each with the script that it is to be read in."""
    compact = "".join(name.split())
    if script not in (HAN, HANGUL) or not _UNSPACED.fullmatch(compact):
        return []
    # A Chinese or Korean surname is the first syllable, and catalogs often split the two that follow.
    cuts = [1] if len(compact) <= 3 else range(1, len(compact))
    spaced = [f"{compact[:cut]} {compact[cut:]}" for cut in cuts] if compact == name else []
    found = [(text, script) for text in [*spaced, *([" ".join(compact)] if len(compact) == 3 else [])]]
    return found + [(text, JAPANESE) for text in (_japanese(compact) if script == HAN else [])]


def _japanese(name: str) -> list[str]:
    """In kana. Where the dictionary knows only the surname or only the given name, that part alone."""
    halves = [(_as_name(name[:cut]), _as_name(name[cut:])) for cut in range(1, len(name))]
    whole = [f"{surname} {given}" for surnames, givens in halves for surname in surnames for given in givens]
    partial = [part for cut, pair in enumerate(halves, 1) if 2 <= cut <= len(name) - 2 for part in pair[0] + pair[1]]
    return (whole or partial)[:_MOST_JAPANESE_READINGS]


def _as_name(text: str) -> list[str]:
    if regex.fullmatch(r"[\p{Hiragana}\p{Katakana}ー]{2,}", text):
        return [text]
    with _dictionary_lock:
        entries = [(entry.reading_form(), entry.part_of_speech()) for entry in _dictionary().lookup(text)]
    return list(dict.fromkeys(reading for reading, kinds in entries if "人名" in kinds))  # "personal name"


@cache
def _dictionary() -> Any:
    import sudachipy

    return sudachipy.Dictionary(dict="core")
