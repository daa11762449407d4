"""Wikibase statements as JSON: building ours, and reading those of an item."""

import json
import re
import uuid
from collections.abc import Iterable, Sequence
from datetime import date

from wikidata import properties
from wikidata.api import Json
from wikidata.entity_json import DEPRECATED, is_qid

HEURISTIC, RETRIEVED, STATED_IN, DEPRECATION_REASON = "P887", "P813", "P248", "P2241"
EXACT_MATCH = "P2888"

# Any of these ties a work to a person; P710 is "participant".
CREDITS = (*properties.CREDITS, "P710")
_PLACES = (properties.BIRTH_PLACE, properties.DEATH_PLACE)
DATES = (*properties.DATES, RETRIEVED)
ITEMS = (*CREDITS, *_PLACES, HEURISTIC, STATED_IN, DEPRECATION_REASON)
# What a catalog can tell about an item, apart from identifiers.
FACTS = (*properties.DATES, *CREDITS, *_PLACES, EXACT_MATCH)

_GREGORIAN = "http://www.wikidata.org/entity/Q1985727"
_TIME = re.compile(r"\+?(-?\d+)-(\d\d)-(\d\d)T.*")
_YEAR_PRECISION = 9
_YEARS_AHEAD = 10  # Works are listed before their release.


def is_well_formed(property: str, value: str) -> bool:
    if property in ITEMS:
        return is_qid(value)
    if property in DATES:
        return _is_date(value)
    if property == EXACT_MATCH and not value.startswith(("http://", "https://")):
        return False
    return 0 < len(value) <= 500 and value.isprintable() and value == value.strip()


def snak(property: str, value: str) -> Json:
    """`value` is a QID, a date as in `records.dates`, or text, as the property requires."""
    datavalue: Json = {"type": "string", "value": value}
    if property in ITEMS:
        datavalue = {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": value}}
    if property in DATES:
        datavalue = {"type": "time", "value": _time(value)}
    return {"snaktype": "value", "property": property, "datavalue": datavalue}


def reference(parts: Sequence[tuple[str, str]]) -> Json:
    snaks = {property: [snak(property, value)] for property, value in parts}
    return {"snaks": snaks, "snaks-order": list(snaks)}


def new_statement(qid: str, property: str, value: str, source: Json) -> Json:
    # The id follows from the content, so a request that arrives twice replaces its own statement.
    name = uuid.uuid5(uuid.NAMESPACE_URL, f"catalink:{qid}/{property}/{value}")
    return {
        "id": f"{qid}${name}",
        "type": "statement",
        "rank": "normal",
        "mainsnak": snak(property, value),
        "references": [source],
    }


def deprecated(statement: Json, reason: str | None) -> Json:
    changed = {**statement, "rank": DEPRECATED}
    if reason:
        qualifiers = dict(statement.get("qualifiers") or {})
        qualifiers[DEPRECATION_REASON] = [snak(DEPRECATION_REASON, reason)]
        changed |= {"qualifiers": qualifiers, "qualifiers-order": list(qualifiers)}
    return changed


def statements_of(item: Json, *properties: str) -> list[Json]:
    claims = item.get("claims") or {}  # PHP writes an empty map as a list.
    return [statement for property in properties for statement in claims.get(property, ())]


def with_value(statements: Iterable[Json], value: str) -> list[Json]:
    return [each for each in statements if value_of(each["mainsnak"]) == value]


def in_force(statements: Iterable[Json]) -> list[Json]:
    return [each for each in statements if each["rank"] != DEPRECATED]


def value_of(snak: Json) -> str:
    """The text that `snak()` takes; "novalue" and "somevalue" for those."""
    match snak.get("datavalue"):
        case None:
            return str(snak["snaktype"])
        case {"value": str(text)} | {"value": {"id": str(text)}}:
            return text
        case {"value": {"numeric-id": int(number)}}:
            return f"Q{number}"
        case {"value": {"time": str(), "precision": int(), "calendarmodel": _} as time}:
            return _date(time)
        case other:
            return json.dumps(other, sort_keys=True)


def are_alike(one: Json | None, other: Json | None) -> bool:
    """Whether two statements say the same, whatever their ids, hashes and order."""
    return _content(one) == _content(other)


def _content(statement: Json | None) -> object:
    if statement is None:
        return None
    references = sorted(_values(each["snaks"]) for each in statement.get("references") or ())
    main = statement["mainsnak"]
    return (
        statement["rank"],
        main["property"],
        value_of(main),
        _values(statement.get("qualifiers")),
        references,
    )


def _values(snaks: Json | None) -> list[tuple[str, str]]:
    return sorted((each["property"], value_of(each)) for group in (snaks or {}).values() for each in group)


def _is_date(value: str) -> bool:
    try:
        year = date.fromisoformat(f"{value}-01-01"[:10]).year
    except ValueError:
        return False
    is_plain = re.fullmatch(r"\d{4}(-\d\d){0,2}", value, re.ASCII) is not None
    return is_plain and year <= date.today().year + _YEARS_AHEAD


def _time(value: str) -> Json:
    return {
        "time": f"+{f'{value}-00-00'[:10]}T00:00:00Z",
        "precision": _YEAR_PRECISION + value.count("-"),
        "calendarmodel": _GREGORIAN,
        "timezone": 0,
        "before": 0,
        "after": 0,
    }


def _date(value: Json) -> str:
    found = _TIME.fullmatch(value["time"])
    if not found or value["precision"] < _YEAR_PRECISION or value["calendarmodel"] != _GREGORIAN:
        return f"{value['time']}/{value['precision']} {value['calendarmodel']}"
    return "-".join(found.groups()[: value["precision"] - _YEAR_PRECISION + 1])
