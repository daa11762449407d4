"""What users have said about their own tables: one JSON file for each, under catalogs/ in the workspace."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from runtime.errors import explained
from runtime.files import written_whole
from runtime.settings import workspace

# A catalog's name becomes part of the names of SQL tables and of files.
NAME = re.compile(r"[a-z][a-z0-9_-]{0,23}")

_Qid = Annotated[str, msgspec.Meta(pattern=r"^Q[1-9][0-9]{0,9}\Z")]
_Pid = Annotated[str, msgspec.Meta(pattern=r"^P[1-9][0-9]{0,9}\Z")]


class Declaration(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    kind: Literal["person", "band", "work", "place", "other"]
    table: str  # the path that it was last imported from
    property: _Pid | None = None
    occupations: tuple[_Qid, ...] = ()
    classes: tuple[_Qid, ...] = ()
    url: str = ""  # of a record's page, with {} for its identifier
    item: _Qid | None = None  # that stands for the catalog itself
    columns: dict[str, tuple[str, ...]] = {}  # headers by field; none for a field that is to stay empty
    dates: Literal["day-first", "month-first"] | None = None
    sheet: str | None = None


def declarations() -> dict[str, Declaration]:
    return {path.stem: _read(path) for path in sorted(_folder().glob("[a-z]*.json"))}


def save_declaration(name: str, declaration: Declaration) -> None:
    with written_whole(_folder() / f"{name}.json") as partial:
        partial.write_bytes(msgspec.json.format(msgspec.json.encode(declaration)) + b"\n")


def _folder() -> Path:
    return workspace() / "catalogs"


def _read(path: Path) -> Declaration:
    with explained(f"cannot read the declaration {path}", OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=Declaration)
