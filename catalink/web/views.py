"""What a card shows, for links and for rows of tables alike, and what its page sends back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar
from urllib.parse import quote

import msgspec
from flask import request
from werkzeug.exceptions import BadRequest, UnsupportedMediaType

from linker.explanation.fields import TITLES, readable_values
from records import schema
from records.catalogs import Collection

Posted = TypeVar("Posted")

_MOST_VALUES, _LONGEST_VALUE = 5, 300
_FEWER_VALUES = {"descriptions": 2, "urls": 3, "identifiers": 3}  # They are long, or say the same in each language.
_MOST_REASONS, _LEAST_POINTS = 5, 0.1


@dataclass(frozen=True)
class Cell:
    values: list[str]
    more: int = 0
    mark: str = ""


@dataclass(frozen=True)
class Side:
    """One column of a card."""

    source: str
    id: str
    url: str | None
    cells: dict[str, Cell]  # by title
    score: float | None = None
    reasons: list[tuple[float, str, str]] = field(default_factory=list)  # points, feature and value


class Decision(msgspec.Struct, forbid_unknown_fields=True):
    left: str
    right: str
    verdict: Literal["right", "wrong", "unsure", "undone"]


def posted(kind: type[Posted], name: str) -> Posted:
    if not request.is_json:
        raise UnsupportedMediaType(f"the {name} must be sent as application/json")
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise BadRequest(f"cannot read the {name}: {error}") from None


def cell(values: list[str], mark: str = "", most: int = _MOST_VALUES) -> Cell:
    shown = [text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…" for text in values[:most]]
    return Cell(shown, len(values) - len(shown), mark if values else "")


def record_cells(record: Mapping[str, Any], marks: Mapping[str, str]) -> dict[str, Cell]:
    """Of the free fields, only the catalog's word for the record means anything to a reader."""
    types = [each.partition(":")[2] for each in record.get("extras", ()) if each.startswith(f"{schema.TYPE}:")]
    record = {**record, "kind": types or record.get("kind"), "extras": []}
    return {
        title: cell(readable_values(record, name), marks.get(name, ""), _FEWER_VALUES.get(name, _MOST_VALUES))
        for name, title in TITLES.items()
    }


def filled_titles(sides: list[Side]) -> list[str]:
    return [title for title in sides[0].cells if any(side.cells[title].values for side in sides)]


def strongest(reasons: Iterable[tuple[float, str, str]]) -> list[tuple[float, str, str]]:
    ordered = sorted(reasons, key=lambda reason: -abs(reason[0]))
    return [reason for reason in ordered[:_MOST_REASONS] if abs(reason[0]) >= _LEAST_POINTS]


def item_url(qid: str) -> str:
    return f"https://www.wikidata.org/wiki/{quote(qid, safe='')}"


def record_url(collection: Collection, tid: str) -> str | None:
    """A table's records may have no pages, and its pattern for them may be anything."""
    return url if (url := collection.page_of(tid)).lower().startswith(("http://", "https://")) else None
