"""Reading a batch of reconciliation queries as records."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import msgspec
import pyarrow as pa
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from records import schema
from records.catalogs import Entity, get_catalog
from records.declared import declared
from records.written_dates import parse_date
from wikidata import properties
from wikidata.entity_json import is_qid
from wikidata.genders import genders_from_labels

MOST_QUERIES, MOST_RESULTS, LONGEST_TEXT = 100, 25, 2000
_MOST_VALUES = 50  # of one query
_USUAL_RESULTS = 5
_HUMAN = "Q5"

# Wikidata's labels. A property that is missing here is shown by its PID.
_LABELS = {
    "P569": "date of birth",
    "P570": "date of death",
    "P571": "inception",
    "P576": "dissolved",
    "P577": "publication date",
    "P580": "start time",
    "P582": "end time",
    "P1191": "date of first performance",
    "P2031": "work period (start)",
    "P2032": "work period (end)",
    "P21": "sex or gender",
    "P106": "occupation",
    "P1477": "birth name",
    "P742": "pseudonym",
    "P1559": "name in native language",
    "P1448": "official name",
    "P1476": "title",
    "P19": "place of birth",
    "P20": "place of death",
    "P740": "location of formation",
    "P27": "country of citizenship",
    "P495": "country of origin",
    "P551": "residence",
    "P937": "work location",
    "P131": "located in the administrative territorial entity",
    "P625": "coordinate location",
    "P136": "genre",
    "P856": "official website",
    "P973": "described at URL",
    "P213": "ISNI",
    "P214": "VIAF ID",
}
_POSITION = re.compile(r"@?([+-]?\d+(?:\.\d+)?)(?: *[,;/] *| +)([+-]?\d+(?:\.\d+)?)")
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d.*")

_Text = Annotated[str, msgspec.Meta(max_length=LONGEST_TEXT)]


class _Named(msgspec.Struct):
    id: _Text
    name: _Text | None = None


_Value = _Text | int | float | bool | _Named | None


class _Property(msgspec.Struct):
    pid: _Text
    v: _Value | list[_Value]


class _Query(msgspec.Struct):
    """`type_strict` is passed over: each service has one type."""

    query: _Text | None = None
    type: _Text | _Named | list[_Text | _Named] | None = None
    limit: Annotated[float, msgspec.Meta(ge=0)] | None = None
    properties: list[_Property] = []


@dataclass(frozen=True)
class Batch:
    keys: list[str]
    records: pa.Table
    limits: list[int]
    doubts: list[str]  # for each query, what rules a sure match out, or ""


@cache
def fields_by_property(entity: Entity) -> dict[str, str]:
    """The properties that a query may have, and the field of a record that each fills."""
    by_field = {
        "born": properties.BORN[entity.kind],
        "died": properties.DIED[entity.kind],
        "occupations": (properties.OCCUPATION,),
        "gender": (properties.GENDER,),
        "names": properties.NAMES,
        **properties.labelled_fields(entity.kind),
        "position": (properties.COORDINATES,),
        "urls": ("P856", "P973"),
        "identifiers": (entity.collection.property, *declared("identifiers")),
    }
    return {pid: field for field, pids in by_field.items() for pid in pids}


def label_of(pid: str, entity: Entity) -> str:
    return f"{get_catalog(entity.catalog).label} ID" if pid == entity.collection.property else _LABELS.get(pid, pid)


def read_batch(text: str, entity: Entity) -> Batch:
    try:
        queries = msgspec.json.decode(text, type=dict[str, _Query])
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise BadRequest(f"cannot read the queries: {error}") from None
    if len(queries) > MOST_QUERIES:
        raise RequestEntityTooLarge(f"a batch may hold at most {MOST_QUERIES} queries, not {len(queries):,}")
    rows = [_record(key, query, entity) for key, query in queries.items()]
    genders = [row.pop("gender", []) for row in rows]
    told = genders_from_labels(pa.array(genders, schema.TEXTS)).to_pylist() if any(genders) else [None] * len(rows)
    records = (
        row | {"id": str(number), "kind": entity.kind, "gender": told[number]} for number, row in enumerate(rows)
    )
    limits = [_USUAL_RESULTS if each.limit is None else int(min(each.limit, MOST_RESULTS)) for each in queries.values()]
    doubts = [_doubt(query, row, entity) for query, row in zip(queries.values(), rows, strict=True)]
    return Batch(list(queries), schema.from_rows(records), limits, doubts)


def _doubt(query: _Query, record: dict[str, Any], entity: Entity) -> str:
    """A date or a position that could not be read might have contradicted the record."""
    if unread := record.get("unread"):
        return f"the value of {unread[0]} could not be read"
    given = query.type if isinstance(query.type, list) else [query.type]
    asked = {_text(each, by_name=False).lower() for each in given} - {""}
    own = {entity.name, entity.kind, *entity.classes, *entity.occupations, _HUMAN if entity.kind == "person" else ""}
    return f"the type asked for is not {entity.name}" if asked and asked.isdisjoint(map(str.lower, own)) else ""


def _record(key: str, query: _Query, entity: Entity) -> dict[str, Any]:
    if query.query is None and not query.properties:
        raise BadRequest(f"the query {key[:50]!r} has neither `query` nor `properties`")
    values = [(each.pid, v) for each in query.properties for v in (each.v if isinstance(each.v, list) else [each.v])]
    if len(values) > _MOST_VALUES:
        raise RequestEntityTooLarge(f"the query {key[:50]!r} has more than {_MOST_VALUES} values")
    record: dict[str, list[str]] = defaultdict(list)
    fields = fields_by_property(entity)
    record["names"] += filter(None, [(query.query or "").strip()])
    for given, value in values:
        if (pid := given.strip().upper()) not in fields:
            raise BadRequest(f"{entity} has no use for the property {given[:50]!r}; it takes {', '.join(fields)}")
        if text := _text(value, by_name=fields[pid] not in ("occupations", "gender", "identifiers")):
            field, text = _placed(fields[pid], pid, text)
            record[field].append(text)
    return {**record, **_position(record["position"][0])} if "position" in record else dict(record)


def _text(value: _Value, by_name: bool) -> str:
    if isinstance(value, _Named):
        value = value.name if by_name and value.name else value.id
    if isinstance(value, float) and value.is_integer():  # A spreadsheet's year.
        value = int(value)
    return "" if value is None else str(value).strip()[:LONGEST_TEXT]


def _placed(field: str, pid: str, text: str) -> tuple[str, str]:
    if field in ("born", "died"):
        date = _date(text)
        return (field, date) if date else ("unread", pid)
    if field == "position" and not _position(text):
        return "unread", pid
    if field == "occupations" and not is_qid(text):
        return "descriptions", text  # The linker finds trades in them.
    return field, f"{pid}:{text}" if field == "identifiers" else text


def _position(text: str) -> dict[str, float]:
    """Empty unless it is a latitude and a longitude, in degrees."""
    found = _POSITION.fullmatch(text)
    if found and abs(north := float(found[1])) <= 90 and abs(east := float(found[2])) <= 180:
        return {"latitude": north, "longitude": east}
    return {}


def _date(text: str) -> str | None:
    """Only the year of a date that reads both day first and month first."""
    day = _TIME_OF_DAY.sub("", text.removeprefix("+"))
    readings = {parse_date(day, day_first=order) for order in (True, False)} - {None}
    return min(map(str, readings))[: 4 if len(readings) > 1 else None] if readings else None
