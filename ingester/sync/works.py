"""`sync works`: the catalog's credits, where both the work and its maker have an item."""

from collections.abc import Iterator
from dataclasses import replace

from ingester.sync.findings import Finding, Status, linked_records, trusted_links
from records.catalogs import WORKS, Entity, get_catalog
from runtime.errors import CatalinkError
from store.database import Store
from store.parts import Part, items_of
from store.reading import look_up, part_of
from store.row_models import Credit

# A music catalog's credits have no role, and name the performer.
_PROPERTIES = {
    None: "P175",
    "actor": "P161",
    "actress": "P161",
    "director": "P57",
    "producer": "P162",
    "composer": "P86",
    "cinematographer": "P344",
    "editor": "P1040",
}
# IMDb's writers include the authors of filmed books, who are no screenwriters.
_REFERENCE_ONLY = {"writer": "P58"}


def check_works(store: Store, entity: Entity) -> Iterator[Finding]:
    is_work = entity.collection.name == WORKS
    own, other = ("work", "contributor") if is_work else ("contributor", "work")
    parts, other_items = _credit_parts(store, entity), _items_on_other_side(store, entity)
    for items, records in linked_records(store, entity):
        tids = records["id"].to_pylist()
        qids = dict(zip(tids, items["id"].to_pylist(), strict=True))
        related = dict(zip(tids, map(set, items["related"].to_pylist()), strict=True))
        tables = (look_up(store, part, own, tids).select([own, other, "role"]) for part in parts)
        credits = (credit for table in tables for credit in zip(*table.to_pydict().values(), strict=True))
        for tid, other_tid, role in dict.fromkeys(each for each in credits if each[1] in other_items):
            work, maker = (qids[tid], other_items[other_tid])[:: 1 if is_work else -1]
            yield _finding(work, maker, tid, role, is_stated=other_tid in related[tid])


def _finding(work: str, maker: str, tid: str, role: str | None, is_stated: bool) -> Finding:
    property = _PROPERTIES.get(role) or _REFERENCE_ONLY.get(role or "", "")
    finding = Finding(work, tid, property, Status.MISSING, in_catalog=f"{maker} {role or ''}".strip())
    if is_stated:
        finding = replace(finding, status=Status.AGREES, on_wikidata=maker)
    if role in _PROPERTIES or (property and is_stated):
        return finding.planning(maker)
    return finding.unplanned("no one property fits this role")


def _credit_parts(store: Store, entity: Entity) -> list[Part]:
    parts = [part_of(each) for each in store.imports(entity.catalog) if each.row_model == Credit.__tablename__]
    if not parts:
        raise CatalinkError(f"no credits of {entity.catalog} are imported; import the dumps that hold them first")
    return parts


def _items_on_other_side(store: Store, entity: Entity) -> dict[str, str]:
    """The item of each linked work, or of each linked maker if the entity is one of works."""
    others = [each for each in get_catalog(entity.catalog).entities.values() if each.collection != entity.collection]
    stored = [each for each in others if store.current(items_of(each))]
    if not stored:
        choices = " or ".join(f"`importer wikidata {each}`" for each in others[-2:])
        raise CatalinkError(f"both works and their makers must be stored; run {choices} first")
    return {tid: qid for each in stored for qid, tid in trusted_links(store, each).items()}
