"""Whole-column operations on Arrow list columns. `owners` gives the row that each value belongs to."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

Array: TypeAlias = npt.NDArray[Any]
Kernel: TypeAlias = Callable[[pa.Array], pa.Array]


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_numpy(column: pa.Array | pa.ChunkedArray) -> Array:
    return whole(column).to_numpy(zero_copy_only=False)


def lengths(column: pa.Array) -> Array:
    return to_numpy(pc.list_value_length(column).fill_null(0))


def offsets_of(sizes: Array) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def owners_of(sizes: Array) -> Array:
    return np.repeat(np.arange(len(sizes)), sizes)


def ranks_of(sizes: Array) -> Array:
    """Each value's position within its row."""
    return ranges(np.zeros(len(sizes), np.int64), sizes)


def ranges(starts: Array, sizes: Array) -> Array:
    """All the ranges `start .. start + size`, one after another."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


def flatten(column: pa.Array) -> tuple[pa.Array, Array]:
    """All values, and their owners."""
    return whole(column).flatten(), owners_of(lengths(column))


def from_sizes(values: pa.Array | Array, sizes: Array) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array(offsets_of(sizes), pa.int32()), whole(values))


def group(values: pa.Array | Array, owners: Array, rows: int) -> pa.Array:
    """The reverse of `flatten`. Values keep their order within a row."""
    if np.any(owners[1:] < owners[:-1]):
        values = values.take(np.argsort(owners, kind="stable"))
    return from_sizes(values, np.bincount(owners, minlength=rows))


def singletons(column: pa.Array) -> pa.Array:
    """Each value as a list of one, and each null as an empty list."""
    return from_sizes(column.drop_null(), to_numpy(column.is_valid()))


def without_nulls(column: pa.Array) -> pa.Array:
    return from_sizes(whole(column).flatten(), lengths(column)) if column.null_count else column


def replace_values(column: pa.Array, values: pa.Array) -> pa.Array:
    """The same rows with one new value for each old one. A null drops its value."""
    if not values.null_count:
        return from_sizes(values, lengths(column))
    owners = owners_of(lengths(column))[to_numpy(values.is_valid())]
    return group(whole(values).drop_null(), owners, len(column))


def map_values(function: Kernel, column: pa.Array) -> pa.Array:
    return replace_values(column, function(whole(column).flatten()))


def keep(column: pa.Array, wanted: pa.Array | Array) -> pa.Array:
    """The same rows with only the values for which the flat mask is true."""
    values, owners = flatten(column)
    mask = wanted if isinstance(wanted, np.ndarray) else to_numpy(wanted.fill_null(False))
    return group(values.filter(mask), owners[mask], len(column))


def concatenate(*columns: pa.Array) -> pa.Array:
    """Row by row, the values of each column in turn."""
    values, owners = zip(*(flatten(column) for column in columns), strict=True)
    return group(pa.concat_arrays(values), np.concatenate(owners), len(columns[0]))


def distinct(column: pa.Array) -> pa.Array:
    """Each row without its repeats, in the order of first appearance."""
    if not np.any(lengths(column) > 1):
        return whole(column)
    return keep(column, first_appearances(*flatten(column)))


def first_appearances(values: pa.Array, owners: Array) -> Array:
    """Which values are the first of their kind in their row."""
    codes = to_numpy(pc.dictionary_encode(values).indices)
    first = np.zeros(len(values), bool)
    first[np.unique(owners << 32 | codes, return_index=True)[1]] = True
    return first


def firsts(column: pa.Array) -> pa.Array:
    """Each row's first value, or null."""
    sizes = lengths(column)
    return whole(column).flatten().take(pa.array(offsets_of(sizes)[:-1], mask=sizes == 0))


def tagged(column: pa.Array, tag: str) -> pa.Array:
    """The values of the entries "tag:value"."""
    found = keep(column, pc.starts_with(whole(column).flatten(), f"{tag}:"))
    return replace_values(found, pc.utf8_slice_codeunits(found.flatten(), len(tag) + 1))


def with_tag(column: pa.Array, tag: str) -> pa.Array:
    return replace_values(column, pc.binary_join_element_wise(tag, whole(column).flatten(), ":"))


def on_distinct(function: Kernel, values: pa.Array) -> pa.Array:
    """`function(values)`, computed once for each distinct value."""
    encoded = pc.dictionary_encode(whole(values))
    return function(encoded.dictionary).take(encoded.indices)


def apply_where(function: Kernel, texts: pa.Array, mask: pa.Array) -> pa.Array:
    """Spend a slow kernel only on the texts that it can change."""
    return pc.replace_with_mask(texts, mask, function(texts.filter(mask))) if pc.any(mask).as_py() else texts


def map_where(function: Callable[[str], str], texts: pa.Array, mask: pa.Array) -> pa.Array:
    """Apply a Python function to the few texts that no column kernel can handle."""
    return apply_where(lambda few: pa.array(map(function, few.to_pylist()), pa.string()), texts, mask)


def expand(column: pa.Array, values: pa.Array) -> pa.Array:
    """The same rows with a list of new values for each old one."""
    sizes = np.bincount(owners_of(lengths(column)), lengths(values), len(column))
    return from_sizes(whole(values).flatten(), sizes.astype(np.int64))


def reduce_rows(operation: np.ufunc, values: Array, sizes: Array, empty: float) -> Array:
    """One result for each row of `sizes` consecutive values."""
    results = np.full(len(sizes), empty, values.dtype)
    if len(values):
        results[sizes > 0] = operation.reduceat(values, offsets_of(sizes)[:-1][sizes > 0])
    return results


def cross(left_sizes: Array, right_sizes: Array) -> tuple[Array, Array, Array]:
    """Row by row, every left value with every right one: their flat positions, and the count in each row."""
    partners = np.repeat(right_sizes, left_sizes)
    right_starts = np.repeat(offsets_of(right_sizes)[:-1], left_sizes)
    return owners_of(partners), ranges(right_starts, partners), left_sizes.astype(np.int64) * right_sizes


def best_of_rows(values: Array, sizes: Array) -> Array:
    """The flat position of each row's largest value, the first in a tie. No row may be empty."""
    at_top = np.flatnonzero(values == np.repeat(reduce_rows(np.maximum, values, sizes, 0), sizes))
    return at_top[at_top.searchsorted(offsets_of(sizes)[:-1])]
