"""`sync ids`: identifiers that the catalog has dropped or redirected."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from ingester.plan import REDIRECT, WITHDRAWN, PlannedEdit
from ingester.sync.findings import Finding, Status
from records.catalogs import Entity
from runtime.errors import CatalinkError
from store.collections import imports_of
from store.database import Store
from store.known_links import held_links, stated_links
from store.ledger import Action
from store.models import Import
from store.pairs import Merges, as_tuples, survivors
from store.parts import records_of
from store.reading import look_up, open_columns
from wikidata.items import ensure_items

# Between the first miss and the dump that confirms it. A dump takes days to make and publish.
_CONFIRMATION_GAP = timedelta(days=7)
# When more than this share and this number are absent, the dump is at fault.
_MOST_ABSENT_SHARE, _MOST_ABSENT = 0.1, 100
_SERIAL = r"^[a-z]{0,2}(?P<number>\d{1,15})$"


def check_ids(store: Store, entity: Entity) -> Iterator[Finding]:
    collection = entity.collection
    dump, items = imports_of(store, collection)[0], ensure_items(store, entity)
    links = stated_links(store, entity)
    links = links.append_column("survivor", survivors(links["tid"], Merges(store, collection).records))
    alive = look_up(store, records_of(collection), "id", links["survivor"].to_pylist())["id"]
    present = pc.is_in(links["survivor"], alive.combine_chunks())
    redirected = links.filter(present).filter(pc.field("tid") != pc.field("survivor"))
    absent = links.filter(pc.invert(present))
    if collection.is_own:
        reason = "a table may hold only a part of what its property points at"
        for qid, tid in as_tuples(absent):
            yield Finding(qid, tid, collection.property, Status.ABSENT, tid).unplanned(reason)
        return
    if len(absent) > max(_MOST_ABSENT, _MOST_ABSENT_SHARE * len(links)):
        raise CatalinkError(
            f"{len(absent):,} of {len(links):,} identifiers are not in {dump.source}; "
            "the dump looks incomplete, so none is taken for dead"
        )
    yield from _redirections(store, entity, redirected)
    yield from _absences(store, entity, absent, dump, items)


def _redirections(store: Store, entity: Entity, links: pa.Table) -> Iterator[Finding]:
    held, property = held_links(store, entity.collection)[0], entity.collection.property
    holders = defaultdict(set)
    for qid, tid in as_tuples(held.filter(pc.is_in(held["tid"], links["survivor"].combine_chunks()))):
        holders[tid].add(qid)
    for qid, old, new in zip(*links.to_pydict().values(), strict=True):
        finding = Finding(qid, old, property, Status.REDIRECTED, old, new)
        if others := holders[new] - {qid}:
            yield finding.unplanned(f"{min(others)} holds the new identifier; the items may be duplicates")
            continue
        addition = [] if holders[new] else [PlannedEdit(Action.ADD, qid, property, new, record=old)]
        # It rests on the new identifier, so an item whose addition is skipped keeps its link.
        deprecation = PlannedEdit(Action.DEPRECATE, qid, property, old, record=new, reason=REDIRECT)
        holders[new].add(qid)
        yield replace(finding, edits=(*addition, deprecation))


def _absences(store: Store, entity: Entity, links: pa.Table, dump: Import, items: Import) -> Iterator[Finding]:
    """An identifier is dead once a dump made well after it was first missed lacks it too."""
    fact, property = f"absent identifiers of {entity}", entity.collection.property
    earlier, missed = store.fact(fact) or {}, {}
    # The identifier existed by the time that Wikidata was read, whenever it was added there.
    first_miss = max(_date_of(dump), _date_of(items)).isoformat()
    newest = _highest_serial(store, dump) if len(links) else None
    for (qid, tid), serial in zip(as_tuples(links), _serials(links["tid"]).to_pylist(), strict=True):
        finding = Finding(qid, tid, property, Status.ABSENT, tid)
        if not entity.collection.is_identifier(tid):
            yield replace(finding, status=Status.MALFORMED)
        elif newest is not None and serial is not None and serial > newest:
            yield replace(finding, status=Status.NEWER)
        else:
            missed[tid] = earlier.get(tid, first_miss)
            yield _dead_or_not_yet(finding, datetime.fromisoformat(missed[tid]), dump)
    store.set_fact(fact, missed)


def _dead_or_not_yet(finding: Finding, first_miss: datetime, dump: Import) -> Finding:
    # A row that was skipped for a repeated or malformed identifier hides no record.
    if unread := sum(count for reason, count in dump.skipped.items() if "identifier" not in reason):
        return finding.unplanned(f"the import could not read {unread:,} rows, and its record may be one of them")
    if _date_of(dump) < (due := first_miss + _CONFIRMATION_GAP):
        return finding.unplanned(f"dead if a dump from after {due:%Y-%m-%d} lacks it too")
    edit = PlannedEdit(Action.DEPRECATE, finding.qid, finding.property, finding.tid, reason=WITHDRAWN)
    return replace(finding, status=Status.DEAD, note=f"absent since {first_miss:%Y-%m-%d}", edits=(edit,))


def _date_of(stored: Import) -> datetime:
    return stored.source_date or stored.imported_at


def _highest_serial(store: Store, dump: Import) -> int | None:
    highest = (pc.max(_serials(batch["id"])).as_py() for batch in open_columns(store, dump).batches([]))
    return max(filter(None, highest), default=None)


def _serials(identifiers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Null for an identifier that is not counted upwards, such as a UUID."""
    return pc.struct_field(pc.extract_regex(identifiers, _SERIAL), 0).cast(pa.int64())
