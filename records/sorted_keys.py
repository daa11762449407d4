"""Sorted integer arrays as sets and as tables to look up."""

import numpy as np

from records.lists import Array


def find(keys: Array, wanted: Array) -> Array:
    """The position of each wanted value among the sorted keys, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    positions = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[positions] == wanted, positions, -1)


def pick(values: Array, positions: Array, missing: float = 0) -> Array:
    """The values at the positions that `find` gave."""
    picked = np.full(len(positions), missing, values.dtype)
    picked[positions >= 0] = values[positions[positions >= 0]]
    return picked


def runs(*columns: Array) -> tuple[Array, Array]:
    """Where each run of equal rows starts, and its length."""
    is_first = np.zeros(len(columns[0]), bool)
    is_first[:1] = True
    for column in columns:
        is_first[1:] |= column[1:] != column[:-1]
    starts = np.flatnonzero(is_first)
    return starts, np.diff(starts, append=len(is_first))


def counted(values: Array) -> tuple[Array, Array]:
    """The distinct values in order, and how often each occurs."""
    ordered = np.sort(values)
    starts, sizes = runs(ordered)
    return ordered[starts], sizes
