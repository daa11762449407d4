"""Why edits may not go out, although nothing has failed. Cheap to import."""

from runtime.errors import CatalinkError

# The exit code of a command that a safety check or an emergency stop has held back.
HELD_BACK = 3


class HeldBack(CatalinkError):
    """A safety check or an emergency stop. The links can go once its cause is gone."""


class Unsendable(CatalinkError):
    """The links are not meant for Wikidata. That fails a command that only sends, and not a whole run."""
