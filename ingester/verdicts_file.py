"""Verdicts as CSV."""

import re
from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser

from ingester.retyped import refuse_retyped
from records.catalogs import Catalog, Collection, get_catalog
from records.tables import Row, read_rows, write_rows
from runtime.errors import CatalinkError
from store.database import Store
from store.ledger import FILE, MIXNMATCH, REVIEW, RIGHT, WIKIDATA, WRONG, Verdict
from store.models import now
from store.verdicts import add_missing_verdicts, all_verdicts
from wikidata.entity_json import is_qid

COLUMNS = ("catalog", "collection", "qid", "tid", "verdict", "source", "reason", "decided_at")

_WORDS = {RIGHT: RIGHT, "confirmed": RIGHT, WRONG: WRONG, "rejected": WRONG}
_LONGEST_REASON = 1000


def export_verdicts(store: Store, path: Path) -> int:
    verdicts = all_verdicts(store)
    write_rows(path, COLUMNS, ([getattr(each, name) for name in COLUMNS] for each in verdicts))
    return len(verdicts)


def import_verdicts(store: Store, path: Path) -> tuple[int, int]:
    """How many were added, and how many were known. One bad row refuses the whole file."""
    standing = {_link(each): each.verdict for each in all_verdicts(store)}
    undated: dict[tuple[str, ...], str] = {}
    verdicts, count = [], 0
    for row in read_rows(path, ["catalog", "qid", "tid", "verdict"]):
        verdict, count = _verdict(row), count + 1
        if not row["decided_at"] and undated.setdefault(_link(verdict), verdict.verdict) != verdict.verdict:
            raise row.error(f"an earlier line says the opposite of {verdict.qid} and {verdict.tid}")
        if row["decided_at"] or standing.get(_link(verdict)) != verdict.verdict:
            verdicts.append(verdict)
    for catalog, name in {(each.catalog, each.collection) for each in verdicts}:
        tids = [each.tid for each in verdicts if (each.catalog, each.collection) == (catalog, name)]
        refuse_retyped(store, get_catalog(catalog).collections[name], tids, path)
    with store.session() as session:
        added = add_missing_verdicts(session, verdicts)
    return added, count - added


def _link(verdict: Verdict) -> tuple[str, ...]:
    return verdict.catalog, verdict.collection, verdict.qid, verdict.tid


def _verdict(row: Row) -> Verdict:
    collection, source = _collection(row), row["source"].lower()
    if not is_qid(row["qid"].upper()):
        raise row.error(f"{row['qid']!r} is not a QID like Q42")
    return Verdict(
        catalog=collection.catalog,
        collection=collection.name,
        qid=row["qid"].upper(),
        tid=row["tid"].lower() if not collection.is_identifier(row["tid"]) else row["tid"],
        verdict=read_verdict(row),
        source=source if source in (WIKIDATA, MIXNMATCH, REVIEW) else FILE,
        reason=row["reason"][:_LONGEST_REASON],
        decided_at=read_time(row, "decided_at") if row["decided_at"] else now(),
    )


def _collection(row: Row) -> Collection:
    try:
        catalog = get_catalog(row["catalog"])
    except CatalinkError as error:
        raise row.error(str(error)) from None
    name, tid = (row["collection"] or row["entity"]).lower(), row["tid"]
    named = collections_by_name(catalog)
    if name and name not in named:
        raise row.error(f"{catalog.name} has no collection {name!r}; choose from {', '.join(catalog.collections)}")
    allowed = [named[name]] if name else catalog.collections.values()
    fitting = [each for each in allowed if each.is_identifier(tid) or each.is_identifier(tid.lower())]
    if not fitting:
        raise row.error(f"{tid!r} is not an identifier of {catalog.name} {name}".rstrip())
    if len(fitting) > 1:
        raise row.error(f"add a column `collection`, with {' or '.join(each.name for each in fitting)}")
    return fitting[0]


def collections_by_name(catalog: Catalog) -> dict[str, Collection]:
    """An entity's name will do for its collection's."""
    return {key: entity.collection for key, entity in catalog.entities.items()} | catalog.collections


def read_verdict(row: Row) -> str:
    if verdict := _WORDS.get(row["verdict"].lower()):
        return verdict
    raise row.error(f"the verdict {row['verdict']!r} is neither right nor wrong")


def read_time(row: Row, column: str) -> datetime:
    """A time with no zone is UTC."""
    try:
        moment = _only_reading(row[column])
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise row.error(f"write {column} like 2027-01-31 or 2027-01-31 14:05, not {row[column]!r}") from None
    if (moment.replace(tzinfo=None) - now()).days > 0:
        raise row.error(f"{column} lies in the future: {row[column]}")
    return moment.replace(tzinfo=None, microsecond=0)


def _only_reading(text: str) -> datetime:
    """Raises `ValueError` for what can be read in two ways, like 01/02/2027, or lacks a part."""
    day_may_lead = not re.match(r"\d{4}", text)
    one = parser.parse(text, default=datetime(2001, 1, 1))
    other = parser.parse(text, default=datetime(2002, 3, 3), dayfirst=day_may_lead)
    if one != other or str(one.year) not in text:
        raise ValueError(text)
    return one
