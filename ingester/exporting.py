"""The links for an export. Whoever sends the file on checks nothing, so no rejected link may be in it."""

from sqlalchemy import select

from ingester.collecting import collect_verdicts
from ingester.links import plan_links
from ingester.plan import Plan
from records.catalogs import Entity, get_catalog
from runtime.progress import note
from store.database import Store
from store.ledger import Offer
from store.parts import items_of
from store.verdicts import scope
from wikidata.items import is_live


def plan_export(store: Store, entity: Entity, decision: str) -> Plan:
    """If any link was handed out before, verdicts are collected first, unless the items came from a file."""
    plan = plan_links(store, entity, decision)
    with store.session() as session:
        offered = set(session.execute(select(Offer.qid, Offer.tid).filter_by(**scope(entity.collection))))
    if not (repeated := sum((edit.qid, edit.value) in offered for edit in plan.edits)):
        return plan
    if (items := store.current(items_of(entity))) and is_live(items):
        collect_verdicts(store, get_catalog(entity.catalog))
        return plan_links(store, entity, decision)
    note(
        f"{repeated:,} of these links were exported before. If you sent them, people may have rejected some: "
        f"run `ingester verdicts collect {entity.catalog}` before you export."
    )
    return plan
