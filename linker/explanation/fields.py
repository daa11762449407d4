"""A record's fields, as people read them."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from records.declared import declared
from records.scripts import scripts_of

_TITLES = {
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
_MOST_VALUES, _LONGEST_VALUE = 4, 60


def shown_fields(record: Mapping[str, Any]) -> dict[str, str]:
    """Every field by its title; empty where the record has nothing."""
    return {title: shown(record, field) for field, title in _TITLES.items()}


def shown(record: Mapping[str, Any], field: str, most: int = _MOST_VALUES) -> str:
    found = record.get(field)
    values = [str(found)] if isinstance(found, str | float) else list(found or [])
    if field in ("names", "descriptions"):  # An item's come in no order, and most readers can read the Latin script.
        values.sort(key=lambda text: bool(scripts_of(pa.array([text]))[0]))
    if field == "occupations":  # By trade where they have one, since a QID tells a reader nothing.
        values = sorted(dict.fromkeys(map(_trade_of, values)), key=values.__contains__)
    return "; ".join(map(_shortened, values[:most])) + (f" (+{len(values) - most})" if len(values) > most else "")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def _trade_of(qid: str) -> str:
    return next((name for name, trade in declared("trades").items() if qid in trade.get("occupations", ())), qid)
