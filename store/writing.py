"""Replacing parts: each is built aside, and all become current in one step."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.hashing import hash_texts, text_bytes
from records.schema import TEXTS, complete
from runtime.errors import CatalinkError
from runtime.parallel import write_behind
from store import derived
from store.database import Store
from store.models import Import
from store.parts import Part
from store.reading import COPY
from store.row_models import LONGEST_KEY
from store.sql_layout import to_sql, without_separators


class Replacement:
    """The parts being staged. `imports` describes them, and is current once `replacing` has ended."""

    def __init__(self, store: Store, held: ExitStack) -> None:
        self.imports: list[Import] = []
        self._store, self._held = store, held
        self._claimed: set[Part] = set()

    def claim(self, part: Part) -> None:
        """Lock the part. `write` does so itself; claim it earlier to fail before long work."""
        if part not in self._claimed:
            self._held.enter_context(self._store.lock(part.table_name, f"writing {part.catalog} {part.name}"))
            self._claimed.add(part)
            self._sweep(part)
            self._held.callback(self._sweep_if_possible, part)

    def write(
        self,
        part: Part,
        batches: Iterable[pa.Table],
        *,
        source: str,
        source_date: datetime | None = None,
        skipped: Mapping[str, int] | None = None,
        details: Mapping[str, Any] | None = None,
    ) -> Import:
        """Stage a part from batches that all have the same columns: the row model's keys, and any others.

        `skipped` counts the bad rows by reason. It is read after the last batch, so a reader can fill it.
        """
        self.claim(part)
        new = Import(token=secrets.token_hex(8), catalog=part.catalog, part=part.name, source=source)
        checker = _Checker(part)
        with self._store.explaining(), ExitStack() as files:
            stage = files.enter_context(self._store.backend.stage(part, new.token))
            # The engine's insert is the slowest stage, so it does nothing else and never waits for a parser.
            append = files.enter_context(write_behind(stage))
            copy = None
            for batch in map(checker.check, batches):
                path = derived.folder_for(self._store, [new]) / COPY
                copy = copy or files.enter_context(derived.batch_writer(path, batch.schema))
                if len(batch):
                    copy(batch)
                    append(to_sql(batch))
        new.row_model, new.columns = part.model.__tablename__, checker.columns
        new.rows, new.filled = checker.rows, dict(checker.filled)
        new.skipped = dict(Counter(skipped or {}) + checker.skipped)
        new.source_date, new.details = source_date, dict(details or {})
        self.imports.append(new)
        return new

    def _sweep(self, part: Part) -> None:
        with self._store.explaining():
            self._store.backend.sweep(part)
            derived.sweep(self._store, part.table_name)

    def _sweep_if_possible(self, part: Part) -> None:
        # The next import sweeps again, and an error here would hide the one that ended this import.
        with suppress(CatalinkError):
            self._sweep(part)


@contextmanager
def replacing(store: Store) -> Iterator[Replacement]:
    """The parts written in the block replace the stored ones when it ends. If it fails, none does."""
    with ExitStack() as held:
        replacement = Replacement(store, held)
        yield replacement
        if replacement.imports:
            with store.explaining():
                store.backend.publish(replacement.imports)


class _Checker:
    """Drops the rows that a part cannot hold, and counts what passes."""

    def __init__(self, part: Part) -> None:
        self._schema, self._unique = part.model.arrow_schema(), part.model.unique
        self._keys = [column.name for column in part.model.__table__.c if column.index]
        self._seen: list[lists.Array] = []
        self.columns: list[str] = self._schema.names
        self.rows = 0
        self.filled: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()

    def check(self, batch: pa.Table) -> pa.Table:
        schema = pa.schema([field for field in self._schema if field.name in batch.column_names])
        batch = without_separators(complete(batch, schema))
        for key in self._keys:
            sizes = lists.to_numpy(pc.binary_length(batch[key]).fill_null(0))
            batch = self._keep(batch, (sizes > 0) & (sizes <= LONGEST_KEY), "missing or overlong identifier")
        if self._unique and len(batch):
            batch = self._keep(batch, self._are_new(_hashes(batch[self._unique])), "repeated identifier")
        self.columns, self.rows = schema.names, self.rows + len(batch)
        for name, column in zip(schema.names, batch.columns, strict=True):
            empty = np.sum(lists.lengths(column) == 0) if column.type == TEXTS else column.null_count
            self.filled[name] += len(batch) - int(empty)
        return batch

    def _keep(self, batch: pa.Table, good: lists.Array, reason: str) -> pa.Table:
        if good.all():
            return batch
        self.skipped[reason] += int(np.sum(~good))
        return batch.filter(good)

    def _are_new(self, hashes: lists.Array) -> lists.Array:
        """Seen hashes lie in sorted runs that halve in size, so a batch costs a few merges."""
        ordered = np.sort(hashes)
        repeats = [ordered[1:][ordered[1:] == ordered[:-1]]]
        earlier = [ordered[run[run.searchsorted(ordered).clip(max=len(run) - 1)] == ordered] for run in self._seen]
        new = np.ones(len(hashes), bool)
        if any(map(len, repeats + earlier)):
            new[:] = False
            new[np.unique(hashes, return_index=True)[1]] = True
            new &= ~np.isin(hashes, np.concatenate([ordered[:0], *earlier]))
        while self._seen and len(self._seen[-1]) <= len(ordered):
            ordered = np.sort(np.concatenate([self._seen.pop(), ordered]), kind="stable")
        self._seen.append(ordered)
        return new


def _hashes(identifiers: pa.ChunkedArray) -> lists.Array:
    """Hashes that keep the order of the last eight bytes.

    A dump comes sorted by identifier, and its hashes then sort and search several times as fast.
    """
    raw = lists.whole(identifiers).view(pa.binary())
    tails = pc.ascii_lpad(pc.binary_slice(raw, -8).view(pa.string()), 8, "\0")
    return hash_texts(pc.binary_slice(raw, 0, -8)) + text_bytes(tails)[0].view(">u8")
