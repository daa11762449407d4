"""Columns of sets: each row is a sorted list of distinct hashes, so two columns intersect as sparse matrices."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from records import lists
from records.hashing import hash_texts
from records.lists import Array
from records.names import Tokens

_BITS = 62


def empty(rows: int) -> pa.Array:
    return lists.from_sizes(pa.array([], pa.int64()), np.zeros(rows, np.int64))


def of_numbers(numbers: Array, sizes: Array) -> pa.Array:
    matrix = _matrix(numbers.astype(np.int64), sizes)
    matrix.sum_duplicates()
    return lists.from_sizes(pa.array(matrix.indices, pa.int64()), np.diff(matrix.indptr))


def of_texts(column: pa.Array) -> pa.Array:
    texts = lists.whole(column).flatten()
    return of_numbers(_members(texts), lists.lengths(column)) if len(texts) else empty(len(column))


def of_tokens(tokens: Tokens, texts_per_row: Array) -> pa.Array:
    """For each row, the tokens of all its texts."""
    sizes = lists.reduce_rows(np.add, tokens.sizes, texts_per_row, 0)
    return of_numbers(_members(tokens.vocabulary)[tokens.codes], sizes)


def shared(left: pa.Array, right: pa.Array) -> Array:
    """How many members each row has on both sides, or NaN where either side has none."""
    left_sizes, right_sizes = lists.lengths(left), lists.lengths(right)
    known = (left_sizes > 0) & (right_sizes > 0)
    if not known.any():
        return np.full(len(left), np.nan, np.float32)
    matrices = []
    for column, sizes in ((left, left_sizes), (right, right_sizes)):
        matrices.append(_matrix(lists.to_numpy(lists.whole(column).flatten()), sizes))
        matrices[-1].has_canonical_format = True
    return np.where(known, np.diff(matrices[0].multiply(matrices[1]).indptr), np.nan).astype(np.float32)


def containment(left: pa.Array, right: pa.Array) -> Array:
    """The share of the smaller set that is in the larger."""
    return shared(left, right) / np.minimum(lists.lengths(left), lists.lengths(right)).clip(1)


def cosine(left: pa.Array, right: pa.Array) -> Array:
    return shared(left, right) / np.sqrt(lists.lengths(left) * lists.lengths(right).astype(np.float32)).clip(1)


def _members(texts: pa.Array) -> Array:
    return hash_texts(texts) >> np.uint64(64 - _BITS)


def _matrix(members: Array, sizes: Array) -> sparse.csr_array:
    contents = np.ones(len(members), bool), members, lists.offsets_of(sizes)
    return sparse.csr_array(contents, shape=(len(sizes), 1 << _BITS))
