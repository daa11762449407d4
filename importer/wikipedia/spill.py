"""Rows that do not fit in memory, given back in ranges of their keys."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from records import lists

_BUCKET_BITS = 8
MOST_BYTES = 12 << 20  # that are held before they are written, or are read back at once


class Spill:
    """The column `key` holds 64-bit hashes. Memory holds `MOST_BYTES`, or 1/256 of the rows if that is more."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self._path, self.schema = path, schema
        self._held: list[pa.Table] = []
        self._held_bytes = 0
        self._runs: list[lists.Array] = []  # for each, where its buckets lie in the file

    def add(self, rows: pa.Table) -> None:
        self._held.append(rows)
        self._held_bytes += rows.nbytes
        if self._held_bytes > MOST_BYTES:
            self._write_run()

    def ranges(self) -> Iterator[pa.Table]:
        """Each table's keys are above those of the one before. Within a table they are in no order."""
        if not self._runs:
            yield self._held_rows()
            return
        if self._held:
            self._write_run()
        places = np.array(self._runs)
        groups = (places[:, :-1] - places[:, :1]).sum(axis=0) // MOST_BYTES
        edges = np.flatnonzero(np.diff(groups, prepend=-1, append=-1))
        with pa.OSFile(str(self._path)) as file:
            for first, last in pairwise(edges):
                pieces = (file.read_at(int(run[last] - run[first]), int(run[first])) for run in places)
                messages = (message for piece in pieces for message in pa.ipc.MessageReader.open_stream(piece))
                batches = [pa.ipc.read_record_batch(message, self.schema) for message in messages]
                yield pa.Table.from_batches(batches, self.schema).combine_chunks()

    def discard(self) -> None:
        self._held = []
        self._path.unlink(missing_ok=True)

    def _held_rows(self) -> pa.Table:
        return pa.concat_tables([self.schema.empty_table(), *self._held]).combine_chunks()

    def _write_run(self) -> None:
        rows = self._held_rows()
        self._held, self._held_bytes = [], 0
        buckets = (lists.to_numpy(rows["key"]) >> np.uint64(64 - _BUCKET_BITS)).astype(np.uint16)
        rows = rows.take(np.argsort(buckets, kind="stable"))
        sizes = np.bincount(buckets, minlength=1 << _BUCKET_BITS)
        with self._path.open("ab") as file:
            places = [file.tell()]
            for start, size in zip(lists.offsets_of(sizes).tolist(), sizes.tolist(), strict=False):
                for batch in rows.slice(start, size).to_batches() if size else ():
                    file.write(batch.serialize())
                places.append(file.tell())
        self._runs.append(np.array(places))
