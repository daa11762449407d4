"""From the linker's stored links to plans."""

from collections import Counter

import pyarrow.compute as pc

from ingester.audit import check_audit
from ingester.holding import HeldBack
from ingester.plan import ARTIFICIAL_INTELLIGENCE, RECORD_LINKAGE, Plan, PlannedEdit, make_plan, refuse_stale
from records.catalogs import Entity
from records.decisions import CONFIDENT
from runtime.errors import CatalinkError
from store.collections import imports_of
from store.database import Store
from store.known_links import KnownLinks, known_links
from store.ledger import UNSURE, Action
from store.pairs import as_tuples, without
from store.parts import links_of
from store.reading import read_part
from store.reviews import Reviews

UPLOAD = "upload"


def plan_links(store: Store, entity: Entity, decision: str = CONFIDENT, known: KnownLinks | None = None) -> Plan:
    """The links with this decision, the best first. Those confirmed in a review come before the confident ones."""
    refuse_stale_links(store, entity)
    links = read_part(store, links_of(entity)).filter(pc.field("decision") == decision)
    known = known or known_links(store, entity)
    approved, unsure = known.approved, Reviews(store, entity.collection).saying(UNSURE)
    links = without(links, approved)
    doubted = len(links) - len(links := without(links, unsure)) if decision == CONFIDENT else 0
    confirmed = [
        PlannedEdit(Action.ADD, qid, entity.collection.property, tid, reason=RECORD_LINKAGE)
        for qid, tid in (as_tuples(approved) if decision == CONFIDENT else ())
    ]
    wanted = (
        PlannedEdit(
            Action.ADD,
            link["qid"],
            entity.collection.property,
            link["tid"],
            reason=heuristic_of(link["method"]),
            score=link["score"],
        )
        for link in links.sort_by([("score", "descending"), ("qid", "ascending")]).to_pylist()
    )
    plan = make_plan(store, entity, UPLOAD, [*confirmed, *wanted], known=known)
    plan.left_out += Counter({"a reviewer is unsure": doubted})
    if decision == CONFIDENT and plan.has_scores:
        check_audit(store, entity)
    return plan


def heuristic_of(method: str) -> str:
    """What the reference of a link found by a rule, or by a model, says that it is based on."""
    return RECORD_LINKAGE if method == "rule" else ARTIFICIAL_INTELLIGENCE


def refuse_stale_links(store: Store, entity: Entity) -> None:
    links, relink = store.current(links_of(entity)), f"run `linker link {entity}`"
    if not links:
        raise CatalinkError(f"no links are stored for {entity}; {relink} first")
    imports = imports_of(store, entity.collection)
    if set(links.details.get("imports", ())) != {each.token for each in imports}:
        raise HeldBack(f"the links came from a stale dump, which a later import has replaced; {relink}")
    dump_date = links.source_date or imports[0].imported_at
    renew = "save the table anew if it still holds, " if entity.collection.is_own else ""
    refuse_stale("the links", dump_date, f"{renew}run `importer import {entity.catalog}`, then {relink}")
