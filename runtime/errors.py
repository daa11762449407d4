"""Failures that the user can act on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class CatalinkError(Exception):
    """An expected failure. Commands print its message as one line, with no traceback."""


def cause_of(error: BaseException) -> str:
    """The first line of what a library says went wrong."""
    if driver_error := getattr(error, "orig", None):  # SQLAlchemy wraps it and adds the SQL.
        error = driver_error
        match error.args:
            case (int(), str(reason)):  # PyMySQL gives none for a connection that has broken.
                error = Exception(reason or "the connection to the server was lost")
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text.strip().partition("\n")[0][:300] or type(error).__name__


def expected_failure(error: BaseException) -> str | None:
    """The one line for a failure that is no bug of ours."""
    if isinstance(error, CatalinkError):
        return str(error)
    if isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and "can't start new thread" in str(error)):
        return "out of memory; free some, or give the command a smaller input"
    if isinstance(error, OSError):
        return (f"{error.filename}: " if error.filename else "") + cause_of(error)
    # SQLAlchemy is slow to load, and has raised nothing if it is not loaded.
    if (sql := sys.modules.get("sqlalchemy.exc")) and isinstance(error, sql.DBAPIError):
        return f"cannot use the store: {cause_of(error)}"
    return None


@contextmanager
def explained(context: str, *kinds: type[BaseException]) -> Iterator[None]:
    """Turn errors of the given kinds into a `CatalinkError` that reads "context: cause"."""
    try:
        yield
    except kinds as error:
        raise CatalinkError(f"{context}: {cause_of(error)}") from error
