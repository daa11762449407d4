"""The links for an export. Whoever sends the file on checks nothing, so no rejected link may be in it."""

from collections import Counter
from datetime import timedelta

from sqlalchemy import select

from ingester.collecting import collect_verdicts
from ingester.links import plan_links
from ingester.plan import Plan, refuse_demo
from records.catalogs import Entity, get_catalog
from records.decisions import CONFIDENT
from store.database import Store
from store.ledger import MIXNMATCH, QUICKSTATEMENTS, Offer
from store.models import now
from store.verdicts import Pair, scope
from wikidata.items import has_live_items

# For this long after an export or a collection of verdicts, the same export can be written again.
_TRUSTED_FOR = timedelta(hours=6)


def plan_export(store: Store, entity: Entity, decision: str) -> Plan:
    """If any link was handed out before, verdicts are collected first, unless the items came from a file."""
    refuse_demo(store)
    plan, channel = plan_links(store, entity, decision), QUICKSTATEMENTS if decision == CONFIDENT else MIXNMATCH
    if not has_live_items(store, entity):
        return without_unchecked(store, plan, channel)
    offered = _offered(store, entity)
    if any((edit.qid, edit.value) in offered for edit in plan.edits):
        collect_verdicts(store, get_catalog(entity.catalog))
        return plan_links(store, entity, decision)
    return plan


def without_unchecked(store: Store, plan: Plan, channel: str) -> Plan:
    """Leave out the links of earlier exports, which people may have rejected since anyone last looked."""
    unchecked = _offered(store, plan.entity, channel, _TRUSTED_FOR)
    kept = [edit for edit in plan.edits if (edit.qid, edit.value) not in unchecked]
    reason = f"exported before; `ingester verdicts collect {plan.entity.catalog}` must check them first"
    return Plan(plan.entity, plan.task, kept, plan.left_out + Counter({reason: len(plan.edits) - len(kept)}))


def _offered(store: Store, entity: Entity, channel: str = "", unchecked_for: timedelta | None = None) -> set[Pair]:
    query = select(Offer.qid, Offer.tid).filter_by(**scope(entity.collection)).where(Offer.channel.startswith(channel))
    with store.session() as session:
        rows = session.execute(query.where(Offer.checked_at < now() - unchecked_for) if unchecked_for else query)
        return {(qid, tid) for qid, tid in rows}
