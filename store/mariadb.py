"""MariaDB: a part is loaded into a staging table, and one RENAME makes it current.

A table's comment holds its import's token, so the rename alone decides which import is current.
"""

import hashlib
import inspect
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pymysql
from sqlalchemy import URL, Connection, create_engine, delete, func, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from runtime.errors import CatalinkError
from runtime.files import emptied
from store.models import Import
from store.parts import Part
from store.sql_layout import indexes_for, table_for

_CSV_OPTIONS = pyarrow.csv.WriteOptions(include_header=False, null_string="NULL")
# The server's default of 8 hours would end a connection that holds a lock through a long dump.
_IDLE_SECONDS = 30 * 24 * 3600
# SQLAlchemy translates these for the driver.
_SSL_OPTIONS = {"ssl_capath", "ssl_cipher", "ssl_check_hostname"}


class MariaDbBackend:
    def __init__(self, url: URL, scratch: Path) -> None:
        self._scratch = scratch
        url = url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"})
        if unknown := url.query.keys() - inspect.signature(pymysql.Connection).parameters.keys() - _SSL_OPTIONS:
            raise CatalinkError(f"CATALINK_DB has an option that PyMySQL does not know: {min(unknown)}")
        arguments = {"local_infile": True, "init_command": f"SET wait_timeout = {_IDLE_SECONDS}"}
        # PyMySQL reads the system's certificates for each new connection. No thread waits for another's.
        self.engine = create_engine(url, pool_size=2, max_overflow=-1, pool_pre_ping=True, connect_args=arguments)
        weakref.finalize(self, self.engine.dispose)
        self._quote = self.engine.dialect.identifier_preparer.quote_identifier

    @contextmanager
    def lock(self, name: str, wait: float) -> Iterator[None]:
        # Lock names are shared by the whole server, and are short.
        key = hashlib.sha256(f"{self.engine.url.database} {name}".encode()).hexdigest()
        with self.engine.connect() as connection:
            if not connection.scalar(select(func.get_lock(key, wait))):
                raise TimeoutError(name)
            try:
                yield
            finally:
                if not connection.invalidated:
                    with suppress(DBAPIError):  # A lost connection has freed it.
                        connection.scalar(select(func.release_lock(key)))

    @contextmanager
    def stage(self, part: Part, token: str) -> Iterator[Callable[[pa.Table], None]]:
        table = table_for(part.model, _staged(part.table_name), comment=token)
        folder = self._scratch / f"{part.table_name}.load"
        with self.engine.connect() as connection, emptied(folder):
            folder.mkdir(parents=True)
            table.create(connection)
            yield lambda rows: self._load(connection, table.name, rows, folder / "rows.csv")
            for index in indexes_for(part.model, table):
                index.create(connection)

    def _load(self, connection: Connection, table: str, rows: pa.Table, path: Path) -> None:
        pyarrow.csv.write_csv(rows, path, _CSV_OPTIONS)
        columns = ", ".join(map(self._quote, rows.column_names))
        statement = text(
            f"LOAD DATA LOCAL INFILE :path INTO TABLE {self._quote(table)} CHARACTER SET utf8mb4 "
            f"FIELDS TERMINATED BY ',' ENCLOSED BY '\"' ESCAPED BY '' ({columns})"
        )
        loaded = connection.execute(statement, {"path": str(path)}).rowcount
        # With LOCAL, the server turns a row that it cannot take whole into a warning.
        warning = connection.execute(text("SHOW WARNINGS LIMIT 1")).first()
        if warning or loaded != len(rows):
            raise OSError(f"MariaDB took {loaded} of {len(rows)} rows: {warning[2] if warning else 'no reason given'}")
        connection.commit()

    def publish(self, imports: Sequence[Import]) -> None:
        with Session(self.engine, expire_on_commit=False) as session:
            session.add_all(imports)
            session.commit()
            existing, moves = _comments(session.connection()), []
            for name in (f"{new.catalog}_{new.part}" for new in imports):
                moves += [(name, _replaced(name))] if name in existing else []
                moves.append((_staged(name), name))
            renames = ", ".join(f"{self._quote(old)} TO {self._quote(new)}" for old, new in moves)
            session.execute(text(f"RENAME TABLE {renames}"))

    def current(self) -> list[Import]:
        while True:
            with Session(self.engine) as session:
                tokens = _comments(session.connection())
                imports = list(session.scalars(select(Import)))
                # A rename between the two queries would make its part look as if it were never imported.
                if tokens == _comments(session.connection()):
                    return [each for each in imports if tokens.get(f"{each.catalog}_{each.part}") == each.token]

    def sweep(self, part: Part) -> None:
        with self.engine.begin() as connection:
            for name in (_staged(part.table_name), _replaced(part.table_name)):
                table_for(part.model, name).drop(connection, checkfirst=True)
            outdated = Import.token != _comments(connection).get(part.table_name, "")
            connection.execute(delete(Import).filter_by(catalog=part.catalog, part=part.name).where(outdated))

    @contextmanager
    def connect(self, part: Part, token: str) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            # Having read the table, this transaction holds off a rename until it ends.
            connection.execute(text(f"SELECT 1 FROM {self._quote(part.table_name)} LIMIT 1"))
            if _comments(connection).get(part.table_name) != token:
                raise OSError(f"{part.table_name} was imported again meanwhile; run the command again")
            yield connection


def _staged(table: str) -> str:
    return f"new__{table}"


def _replaced(table: str) -> str:
    return f"old__{table}"


def _comments(connection: Connection) -> dict[str, str]:
    query = "SELECT table_name, table_comment FROM information_schema.tables WHERE table_schema = DATABASE()"
    return {row[0]: row[1] for row in connection.execute(text(query))}
