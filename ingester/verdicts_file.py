"""Verdicts as CSV."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any

from dateutil import parser

from ingester.retyped import refuse_retyped
from records.catalogs import Catalog, Collection, get_catalog
from records.tables import Row, read_rows, write_rows
from runtime.errors import CatalinkError
from store.database import Store
from store.ledger import FILE, MIXNMATCH, REVIEW, RIGHT, WIKIDATA, WRONG
from store.models import now
from store.row_models import LONGEST_KEY
from store.verdicts import add_missing_verdicts, adding_verdicts, all_verdicts, scope
from wikidata.entity_json import is_qid

COLUMNS = ("catalog", "collection", "qid", "tid", "verdict", "source", "reason", "decided_at")

_LINK = COLUMNS[:4]
_WORDS = {RIGHT: RIGHT, "confirmed": RIGHT, WRONG: WRONG, "rejected": WRONG}
_LONGEST_REASON, _LONGEST_TIME = 1000, 100


def export_verdicts(store: Store, path: Path) -> int:
    verdicts = all_verdicts(store)
    write_rows(path, COLUMNS, map(attrgetter(*COLUMNS), verdicts))
    return len(verdicts)


def import_verdicts(store: Store, path: Path) -> tuple[int, int]:
    """How many were added, and how many were known. One bad row refuses the whole file."""
    with adding_verdicts(store):
        verdicts, count = _new_verdicts(store, path)
        with store.session() as session:
            added = add_missing_verdicts(session, verdicts)
    return added, count - added


def _new_verdicts(store: Store, path: Path) -> tuple[list[dict[str, Any]], int]:
    """Those with a date or against the standing verdict, and the number of all rows."""
    standing = {attrgetter(*_LINK)(each): each.verdict for each in all_verdicts(store)}
    undated: dict[tuple[str, ...], str] = {}
    tids: dict[Collection, list[str]] = defaultdict(list)
    catalog_named, verdicts, count = cache(get_catalog), [], 0
    for row in read_rows(path, ["catalog", "qid", "tid", "verdict"]):
        collection = _collection(row, catalog_named)
        verdict, count = _verdict(row, collection), count + 1
        link, said = itemgetter(*_LINK)(verdict), verdict["verdict"]
        if not row["decided_at"] and undated.setdefault(link, said) != said:
            raise row.error(f"an earlier line says the opposite of {verdict['qid']} and {verdict['tid']}")
        if row["decided_at"] or standing.get(link) != said:
            verdicts.append(verdict)
            tids[collection].append(verdict["tid"])
    for collection, given in tids.items():
        refuse_retyped(store, collection, given, path)
    return verdicts, count


def _verdict(row: Row, collection: Collection) -> dict[str, Any]:
    source = row["source"].lower()
    if not is_qid(row["qid"].upper()):
        raise row.error(f"{row['qid']!r} is not a QID like Q42")
    return {
        **scope(collection),
        "qid": row["qid"].upper(),
        "tid": row["tid"].lower() if not collection.is_identifier(row["tid"]) else row["tid"],
        "verdict": read_verdict(row),
        "source": source if source in (WIKIDATA, MIXNMATCH, REVIEW) else FILE,
        "reason": row["reason"][:_LONGEST_REASON],
        "decided_at": read_time(row, "decided_at") if row["decided_at"] else now(),
    }


def _collection(row: Row, catalog_named: Callable[[str], Catalog]) -> Collection:
    try:
        catalog = catalog_named(row["catalog"])
    except CatalinkError as error:
        raise row.error(str(error)) from None
    name, tid = (row["collection"] or row["entity"]).lower(), row["tid"]
    named = collections_by_name(catalog)
    if name and name not in named:
        raise row.error(f"{catalog.name} has no collection {name!r}; choose from {', '.join(catalog.collections)}")
    allowed = [named[name]] if name else catalog.collections.values()
    fitting = [each for each in allowed if each.is_identifier(tid) or each.is_identifier(tid.lower())]
    if not fitting or len(tid) > LONGEST_KEY:
        raise row.error(f"{tid[:60]!r} is not an identifier of {catalog.name} {name}".rstrip())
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
        moment = _only_reading(row[column][:_LONGEST_TIME])
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, ArithmeticError):
        raise row.error(f"write {column} like 2027-01-31 or 2027-01-31 14:05, not {row[column][:60]!r}") from None
    if (moment.replace(tzinfo=None) - now()).days > 0:
        raise row.error(f"{column} lies in the future: {row[column]}")
    return moment.replace(tzinfo=None, microsecond=0)


def _only_reading(text: str) -> datetime:
    """Raises `ValueError` for what can be read in two ways, like 01/02/2027, or lacks a part."""
    with suppress(ValueError):  # The form that catalink writes, for which dateutil is slow.
        return datetime.fromisoformat(text)
    day_may_lead = not re.match(r"\d{4}", text)
    one = parser.parse(text, default=datetime(2001, 1, 1))
    other = parser.parse(text, default=datetime(2002, 3, 3), dayfirst=day_may_lead)
    if one != other or str(one.year) not in text:
        raise ValueError(text)
    return one
