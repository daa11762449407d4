"""`sync bio`: a record's dates, places and gender against its item's."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ingester.sync.findings import Finding, Status, linked_records, unless_in_conflict
from records import dates, lists, names
from records.catalogs import Entity
from records.lifetimes import lifetimes
from records.schema import TYPE
from store.database import Store
from wikidata import properties

Facts = dict[str, Any]

_PLACES = {"birth_places": properties.BIRTH_PLACE, "death_places": properties.DEATH_PLACE}
_BINARY = ("female", "male")
_FIRST_GREGORIAN_YEAR = "1583"


def check_bio(store: Store, entity: Entity) -> Iterator[Finding]:
    for items, records in linked_records(store, entity):
        for item, record in zip(_facts(items, entity), _facts(records, entity), strict=True):
            findings = [*_compare_dates(entity, item, record), *_compare_kinds(entity, item, record)]
            if entity.kind == "person":
                findings += [*_compare_places(item, record), *_compare_genders(item, record)]
            yield from unless_in_conflict(findings)


def _facts(records: pa.Table, entity: Entity) -> list[Facts]:
    columns = {name: records[name] for name in ("id", "kind", "gender", "born", "died", *_PLACES)}
    for field in ("born", "died"):
        columns[f"{field}_spans"] = dates.parse(records[field])
    for field, property in _PLACES.items():
        columns[f"{field}_folded"] = lists.map_values(names.fold, records[field])
        columns[f"{field}_items"] = lists.tagged(records["extras"], property)
    columns["types"] = lists.tagged(records["extras"], TYPE)
    no_descriptions = lists.singletons(pa.nulls(len(records), pa.string()))
    span = lifetimes(records["born"], records["died"], no_descriptions, are_works=entity.kind == "work")
    return pa.table({**columns, "impossible": span.impossible}).to_pylist()


def _compare_dates(entity: Entity, item: Facts, record: Facts) -> Iterator[Finding]:
    for field, by_kind in (("born", properties.BORN), ("died", properties.DIED)):
        if not record[field]:
            continue
        value, held = record[field][0], item[field]
        overlaps = any(_overlap(a, b) for a in item[f"{field}_spans"] for b in record[f"{field}_spans"])
        status = Status.MISSING if not held else Status.AGREES if overlaps else Status.CONFLICTS
        finding = Finding(item["id"], record["id"], by_kind[entity.kind][0], status, " ".join(held), value)
        if status == Status.CONFLICTS:
            yield finding
        elif objection := _objection_to_date(field, item, record):
            yield finding.unplanned(objection)
        else:
            yield finding.planning(value)


def _objection_to_date(field: str, item: Facts, record: Facts) -> str | None:
    births, deaths = item["born_spans"] + record["born_spans"], item["died_spans"] + record["died_spans"]
    if record["impossible"] or any(end["last_year"] < start["first_year"] for start in births for end in deaths):
        return "the dates are impossible"
    if item[field] and record[field][0] not in item[field]:
        return "the two differ in precision"
    if record[field][0] < _FIRST_GREGORIAN_YEAR and "-" in record[field][0]:
        return "the catalog does not say which calendar it means"
    if any("Series" in each for each in record["types"]):
        return "a series has a start and an end, not a publication date"
    return None


def _overlap(one: dict[str, int], other: dict[str, int]) -> bool:
    years = one["first_year"] <= other["last_year"] and other["first_year"] <= one["last_year"]
    return years and all(one[part] == other[part] for part in ("month", "day") if one[part] and other[part])


def _compare_kinds(entity: Entity, item: Facts, record: Facts) -> Iterator[Finding]:
    """A band's founding is not its singer's birth."""
    if record["kind"] not in (None, entity.kind):
        yield Finding(item["id"], record["id"], properties.INSTANCE_OF, Status.CONFLICTS, entity.kind, record["kind"])


def _compare_places(item: Facts, record: Facts) -> Iterator[Finding]:
    for field, property in _PLACES.items():
        if not record[field]:
            continue
        held, places = item[field], item[f"{field}_items"]
        shared = set(item[f"{field}_folded"]) & set(record[f"{field}_folded"])
        # One side may name the town, and the other its district.
        status = Status.AGREES if shared else Status.DIFFERS if held or places else Status.MISSING
        finding = Finding(item["id"], record["id"], property, status, next(iter(held), ""), record[field][0])
        if status == Status.MISSING:
            yield finding.unplanned("a name does not tell which place is meant")
        else:
            yield finding.planning(places[0]) if shared and len(places) == 1 else finding


def _compare_genders(item: Facts, record: Facts) -> Iterator[Finding]:
    ours, theirs = item["gender"], record["gender"]
    if theirs:
        unequal = Status.CONFLICTS if ours in _BINARY and theirs in _BINARY else Status.DIFFERS
        status = Status.MISSING if not ours else Status.AGREES if ours == theirs else unequal
        note = "" if ours else "gender is left to people"
        yield Finding(item["id"], record["id"], properties.GENDER, status, ours or "", theirs, note)
