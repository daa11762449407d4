"""What is known already about an entity's links: which are right, which wrong, which records are taken."""

from dataclasses import dataclass
from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import select

from records import lists
from records.catalogs import Collection, Entity, get_catalog
from store.database import Store
from store.edit_log import real_edits
from store.ledger import QUICKSTATEMENTS, RIGHT, Action, Edit, Offer, State, VerdictSettings
from store.models import now
from store.pairs import PAIR, Merges, are_in, table_of, union, without
from store.parts import holdings_of, items_of
from store.reading import open_columns, read_part
from store.reviews import Reviews
from store.verdicts import scope, standing_verdicts

_LOGGED = pa.schema(
    [
        *PAIR,
        ("action", pa.string()),
        ("state", pa.string()),
        ("sent_at", pa.timestamp("s")),
        ("seen_at", pa.timestamp("s")),
    ]
)


@dataclass(frozen=True)
class KnownLinks:
    """Tables of `qid` and `tid`, in which merges on both sides are followed."""

    right: pa.Table  # links of the entity's items to learn from: stated by others, confirmed, or long unopposed
    wrong: pa.Table  # never to be proposed, and learnt from as wrong links
    taken: pa.Table  # held, confirmed or uploaded: neither its item nor its record is to be linked
    approved: pa.Table  # of the right ones, those that a review confirmed and that Wikidata does not have yet


@dataclass(frozen=True)
class _OwnLinks:
    uploaded: pa.Table
    proven: pa.Table  # seen on Wikidata when the waiting period was over
    unproven: pa.Table  # not to be learnt from, even where a stored item states them
    withdrawn: pa.Table  # deprecated or removed by us


def known_links(store: Store, entity: Entity) -> KnownLinks:
    collection = entity.collection
    merges, own = Merges(store, collection), _own_links(store, collection)
    confirmed, rejected = standing_verdicts(store, collection, merges)
    held, deprecated = held_links(store, collection)

    # Stored items may date from before our edits.
    theirs = merges.of_both(without(held, union(own.uploaded, own.withdrawn)))
    ours = merges.of_both(without(own.uploaded, union(deprecated, own.withdrawn)))
    # An item that has the successor of its deprecated identifier says nothing against that record.
    doubted = without(merges.of_both(union(deprecated, own.withdrawn)), union(theirs, ours))
    wrong = union(doubted, rejected)

    trusted = merges.of_both(union(stated_links(store, entity), own.proven))
    right = without(union(without(trusted, merges.of_both(own.unproven)), confirmed), wrong)
    right = right.filter(pc.is_in(right["qid"], _item_ids(store, entity)))
    in_review = Reviews(store, collection).saying(RIGHT)
    approved = without(right.filter(are_in(right, merges.of_both(in_review))), union(theirs, ours))
    return KnownLinks(right, wrong, union(theirs, without(union(ours, confirmed), wrong)), approved)


def held_links(store: Store, collection: Collection) -> tuple[pa.Table, pa.Table]:
    """The collection's links on Wikidata when it was last read: those in force, and the deprecated ones."""
    holdings = read_part(store, holdings_of(collection))
    deprecated = pc.equal(holdings["rank"], "deprecated")
    entities = get_catalog(collection.catalog).entities.values()
    stated = [stated_links(store, each) for each in entities if each.collection == collection]
    return union(*stated, holdings.filter(pc.invert(deprecated))), union(holdings.filter(deprecated))


def stated_links(store: Store, entity: Entity) -> pa.Table:
    """The links that the entity's stored items state."""
    stored = store.current(items_of(entity))
    batches = open_columns(store, stored).batches(["identifiers"]) if stored else []
    found = [_links_in(batch, entity.collection) for batch in batches if "identifiers" in batch.column_names]
    return pa.concat_tables([PAIR.empty_table(), *found])


def _links_in(items: pa.Table, collection: Collection) -> pa.Table:
    tids, owners = lists.flatten(lists.tagged(items["identifiers"], collection.property))
    return pa.table({"qid": items["id"].take(owners), "tid": tids})


def _item_ids(store: Store, entity: Entity) -> pa.Array:
    stored = store.current(items_of(entity))
    batches = open_columns(store, stored).batches([]) if stored else []
    return lists.whole(pa.chunked_array([lists.whole(batch["id"]) for batch in batches], pa.string()))


def _own_links(store: Store, collection: Collection) -> _OwnLinks:
    wait = timedelta(days=VerdictSettings.load().waiting_days)
    edits = real_edits(collection, Edit.qid, Edit.value, Edit.action, Edit.state, Edit.sent_at, Edit.seen_at)
    exports = select(Offer.qid, Offer.tid).filter_by(**scope(collection), channel=QUICKSTATEMENTS)
    young = Offer.arrived_at.is_(None) | (Offer.arrived_at > now() - wait)
    with store.session() as session:
        log = table_of(session.execute(edits.where(Edit.is_link)), _LOGGED)
        exported = table_of(session.execute(exports.where(young)))

    action, state, due = pc.field("action"), pc.field("state"), pc.field("sent_at") + pa.scalar(wait)
    added = log.filter(action == Action.ADD.value)
    uploaded = added.filter(state == State.DONE.value)
    waiting = uploaded.filter(due > pa.scalar(now()))
    unsure = added.filter(state.isin([State.PENDING.value, State.UNDONE.value]))
    withdrawn = action.isin([Action.DEPRECATE.value, Action.REMOVE.value]) & (state == State.DONE.value)
    return _OwnLinks(
        uploaded,
        uploaded.filter(due <= pc.field("seen_at")),
        union(waiting, unsure, without(exported, uploaded)),
        log.filter(withdrawn),
    )
