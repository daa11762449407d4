"""Blocking keys for positions: cells in space, so that neither the date line nor a pole is an edge."""

import numpy as np
import pyarrow as pa

from records import lists
from records.hashing import mix
from records.lists import Array
from records.numbers import EARTH_RADIUS

# Each family's cells, in metres. The small ones serve a city's centre, where the large ones hold too many records.
CELL_SIZES = {"near": 400, "around": 6000}
POSITION = ["latitude", "longitude"]

# Two points less than a quarter of a cell apart share a cell in at least one of four shifted grids.
_GRIDS = 4


def cell_keys(records: pa.Table, family: str) -> pa.Array:
    """A list of keys for each record or profile; empty where it has no position."""
    north, east = (lists.to_numpy(records[name]) for name in POSITION)
    known = ~np.isnan(north + east)
    keys = cells_of(in_space(north[known], east[known]), CELL_SIZES[family])
    return lists.from_sizes(pa.array(keys.ravel()), known * _GRIDS)


def in_space(latitudes: Array, longitudes: Array) -> Array:
    """A row for each position: its x, y and z in metres from the Earth's centre."""
    north, east = np.radians(latitudes), np.radians(longitudes)
    return EARTH_RADIUS * np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def cells_of(points: Array, size: float) -> Array:
    """A row for each point: the hash of its cell in each grid."""
    keys = []
    for grid in range(_GRIDS):
        x, y, z = np.floor(points / size + grid / _GRIDS).astype(np.int64).view(np.uint64).T
        keys.append(mix(mix(mix(mix(x) + y) + z) + np.uint64(grid)))
    return np.column_stack(keys)
