"""Stable 64-bit hashes of whole columns. Arrow has no such kernel, and pandas' needs Python objects."""

import numpy as np
import pyarrow as pa

from records.lists import Array, whole

# A longer text is told apart by this many leading bytes and by its length.
_HASHED_BYTES = 1024
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def mix(numbers: Array) -> Array:
    """Scatter integers over all 64 bits (the SplitMix64 finaliser)."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(30)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(27)
    mixed *= np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def text_bytes(texts: pa.Array) -> tuple[Array, Array]:
    """A string column's bytes, and where each string starts in them (with the end of the last)."""
    texts = whole(texts)
    if not len(texts):
        return np.zeros(0, np.uint8), np.zeros(1, np.int64)
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets.astype(np.int64) - offsets[0]


def hash_texts(texts: pa.Array) -> Array:
    data, offsets = text_bytes(texts)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at: Array = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    starts, sizes = offsets[:-1], np.diff(offsets)
    hashes = mix(mix(sizes) ^ (word_at[starts] & _LOW_BYTES[np.minimum(sizes, 8)]))
    longer = np.flatnonzero(sizes > 8)
    for done in range(8, _HASHED_BYTES, 8):
        if not len(longer):
            break
        left = sizes[longer] - done
        hashes[longer] = mix(hashes[longer] ^ (word_at[starts[longer] + done] & _LOW_BYTES[np.minimum(left, 8)]))
        longer = longer[left > 8]
    return hashes
