"""Running text as hashed tokens, the same for a dump's anchors and for the text that is annotated.

A token is a run of letters and digits, one character of a script that has no spaces, or one sign. The text is never
rewritten, so offsets hold. A combining mark is added to the character before it, which makes NFC and NFD hash alike.
A change to any hash here needs a new `store.anchors.FORMAT`.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from records import lists
from records.hashing import mix
from records.lists import Array
from records.sorted_keys import runs

LONGEST_NAME = 16  # tokens
# A name's key leaves this many low bits empty, so that one sort orders pairs of a name and a page.
SPARE_BITS = np.uint64(18)

# The kinds of character. A token's key holds the kind in its two low bits.
WORD, UNSPACED, SIGN, _SPACE, _MARK = 1, 2, 3, 4, 5

_PIECE = 1 << 16  # code points at once, few enough to stay in the processor's cache
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)
_KINDS = [
    (regex.compile(r"[\p{M}\p{Cf}\u1160-\u11ff]"), _MARK),  # With the vowels and finals of decomposed Hangul.
    (regex.compile(r"\s"), _SPACE),
    (regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"), UNSPACED),
    (regex.compile(r"[\p{L}\p{N}]"), WORD),
]
_INVISIBLE, _HAN = regex.compile(r"[\p{Cf}\p{Variation_Selector}]"), regex.compile(r"\p{Han}")
_SAME_SIGNS = str.maketrans("‘’“”‐‑‒–—−・‧•", "''\"\"------···")

# Filled as characters are met: all of Unicode would take seconds. Threads can only write the same values.
_kinds = np.zeros(0x110000, np.uint8)
_exact_values, _loose_values = np.zeros((2, 0x110000), np.uint64)


@dataclass(frozen=True)
class Tokens:
    keys: Array
    starts: Array  # in code points
    ends: Array


def tokens_of(text: str, loose: bool = False) -> Tokens:
    """Loose keys also disregard letter case and accents."""
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.intp)
    kinds = _kinds_of(codes)
    values = (_loose_values if loose else _exact_values).take(codes)
    marks = np.flatnonzero(kinds == _MARK)
    bearers = marks - np.arange(len(marks)) - 1
    if len(marks):
        added, unmarked = values[marks], kinds != _MARK
        values, kinds = values[unmarked], kinds[unmarked]
        np.add.at(values, bearers, added * (kinds[bearers] != _SPACE))
    is_word, is_token = kinds == WORD, kinds != _SPACE
    is_break = ~(is_word[1:] & is_word[:-1])
    starts, ends = np.flatnonzero(is_break & is_token[1:]) + 1, np.flatnonzero(is_break & is_token[:-1]) + 1
    powers, inverses = _powers(len(values))
    values *= powers[: len(values)]
    sums = np.cumsum(values, out=values)
    keys = mix((sums[ends - 1] - sums[starts - 1]) * inverses[starts]) << np.uint64(2) | kinds[starts]
    if len(marks):
        starts, ends = starts + bearers.searchsorted(starts), ends + bearers.searchsorted(ends)
    return Tokens(keys, starts - 1, ends - 1)


def tokens_of_column(texts: pa.Array, loose: bool = False) -> tuple[Array, Array]:
    """The keys of all tokens, and how many each text has."""
    lengths = lists.to_numpy(pc.utf8_length(texts)) + 1
    keys, sizes = [np.zeros(0, np.uint64)], [np.zeros(0, np.int64)]
    for first, count in zip(*runs(lists.offsets_of(lengths)[:-1] // _PIECE), strict=True):
        joined = pc.binary_join(pa.ListArray.from_arrays([0, count], texts.slice(first, count)), " ")
        tokens = tokens_of(joined[0].as_py(), loose)
        keys.append(tokens.keys)
        sizes.append(np.diff(tokens.starts.searchsorted(lists.offsets_of(lengths[first : first + count]))))
    return np.concatenate(keys), np.concatenate(sizes)


def extended(keys: Array, tokens: Array) -> Array:
    """The keys of names that are one token longer. The empty name's key is 0."""
    return mix(keys * np.uint64(_BASE) + tokens) >> SPARE_BITS << SPARE_BITS


def name_keys(texts: pa.Array, loose: bool = False) -> tuple[Array, Array]:
    """Each text's key, 0 if it has no token or too many; and the keys of the shorter names that they begin with."""
    tokens, sizes = tokens_of_column(texts, loose)
    keys, firsts = np.zeros(len(texts), np.uint64), lists.offsets_of(sizes)
    rows, done, beginnings = np.flatnonzero((sizes > 0) & (sizes <= LONGEST_NAME)), 0, [keys[:0]]
    while len(rows):
        keys[rows] = extended(keys[rows], tokens[firsts[rows] + done])
        done += 1
        rows = rows[sizes[rows] > done]
        beginnings.append(keys[rows])
    return keys, np.concatenate(beginnings)


def words_of(tokens: Array) -> Array:
    """A 32-bit context word for each token, 0 for a sign. Where there are no spaces, a word is two characters."""
    kinds = tokens & np.uint64(3)
    words = np.where(kinds == WORD, tokens, np.uint64(0))
    pairs = np.flatnonzero((kinds[:-1] == UNSPACED) & (kinds[1:] == UNSPACED))
    words[pairs] = extended(tokens[pairs], tokens[pairs + 1])
    return (words >> np.uint64(32)).astype(np.uint32)


def code_point_offsets(text: str, byte_offsets: Array) -> Array:
    continuations = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) & 0xC0 == 0x80)
    return byte_offsets - continuations.searchsorted(byte_offsets)


@cache
def simplifier() -> Callable[[str], str]:
    """Chinese Wikipedia mixes traditional and simplified characters, even between a link and its page."""
    import opencc

    return opencc.OpenCC("t2s").convert


def _kinds_of(codes: Array) -> Array:
    kinds = _kinds.take(codes)
    if kinds.all():
        return kinds
    for code in np.unique(codes[kinds == 0]).tolist():
        folded = _folded(chr(code))
        kind = _kind_of(folded[:1] or chr(code))
        if kind != _SPACE:
            _exact_values[code] = _value_of(folded)
            _loose_values[code] = _value_of("".join(c for c in folded.lower() if not "\u0300" <= c <= "\u036f"))
        _kinds[code] = kind
    return _kinds.take(codes)


def _folded(character: str) -> str:
    """One character and its marks. A full-width letter becomes the plain one, but ™ does not become two letters."""
    if _INVISIBLE.match(character):
        return ""
    folded = unicodedata.normalize("NFKD", character)
    if folded[0] == " " or any(_kind_of(each) != _MARK for each in folded[1:]):
        folded = unicodedata.normalize("NFD", character)
    return simplifier()(folded) if _HAN.match(folded) else folded.translate(_SAME_SIGNS)


def _kind_of(character: str) -> int:
    return next((kind for pattern, kind in _KINDS if pattern.match(character)), SIGN)


def _value_of(characters: str) -> np.uint64:
    return mix(np.array([ord(each) for each in characters], np.uint64)).sum()


def _powers(count: int) -> tuple[Array, Array]:
    return _kept_powers() if count <= 2 * _PIECE else _computed_powers(count)


@cache
def _kept_powers() -> tuple[Array, Array]:
    return _computed_powers(2 * _PIECE)


def _computed_powers(count: int) -> tuple[Array, Array]:
    return np.full(count, _BASE, np.uint64).cumprod(), np.full(count, _INVERSE, np.uint64).cumprod()
