"""`sync links`: a record's identifiers in other databases, and its URLs, against its item's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from ingester.statements import EXACT_MATCH
from ingester.sync.findings import Finding, Status, linked_records, unless_in_conflict
from records import identifiers, lists, urls
from records.catalogs import WORKS, Entity, built_in_catalogs
from store.database import Store

_MUSIC_WORKS = ("P436", "P1954")


@dataclass(frozen=True)
class _Links:
    """Each by its cleaned form, with its own spelling."""

    identifiers: dict[str, dict[str, str]]  # by property
    urls: dict[str, str]
    items: set[str]  # on Wikidata


def check_links(store: Store, entity: Entity, plans_urls: bool = False) -> Iterator[Finding]:
    for items, records in linked_records(store, entity):
        ids = items["id"].to_pylist(), records["id"].to_pylist()
        for qid, tid, ours, theirs in zip(*ids, _links_of(items), _links_of(records), strict=True):
            findings = [
                *_compare_identifiers(entity, qid, tid, ours, theirs),
                *_compare_urls(qid, tid, ours, theirs, plans_urls),
            ]
            yield from unless_in_conflict(findings)


def _compare_identifiers(entity: Entity, qid: str, tid: str, ours: _Links, theirs: _Links) -> Iterator[Finding]:
    for property, values in theirs.identifiers.items():
        held = ours.identifiers.get(property, {})
        fitting = [value for value in values if _fits(entity, property, value)]
        for value in fitting:
            status = Status.AGREES if value in held else Status.MISSING
            if held and value not in held:
                status = Status.DIFFERS if held.keys() & values.keys() else Status.CONFLICTS
            finding = Finding(qid, tid, property, status, " ".join(held.values()), value)
            if status == Status.MISSING and len(fitting) > 1:
                yield finding.unplanned("the record has several")
            else:
                yield finding.planning(held.get(value, value)) if value in held or not held else finding


def _compare_urls(qid: str, tid: str, ours: _Links, theirs: _Links, plans_urls: bool) -> Iterator[Finding]:
    for other in sorted(theirs.items):
        status = Status.AGREES if other == qid else Status.CONFLICTS
        yield Finding(qid, tid, "", status, qid, other, "the record's link to Wikidata")
    for key, url in theirs.urls.items():
        status = Status.AGREES if key in ours.urls else Status.MISSING
        finding = Finding(qid, tid, EXACT_MATCH, status, ours.urls.get(key, ""), url)
        # An article is a sitelink, not a statement.
        is_wanted = plans_urls and status == Status.MISSING and "wikipedia.org/" not in key
        yield finding.planning(url) if is_wanted else finding


def _fits(entity: Entity, property: str, value: str) -> bool:
    """Records also link to what they are not: an artist to a film, and a soundtrack to its film."""
    if property == entity.collection.property:
        return False
    if entity.collection.name == WORKS:
        return property in _MUSIC_WORKS
    works = (each.collections[WORKS] for each in built_in_catalogs().values() if WORKS in each.collections)
    return not any(each.property == property and each.is_identifier(value) for each in works)


def _links_of(records: pa.Table) -> list[_Links]:
    found = [_Links(defaultdict(dict), {}, set()) for _ in range(len(records))]
    written, owners = lists.flatten(records["identifiers"])
    for row, text, clean in zip(owners, written.to_pylist(), identifiers.cleaned(written).to_pylist(), strict=True):
        if clean:
            property, _, value = clean.partition(":")
            found[row].identifiers[property][value] = text.partition(":")[2]
    written, owners = lists.flatten(records["urls"])
    forms = written, identifiers.from_urls(written), urls.wikidata_items(written), urls.canonical(written)
    for row, url, identifier, item, key in zip(owners, *(each.to_pylist() for each in forms), strict=True):
        if identifier:
            property, _, value = identifier.partition(":")
            found[row].identifiers[property].setdefault(value, value)
        elif item:
            found[row].items.add(item)
        else:
            found[row].urls[key] = url
    return found
