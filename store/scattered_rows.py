"""Reading a few rows of a columnar copy by their numbers, without a scan."""

import numpy as np
import pyarrow as pa

from records import lists
from records.lists import Array
from store.derived import Columns


class ScatteredRows:
    """The file is mapped, so a row costs only its own pages. It stays readable if an import replaces it."""

    def __init__(self, columns: Columns) -> None:
        self._batches = list(pa.ipc.open_file(pa.memory_map(str(columns.path))).read_all().to_batches())
        self._schema = columns.schema
        self._starts = lists.offsets_of(np.array([len(batch) for batch in self._batches], np.int64))

    def take(self, rows: Array) -> pa.Table:
        numbers = self._starts.searchsorted(rows, side="right") - 1
        places = zip(numbers.tolist(), (rows - self._starts[numbers]).tolist(), strict=True)
        pieces = [self._batches[number].slice(row, 1) for number, row in places]
        return pa.Table.from_batches([pa.concat_batches(pieces)]) if pieces else self._schema.empty_table()
