"""SQLite: each import of a part is a file of its own, and the main file says which one is current.

ADBC and Python's sqlite3 are two copies of SQLite, which lose rows when they share an open file in one
process. ADBC therefore touches only a part that is being staged, and closes it before anything reads it.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from filelock import FileLock
from sqlalchemy import URL, Connection, NullPool, create_engine, delete, event, select
from sqlalchemy.orm import Session
from sqlalchemy.schema import CreateIndex, CreateTable

from runtime.errors import explained
from runtime.files import flush_to_disk
from runtime.parallel import worker_count
from store.models import Import
from store.parts import Part
from store.sql_layout import indexes_for, table_for

_BUSY_SECONDS = 60


class SqliteBackend:
    def __init__(self, url: URL, path: Path) -> None:
        self._folder = path.with_name(f"{path.name}-parts")
        self._folder.mkdir(parents=True, exist_ok=True)
        self.engine = create_engine(url, poolclass=NullPool, connect_args={"timeout": _BUSY_SECONDS})
        event.listen(self.engine, "connect", _leave_transactions_to_sqlalchemy)
        event.listen(self.engine, "begin", _begin)

    @contextmanager
    def lock(self, name: str, wait: float) -> Iterator[None]:
        with FileLock(self._folder / f".{name}.lock", timeout=wait):
            yield

    @contextmanager
    def stage(self, part: Part, token: str) -> Iterator[Callable[[pa.Table], None]]:
        from adbc_driver_sqlite import dbapi

        path, table = self._path(part, token), table_for(part.model, part.table_name)
        with (
            explained(f"cannot write {path}", dbapi.Error),
            dbapi.connect(str(path), autocommit=True) as connection,
            connection.cursor() as cursor,
        ):
            # An unfinished file is thrown away whole, so it needs no journal.
            for pragma in (
                "page_size=16384",
                "journal_mode=OFF",
                "synchronous=OFF",
                f"threads={worker_count()}",
            ):
                cursor.execute(f"PRAGMA {pragma}").fetchall()
            cursor.execute(str(CreateTable(table).compile(self.engine)))

            def append(rows: pa.Table) -> None:
                cursor.adbc_ingest(table.name, rows, mode="append")

            yield append
            for index in indexes_for(part.model, table):
                cursor.execute(str(CreateIndex(index).compile(self.engine)))
        flush_to_disk(path)

    def publish(self, imports: Sequence[Import]) -> None:
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            for new in imports:
                session.execute(delete(Import).filter_by(catalog=new.catalog, part=new.part))
            session.add_all(imports)

    def current(self) -> list[Import]:
        with Session(self.engine) as session:
            return list(session.scalars(select(Import)))

    def sweep(self, part: Part) -> None:
        kept = {self._path(part, current.token) for current in self.current()}
        for path in set(self._folder.glob(self._path(part, "*").name)) - kept:
            path.unlink()

    @contextmanager
    def connect(self, part: Part, token: str) -> Iterator[Connection]:
        path = self._path(part, token)
        if not path.exists():
            raise OSError(
                f"{path.name} is gone: if it was imported again meanwhile, run the command again; "
                "if it was deleted, import it again"
            )
        location = f"{path.as_uri()}?mode=ro"
        engine = create_engine("sqlite://", poolclass=NullPool, creator=lambda: sqlite3.connect(location, uri=True))
        with engine.connect() as connection:
            yield connection

    def _path(self, part: Part, token: str) -> Path:
        return self._folder / f"{part.table_name}.{token}.sqlite"


def _begin(connection: Connection) -> None:
    # SQLite waits for another writer only at the start: a transaction that had read first would fail at once.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("may_write") else "BEGIN")


def _leave_transactions_to_sqlalchemy(connection: sqlite3.Connection, _record: object) -> None:
    # Left to itself, sqlite3 runs schema changes outside the transaction, and a kill halves a migration.
    connection.isolation_level = None
