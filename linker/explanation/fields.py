"""A record's fields, as people read them."""

from collections.abc import Mapping
from typing import Any

import regex

from records.declared import declared

TITLES = {
    "names": "names",
    "born": "born or released",
    "died": "died",
    "gender": "gender",
    "kind": "kind",
    "occupations": "occupations",
    "descriptions": "descriptions",
    "birth_places": "place of birth",
    "death_places": "place of death",
    "places": "places",
    "latitude": "latitude",
    "longitude": "longitude",
    "genres": "genres",
    "related": "related records",
    "urls": "URLs",
    "identifiers": "identifiers",
    "extras": "other",
}
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}\p{Common}]")
_MOST_VALUES, _LONGEST_VALUE = 4, 60


def shown_fields(record: Mapping[str, Any]) -> dict[str, str]:
    """Every field by its title; empty where the record has nothing."""
    return {title: shown(record, field) for field, title in TITLES.items()}


def shown(record: Mapping[str, Any], field: str, most: int = _MOST_VALUES) -> str:
    values = readable_values(record, field)
    return "; ".join(map(_shortened, values[:most])) + (f" (+{len(values) - most})" if len(values) > most else "")


def readable_values(record: Mapping[str, Any], field: str) -> list[str]:
    found = record.get(field)
    values = [str(found)] if isinstance(found, str | float) else list(found or [])
    # An item's come in no order, and most readers can read the Latin script.
    if field in ("names", "descriptions"):
        values.sort(key=lambda text: bool(_OTHER_SCRIPT.search(text)))
    if field == "occupations":  # By trade where they have one, since a QID tells a reader nothing.
        values = sorted(dict.fromkeys(map(_trade_of, values)), key=values.__contains__)
    return values


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def _trade_of(qid: str) -> str:
    return next((name for name, trade in declared("trades").items() if qid in trade.get("occupations", ())), qid)
