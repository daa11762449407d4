"""Finding the lines of a JSON dump that can matter, without parsing any.

Each search looks for one rare byte and checks its surroundings, for a whole block at once. It may find
a line too many, as when a property appears in a reference, but misses none.
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import orjson

from records.lists import Array
from runtime.errors import CatalinkError, explained
from runtime.files import line_blocks, open_dump
from runtime.parallel import read_ahead

_BLOCK_SIZE = 1 << 20  # small enough to stay in the processor's cache
_LONGEST_LINE = 64 << 20
_SHORTEST_ENTITY = 8  # bytes a line, on average; a flood of empty lines would take hours
_MOST_DIGITS = 10
_WRAPPING = b" \t\r\n,[]" + codecs.BOM_UTF8  # what may stand around an entity on its line
_OWN_ID = re.compile(rb'\{[^{\n]*?"id": ?"([A-Z]\d+)"')
_API_REPLY = re.compile(rb'\s*\{\s*"entities"\s*:')


class Block:
    """Whole lines, known by their numbers within the block."""

    def __init__(self, text: bytes) -> None:
        self._text, self._bytes = text, np.frombuffer(text, np.uint8)
        self._starts, most = [0], max(len(text) // _SHORTEST_ENTITY, 1000)
        while self._starts[-1] < len(text):  # Lines are so long that this beats a search by NumPy.
            self._starts.append(text.find(b"\n", self._starts[-1]) + 1 or len(text))
            if len(self._starts) > most:
                raise ValueError("its lines are too short to hold entities")

    def line(self, number: int) -> bytes:
        """The entity's JSON; empty for a line of the dump's own brackets."""
        return self._text[self._starts[number] : self._starts[number + 1]].strip(_WRAPPING)

    def ids(self) -> list[str | None]:
        """Each line's entity, where that comes before anything nested, as it does in Wikidata's dumps."""
        matches = (_OWN_ID.match(self._text, start) for start in self._starts[:-1])
        return [match and match[1].decode() for match in matches]

    def stating(self, pids: Iterable[str]) -> list[int]:
        """The lines with a list under one of these properties, as in `"P106":[`."""
        brackets = _positions(self._bytes == ord("["))
        before = self._words(brackets - 8 - (self._at(brackets - 1) == ord(" ")))
        found = np.zeros(len(brackets), bool)
        for shift, keys in _keys_by_shift(tuple(pids)).items():
            found |= ((before >> shift) == keys).any(axis=0)
        return self._lines_at(brackets[found])

    def naming(self, numbers: Array) -> list[int]:
        """The lines in which a value is one of these items, as in `"numeric-id":5`. `numbers` is sorted."""
        # Dashes alone are too common. The key's dash ends one pair of bytes or begins the next.
        pairs = np.frombuffer(self._text, "<u2", len(self._text) // 2)
        ending, beginning = (2 * _positions(pairs == int.from_bytes(pair, "little")) for pair in (b"c-", b"-i"))
        dashes = np.concatenate([ending + 1, beginning])
        starts = dashes[self._words(dashes - 3) == int.from_bytes(b'ric-id":', "little")] + 5
        starts += self._at(starts) == ord(" ")
        values, reading = np.zeros(len(starts), np.int64), np.ones(len(starts), bool)
        for digits in self._at(starts + np.arange(_MOST_DIGITS)[:, None]) - np.uint8(ord("0")):
            reading &= digits < 10
            values = np.where(reading, values * 10 + digits, values)
        return self._lines_at(starts[numbers.take(numbers.searchsorted(values), mode="clip") == values])

    def _at(self, positions: Array) -> Array:
        return self._bytes.take(positions, mode="clip")

    def _words(self, positions: Array) -> Array:
        """The eight bytes from each position, as a number."""
        text = self._text.ljust(8)
        words: Array = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
        return words[np.minimum(np.maximum(positions, 0), len(words) - 1)]

    def _lines_at(self, positions: Array) -> list[int]:
        return sorted(set((np.searchsorted(self._starts, positions, side="right") - 1).tolist()))


def _positions(marks: Array) -> Array:
    """As `np.flatnonzero`, but twice as fast where few are set, by looking at eight at a time first."""
    whole = len(marks) // 8 * 8
    groups = marks[:whole].view(np.uint64)
    marked = np.flatnonzero(groups != 0)
    within = np.flatnonzero(groups.take(marked).view(bool))
    return np.concatenate([marked.take(within >> 3) << 3 | within & 7, whole + np.flatnonzero(marks[whole:])])


@cache
def _keys_by_shift(pids: tuple[str, ...]) -> dict[np.uint64, Array]:
    """Each key's last eight bytes as a number, in a column with those of its length."""
    found = defaultdict(list)
    for key in (f'{pid}":'.encode()[-8:] for pid in pids):
        found[np.uint64(64 - 8 * len(key))].append([int.from_bytes(key, "little")])
    return {shift: np.array(keys, np.uint64) for shift, keys in found.items()}


def blocks_of(path: Path) -> Iterator[Block]:
    """One pass over the dump, which another thread decompresses meanwhile."""
    for text in read_ahead(_texts(path)):
        with explained(f"cannot read {path}", ValueError):
            block = Block(text)
        yield block


def _texts(path: Path) -> Iterator[bytes]:
    opening = last = b""
    with open_dump(path) as stream:
        for text in line_blocks(stream, path, _BLOCK_SIZE, _LONGEST_LINE):
            if not opening and _API_REPLY.match(text):
                yield _reply_as_lines(text + stream.read(_LONGEST_LINE), path)
                return
            opening = opening or text.removeprefix(codecs.BOM_UTF8).lstrip()[:1]
            last = last if text.isspace() else text
            yield text
    if not _is_whole(opening, last.rstrip().rpartition(b"\n")[2]):
        raise CatalinkError(f"cannot read {path}: the file is cut off")


def _is_whole(opening: bytes, last_line: bytes) -> bool:
    """A cut may fall just after a bracket within an entity, so the last line must parse too."""
    try:
        orjson.loads(last_line.strip(_WRAPPING) or b"{}")
    except orjson.JSONDecodeError:
        return False
    return last_line.endswith(b"]" if opening == b"[" else b"}")


def _reply_as_lines(text: bytes, path: Path) -> bytes:
    """A saved reply of the API or of Special:EntityData is one document, not a line for each entity."""
    with explained(f"cannot read {path} as one reply of at most {_LONGEST_LINE >> 20} MB", ValueError, AttributeError):
        return b"\n".join(map(orjson.dumps, orjson.loads(text)["entities"].values())) + b"\n"
