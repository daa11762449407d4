"""From the linker's stored links to plans."""

import pyarrow.compute as pc

from ingester.plan import (
    ARTIFICIAL_INTELLIGENCE,
    RECORD_LINKAGE,
    HeldBack,
    Plan,
    PlannedEdit,
    make_plan,
    refuse_demo,
    refuse_stale,
)
from records.catalogs import Entity
from runtime.errors import CatalinkError
from store.collections import imports_of
from store.database import Store
from store.ledger import Action
from store.parts import links_of
from store.reading import read_part

CONFIDENT, UNCERTAIN = "confident", "uncertain"
UPLOAD = "upload"


def plan_links(store: Store, entity: Entity, decision: str = CONFIDENT) -> Plan:
    """The links with this decision, the best first."""
    refuse_demo(store)
    _refuse_stale_links(store, entity)
    links = read_part(store, links_of(entity)).filter(pc.field("decision") == decision)
    wanted = (
        PlannedEdit(
            Action.ADD,
            link["qid"],
            entity.collection.property,
            link["tid"],
            reason=RECORD_LINKAGE if link["method"] == "rule" else ARTIFICIAL_INTELLIGENCE,
            score=link["score"],
        )
        for link in links.sort_by([("score", "descending"), ("qid", "ascending")]).to_pylist()
    )
    return make_plan(store, entity, UPLOAD, wanted)


def _refuse_stale_links(store: Store, entity: Entity) -> None:
    links, relink = store.current(links_of(entity)), f"run `linker link {entity}`"
    if not links:
        raise CatalinkError(f"no links are stored for {entity}; {relink} first")
    imports = imports_of(store, entity.collection)
    if set(links.details.get("imports", ())) != {each.token for each in imports}:
        raise HeldBack(f"the links came from a stale dump, which a later import has replaced; {relink}")
    dump_date = links.source_date or imports[0].imported_at
    renew = "save the table anew if it still holds, " if entity.collection.is_own else ""
    refuse_stale("the links", dump_date, f"{renew}run `importer import {entity.catalog}`, then {relink}")
