"""What differs between the engines: where a part's table lives, how rows go in, how it becomes current."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

import pyarrow as pa
from sqlalchemy import Connection, Engine

from store.models import Import
from store.parts import Part


class Backend(Protocol):
    engine: Engine

    def lock(self, name: str, wait: float) -> AbstractContextManager[None]:
        """Held against every other process on this store, and freed by a kill. Raises `TimeoutError`."""

    def stage(self, part: Part, token: str) -> AbstractContextManager[Callable[[pa.Table], None]]:
        """Build the part's table aside. Yields a function that appends rows in SQL layout."""

    def publish(self, imports: Sequence[Import]) -> None:
        """Make the staged tables current, all in one step."""

    def current(self) -> list[Import]:
        """The current import of every part."""

    def sweep(self, part: Part) -> None:
        """Remove the part's replaced and abandoned tables. The caller holds the part's lock."""

    def connect(self, part: Part, token: str) -> AbstractContextManager[Connection]:
        """A connection on which the part's table can be read."""
