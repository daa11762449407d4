"""Failures that the user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class CatalinkError(Exception):
    """An expected failure. Commands print its message as one line, with no traceback."""


def cause_of(error: BaseException) -> str:
    """The first line of what a library says went wrong."""
    error = getattr(error, "orig", None) or error  # SQLAlchemy wraps the driver's error and adds the SQL.
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text.strip().partition("\n")[0][:300] or type(error).__name__


@contextmanager
def explained(context: str, *kinds: type[BaseException]) -> Iterator[None]:
    """Turn errors of the given kinds into a `CatalinkError` that reads "context: cause"."""
    try:
        yield
    except kinds as error:
        raise CatalinkError(f"{context}: {cause_of(error)}") from error
