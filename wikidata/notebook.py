"""What has been read from Wikidata so far, on disk: it outgrows memory, and must outlive an interruption."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from runtime.errors import explained
from wikidata.digests import Digest

Value = TypeVar("Value")


class Section(Generic[Value]):
    """Values by key. Each call of `put` is saved whole."""

    def __init__(self, connection: sqlite3.Connection, table: str, value_type: type[Value]) -> None:
        self._connection, self._table = connection, table
        self._decode = msgspec.msgpack.Decoder(value_type).decode
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT PRIMARY KEY, noted REAL, value BLOB)")

    def put(self, entries: Iterable[tuple[str, Value]]) -> None:
        now = time.time()
        rows = [(key, now, msgspec.msgpack.encode(value)) for key, value in entries]
        with self._connection:
            self._connection.executemany(f"REPLACE INTO {self._table} VALUES (?, ?, ?)", rows)

    def get(self, keys: Iterable[str]) -> dict[str, Value]:
        """Those that are there."""
        return {key: self._decode(value) for key, value in self._select("value", keys)}

    def noted_at(self, keys: Iterable[str]) -> dict[str, float]:
        """The Unix time at which each was last put."""
        return dict(self._select("noted", keys))

    def forget(self, older_than: float = float("-inf")) -> None:
        """Drop the values noted more than that many seconds ago, or all of them."""
        with self._connection:
            self._connection.execute(f"DELETE FROM {self._table} WHERE noted <= ?", [time.time() - older_than])

    def _select(self, column: str, keys: Iterable[str]) -> sqlite3.Cursor:
        query = f"SELECT key, {column} FROM {self._table} WHERE key IN (SELECT value FROM json_each(?))"
        return self._connection.execute(query, [msgspec.json.encode(list(keys)).decode()])


class Notebook:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.digests = Section(connection, "digests", Digest)
        self.revisions = Section(connection, "revisions", int)
        self.labels = Section(connection, "labels", list[str])
        self.children = Section(connection, "children", list[str])
        self.parents = Section(connection, "parents", list[str])
        self.answers = Section(connection, "answers", list[tuple[str, ...]])
        self.timeouts = Section(connection, "timeouts", bool)


@contextmanager
def open_notebook(path: Path) -> Iterator[Notebook]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        explained(f"cannot use {path} (a cache, which may be deleted)", sqlite3.Error),
        closing(sqlite3.connect(path)) as connection,
    ):
        # A power cut may then lose the last batches, but cannot corrupt the file.
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=NORMAL")
        yield Notebook(connection)


def in_batches(keys: Sequence[str], size: int) -> list[Sequence[str]]:
    return [keys[start : start + size] for start in range(0, len(keys), size)]
