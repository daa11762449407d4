"""Finding, pairing and cutting out stretches of bytes, for a whole block of pages at once."""

import numpy as np
import pyarrow as pa

from records import lists
from records.hashing import text_bytes
from records.lists import Array

Spans = tuple[Array, Array]  # starts, and exclusive ends

_PADDING = 16


class Block:
    """Pages in a row. Each ends in a line break, so that no mark is made of the ends of two."""

    def __init__(self, data: Array, bounds: Array) -> None:
        self.size, self.bounds = len(data), bounds
        self.data = np.concatenate([data, np.zeros(_PADDING, np.uint8)])

    @classmethod
    def of(cls, texts: pa.Array) -> "Block":
        return cls(*text_bytes(texts))

    def where(self, mark: bytes) -> Array:
        found = np.flatnonzero(self.data == mark[0])
        for offset in range(1, len(mark)):
            found = found[self.data[found + offset] == mark[offset]]
        return found

    def reads(self, positions: Array, word: bytes) -> Array:
        """Whether the word, of at most eight letters or signs, stands at each position in either case."""
        eights: Array = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=(1,))
        lower = int.from_bytes(bytes(0x20 * chr(byte).isalpha() for byte in word), "little")
        found = (eights[positions] | np.uint64(lower)) & np.uint64((1 << 8 * len(word)) - 1)
        return found == np.uint64(int.from_bytes(word, "little"))

    def pages_at(self, positions: Array) -> Array:
        return self.bounds.searchsorted(positions, "right") - 1

    def page_ends(self, positions: Array) -> Array:
        return self.bounds[self.pages_at(positions) + 1] - 1

    def following(self, marks: Array, positions: Array) -> Array:
        """The first mark at or after each position, or the block's end."""
        return np.append(marks, self.size)[marks.searchsorted(positions)]

    def pairs(self, opening: bytes, closing: bytes) -> Spans:
        """Brackets matched as a stack would match them, at any depth, in the order of the opening ones."""
        marks = np.flatnonzero((self.data == opening[0]) | (self.data == closing[0]))
        opens = self.data[marks] == opening[0]
        levels = np.cumsum(np.where(opens, 1, -1)) + ~opens
        order = np.sort((levels - levels.min(initial=0)) << 32 | np.arange(len(marks))) & 0xFFFFFFFF
        left, right = order[:-1], order[1:]
        matched = opens[left] & ~opens[right] & (levels[left] == levels[right])
        partners = np.full(len(marks), -1)
        partners[left[matched]] = marks[right[matched]]
        starts, closers = marks[partners >= 0], partners[partners >= 0]
        within_page = closers < self.page_ends(starts)
        return starts[within_page], closers[within_page] + 1

    def texts(self, starts: Array, ends: Array) -> pa.Array:
        """The spans must lie between whole characters."""
        return _strings(self.data[lists.ranges(starts, ends - starts)], lists.offsets_of(ends - starts))

    def pages(self) -> pa.Array:
        return _strings(self.data, self.bounds)

    def without(self, cuts: Spans) -> "Block":
        """`cuts` come from `merged`."""
        edges = np.concatenate([[0], np.column_stack(cuts).ravel(), [self.size]])
        kept = _strings(self.data, edges).take(np.arange(0, len(edges), 2))
        return Block(text_bytes(kept)[0], shifted(cuts, self.bounds))


def merged(*spans: Spans) -> Spans:
    """The union, in order."""
    starts, ends = (np.sort(np.concatenate(side)) for side in zip(*spans, strict=True))
    apart = starts[1:] > ends[:-1]
    return np.concatenate([starts[:1], starts[1:][apart]]), np.concatenate([ends[:-1][apart], ends[-1:]])


def covered(spans: Spans, positions: Array) -> Array:
    """`spans` come from `merged`."""
    return spans[0].searchsorted(positions, "right") > spans[1].searchsorted(positions, "right")


def shifted(cuts: Spans, positions: Array) -> Array:
    """Where the positions lie once the cuts are made."""
    begun = cuts[0].searchsorted(positions)
    overshoot = np.maximum(np.append(0, cuts[1])[begun] - positions, 0)
    return positions - lists.offsets_of(cuts[1] - cuts[0])[begun] + overshoot


def _strings(data: Array, offsets: Array) -> pa.Array:
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data))
