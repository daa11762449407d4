"""What a check finds, and the links that checks rest on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import pyarrow as pa
import pyarrow.compute as pc

from ingester.plan import PlannedEdit
from records import lists
from records.catalogs import Entity
from records.schema import PLACEHOLDER, complete
from store.database import Store
from store.known_links import known_links, stated_links
from store.ledger import Action
from store.pairs import are_in, as_tuples
from store.parts import records_of
from store.reading import look_up, open_columns
from wikidata.items import ensure_items

_ITEMS_PER_STEP = 20_000


class Status(StrEnum):
    AGREES = "agrees"
    CONFLICTS = "conflicts"
    DIFFERS = "differs"  # and yet both may be true
    MISSING = "missing"  # from Wikidata
    DEAD = "dead"
    REDIRECTED = "redirected"
    ABSENT = "absent"  # from the dump, and not yet known to be dead
    NEWER = "newer"  # than the dump
    MALFORMED = "malformed"


@dataclass(frozen=True)
class Finding:
    qid: str
    tid: str
    property: str
    status: Status
    on_wikidata: str = ""
    in_catalog: str = ""
    note: str = ""
    edits: tuple[PlannedEdit, ...] = ()

    def planning(self, value: str) -> "Finding":
        """With the edit that adds a missing value, or cites the catalog for an agreeing one."""
        action = Action.ADD if self.status == Status.MISSING else Action.REFERENCE
        return replace(self, edits=(PlannedEdit(action, self.qid, self.property, value, record=self.tid),))

    def unplanned(self, why: str) -> "Finding":
        return replace(self, edits=(), note=why)


def unless_in_conflict(findings: list[Finding]) -> list[Finding]:
    """One item's findings. A conflict casts doubt on the link, so then nothing is taken from its record."""
    if all(each.status != Status.CONFLICTS for each in findings):
        return findings
    return [each.unplanned("the item conflicts with the record") if each.edits else each for each in findings]


def trusted_links(store: Store, entity: Entity) -> dict[str, str]:
    """Each item's identifier, where it has one, no other item shares it, and it is not a new one of ours."""
    known = known_links(store, entity)
    taken = as_tuples(known.taken)
    qids, tids = Counter(qid for qid, _ in taken), Counter(tid for _, tid in taken)
    stated = known.right.filter(are_in(known.right, stated_links(store, entity)))
    return {qid: tid for qid, tid in as_tuples(stated) if qids[qid] == tids[tid] == 1}


def linked_records(store: Store, entity: Entity) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Batches of items with a trusted link, and of their records in the same order."""
    stored = ensure_items(store, entity)
    links = trusted_links(store, entity)
    for batch in open_columns(store, stored).batches():
        for start in range(0, len(batch), _ITEMS_PER_STEP):
            items = complete(batch.slice(start, _ITEMS_PER_STEP))
            tids = pa.array([links.get(qid) for qid in items["id"].to_pylist()], pa.string())
            records = look_up(store, records_of(entity.collection), "id", tids.drop_null().to_pylist())
            records = records.filter(lists.lengths(lists.tagged(records["extras"], PLACEHOLDER)) == 0)
            rows = pc.index_in(tids, lists.whole(records["id"]))
            if rows.null_count < len(rows):
                yield items.filter(rows.is_valid()), records.take(rows.drop_null())
