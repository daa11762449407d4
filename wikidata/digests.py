"""What is kept of one entity's JSON: all that a record of any catalog needs, with other items as QIDs."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from msgspec import Struct

from records.catalogs import built_in_catalogs
from records.dates import DAY
from wikidata import properties
from wikidata.entity_json import EntityJson, Labelled, Statement, accepted, best, items_in
from wikidata.sitelinks import sitelink_url
from wikidata.times import read_time

Value = TypeVar("Value")

# Raise it when a digest changes, so that fetched ones are not used again.
DIGEST_VERSION = 2

# `mul` is the label for all languages, and may be an item's only one.
_LANGUAGES = {language: rank for rank, language in enumerate(("mul", "en", "de", "fr", "es", "it", "pt"))}
# A city has hundreds of labels, which every person born there would repeat.
_MOST_LABELS = 5
_JULIAN, _EARTH = "/Q1985786", "/Q2"
# A preferred statement corrects the others of these properties. Elsewhere it only stands out among them.
_SINGLE_VALUED = (properties.GENDER, properties.BIRTH_PLACE, properties.DEATH_PLACE)


class Digest(Struct, array_like=True):
    names: list[str]
    descriptions: list[str]
    urls: list[str]
    identifiers: list[tuple[str, str, str]] = []  # property, value and rank, the deprecated ones too
    dates: dict[str, list[str]] = {}
    items: dict[str, list[str]] = {}
    notes: list[str] = []  # for the record's extras
    position: tuple[float, float] | None = None  # latitude and longitude

    def items_of(self, pids: Iterable[str]) -> list[str]:
        return [qid for pid in pids for qid in self.items.get(pid, ())]


def digest_of(entity: EntityJson) -> Digest:
    claims = entity.claims or {}
    names = [term.value for term in _by_language(entity.labels)]
    names += [term.value for terms in _by_language(entity.aliases) for term in terms]
    sitelinks = sorted((entity.sitelinks or {}).items(), key=lambda link: (link[0] != "enwiki", link[0]))
    digest = Digest(
        distinct([*names, *(each.text for pid in properties.NAMES for each in accepted(claims.get(pid, ())))]),
        distinct(term.value for term in _by_language(entity.descriptions)),
        distinct(sitelink_url(site, link.title) for site, link in sitelinks),
    )
    for pid in sorted(claims):
        _add_statements(digest, pid, claims[pid])
    return digest


def labels_of(entity: Labelled) -> list[str]:
    """What other items' records call this one."""
    return distinct(term.value for term in _by_language(entity.labels))[:_MOST_LABELS]


def distinct(texts: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _by_language(terms: Mapping[str, Value] | tuple[()]) -> list[Value]:
    if not terms:
        return []
    first = [language for language in _LANGUAGES if language in terms]
    return [terms[language] for language in (*first, *sorted(terms.keys() - first))]


def _add_statements(digest: Digest, pid: str, statements: list[Statement]) -> None:
    datatype = statements[0].mainsnak.datatype if statements else None
    if pid in properties.ITEM_VALUED:
        digest.items[pid] = items_in((best if pid in _SINGLE_VALUED else accepted)(statements))
    elif pid in properties.DATES:
        digest.dates[pid] = sorted(distinct(_date(each.value, pid, digest.notes) for each in best(statements)))
    elif pid == properties.COORDINATES:
        digest.position = next(filter(None, (_position(each.value) for each in best(statements))), None)
    elif datatype == "url":
        digest.urls += distinct(each.text for each in accepted(statements))
    # Before 2016, identifiers had the type of plain strings.
    elif datatype == "external-id" or pid in _catalog_properties():
        digest.identifiers += [(pid, text, each.rank) for each in statements if (text := each.text)]
    else:
        return
    if any(each.mainsnak.snaktype == "novalue" for each in accepted(statements)):
        digest.notes.append(f"novalue:{pid}")


def _date(value: Any, pid: str, notes: list[str]) -> str | None:
    with suppress(KeyError, TypeError, ValueError):  # Unknown, or malformed: no evidence either way.
        stamp, precision = str(value["time"]), value["precision"]
        stated = read_time(stamp, precision)
        if precision < DAY or not str(value.get("calendarmodel")).endswith(_JULIAN) or not stated:
            return stated
        notes.append(f"julian:{pid}:{stated}")
        return read_time(stamp, precision, julian=True)
    return None


def _position(value: Any) -> tuple[float, float] | None:
    """A crater on Mars has coordinates too. Longitudes may run to 360."""
    with suppress(KeyError, TypeError, ValueError):
        latitude, longitude = float(value["latitude"]), float(value["longitude"])
        if str(value.get("globe") or _EARTH).endswith(_EARTH) and abs(latitude) <= 90 and abs(longitude) <= 360:
            return latitude, longitude if abs(longitude) <= 180 else (longitude + 180) % 360 - 180
    return None


@cache
def _catalog_properties() -> frozenset[str]:
    return frozenset(each.property for catalog in built_in_catalogs().values() for each in catalog.collections.values())
