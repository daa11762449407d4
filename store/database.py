"""Opening the store, and what it holds right now."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from runtime.errors import CatalinkError, explained
from runtime.settings import General, workspace
from store.backend import Backend
from store.mariadb import MariaDbBackend
from store.migrate import is_up_to_date, upgrade
from store.models import Fact, Import
from store.parts import Part
from store.sqlite import SqliteBackend

# The fact that marks a store of made-up data, from which nothing may be uploaded or exported.
DEMO = "demo"

_MIGRATION_WAIT_SECONDS = 600


class Store:
    """A database, and the workspace folder for what is derived from it."""

    def __init__(self, home: Path, url: str | None = None) -> None:
        self.home = home.absolute()
        address = _address(url) if url else URL.create("sqlite", database=str(self.home / "catalink.sqlite"))
        # The query may hold a password too.
        self.name = address.set(query={}).render_as_string(hide_password=True)
        with self.explaining():
            self.home.mkdir(parents=True, exist_ok=True)
            with explained("CATALINK_DB cannot be used", ArgumentError, ImportError, ValueError, TypeError):
                self.backend = _backend(address, self.home)
                self.backend.engine.connect().close()
            if not is_up_to_date(self.backend.engine):
                with self.backend.lock("migration", _MIGRATION_WAIT_SECONDS):
                    upgrade(self.backend.engine)

    def explaining(self) -> AbstractContextManager[None]:
        """Report a failure of the database or the disk as one line that names the store."""
        return explained(f"cannot use the store {self.name}", DBAPIError, OSError)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """One transaction, committed when the block succeeds."""
        with (
            self.explaining(),
            Session(self.backend.engine.execution_options(may_write=True), expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    @contextmanager
    def lock(self, name: str, activity: str) -> Iterator[None]:
        """Keep other processes from doing the same at once. `activity` ends "another command is ..."."""
        with ExitStack() as held:
            with self.explaining():
                try:
                    held.enter_context(self.backend.lock(name, wait=0))
                except TimeoutError:
                    raise CatalinkError(f"another command is {activity}; try again when it has ended") from None
            yield

    def imports(self, catalog: str | None = None) -> list[Import]:
        with self.explaining():
            found = [each for each in self.backend.current() if catalog in (None, each.catalog)]
        return sorted(found, key=lambda each: (each.catalog, each.part))

    def current(self, part: Part) -> Import | None:
        return next((each for each in self.imports(part.catalog) if each.part == part.name), None)

    def fact(self, name: str) -> Any:
        with self.session() as session:
            found = session.get(Fact, name)
            return found.value if found else None

    def set_fact(self, name: str, value: Any) -> None:
        with self.session() as session:
            session.query(Fact).filter_by(name=name).delete()
            session.add(Fact(name=name, value=value))


def open_store() -> Store:
    """The store that the settings name."""
    url = General.load().db
    return Store(workspace(), url.get_secret_value() if url else None)


def _address(url: str) -> URL:
    try:
        return make_url(url)
    except (ArgumentError, ValueError):
        raise CatalinkError("CATALINK_DB is not a URL like mysql+pymysql://user:password@host/database") from None


def _backend(address: URL, home: Path) -> Backend:
    engine = address.get_backend_name()
    if engine not in ("sqlite", "mysql", "mariadb"):
        raise CatalinkError(f"CATALINK_DB names the engine {engine}; catalink runs on SQLite and MariaDB")
    if not address.database or address.database == ":memory:":
        raise CatalinkError("CATALINK_DB names no database: it must end in a database's name or a file's path")
    if engine == "sqlite":
        return SqliteBackend(address, Path(address.database).absolute())
    return MariaDbBackend(address, home / "scratch")
