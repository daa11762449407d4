"""The layout of the API's replies that edits and verdicts rest on. A missing part must not pass for an empty one."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import httpx
from msgspec import Struct

from wikidata.api import Json, checked, get_entities
from wikidata.entity_json import Empty, Qid, Revision


class _Snak(Struct):
    property: str
    snaktype: str


class _Reference(Struct):
    snaks: dict[str, list[_Snak]]


class Statement(Struct):
    id: str
    rank: Literal["preferred", "normal", "deprecated"]
    mainsnak: _Snak
    qualifiers: dict[str, list[_Snak]] | Empty = ()
    references: list[_Reference] = []


class _Item(Struct):
    id: Qid
    lastrevid: Revision
    claims: dict[str, list[Statement]] | Empty
    modified: str = ""


class _PageInfo(Struct):
    lastrevid: Revision


class Saved(Struct):
    success: Literal[1]
    pageinfo: _PageInfo
    claim: Statement | None = None


class Hit(Struct):
    title: Qid


class _PastRevision(Struct):
    revid: Revision
    comment: str = ""
    slots: dict[str, dict[str, Any]] = {}


class Page(Struct):
    revisions: list[_PastRevision] = []
    missing: str | None = None

    def __post_init__(self) -> None:
        if not self.revisions and self.missing is None:
            raise ValueError("a page has no revisions")


def read_items(client: httpx.Client, qids: Iterable[str]) -> Iterator[tuple[str, Json]]:
    """As `get_entities`, with the statements alone."""
    for qid, item in get_entities(client, qids, "info|claims"):
        yield qid, item if "missing" in item else checked(item, _Item, qid)


def read_item(client: httpx.Client, qid: str) -> Json:
    return next(read_items(client, [qid]))[1]
