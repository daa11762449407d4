"""Collecting verdicts: what people have done to our links on Wikidata and in Mix'n'match."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import httpx
import pyarrow as pa
from sqlalchemy import select, update

from ingester.history import HistoryUnknown, once_held
from ingester.mixnmatch.decisions import collect_decisions
from ingester.replies import read_items
from ingester.sending import editing_lock
from ingester.settling import refuse_other_wiki, settle_pending
from ingester.statements import in_force, statements_of, value_of
from records.catalogs import Catalog, Collection, Entity
from runtime.progress import step
from store.database import Store
from store.edit_log import all_batches, real_edits
from store.ledger import QUICKSTATEMENTS, RIGHT, WIKIDATA, WRONG, Action, Edit, Merge, Offer, State, Verdict
from store.models import now
from store.pairs import Merges, survivors
from store.verdicts import Pair, VerdictBook, offers_in, scope
from wikidata.api import Json, open_paced_client
from wikidata.entity_json import PREFERRED
from wikidata.items import unchanged_since

_CLOCK_SKEW = timedelta(hours=1)


@dataclass(frozen=True)
class _Upload:
    batch: str
    number: int
    revision: int


def collect_verdicts(
    store: Store, catalog: Catalog, ask_about_merges: bool = True, refreshed: Sequence[Entity] = ()
) -> list[Verdict]:
    """The new verdicts. Without `ask_about_merges`, Wikidata is asked only if the log has edits.

    `refreshed` are entities that have just been fetched, which tells what items need no second reading.
    """
    found = []
    with editing_lock(store, catalog.name):
        for collection in catalog.collections.values():
            found += collect_decisions(store, collection)
        has_edits = any(each.catalog == catalog.name and not each.sandbox for each in all_batches(store))
        if has_edits or (ask_about_merges and _has_links_to_follow(store, catalog)):
            refuse_other_wiki(store)
            with open_paced_client() as client:
                settle_pending(store, client, catalog.name)
                for collection in catalog.collections.values():
                    found += _Watch(store, client, collection).look(refreshed)
    return found


def _has_links_to_follow(store: Store, catalog: Catalog) -> bool:
    with store.session() as session:
        judged = session.query(Verdict).filter_by(catalog=catalog.name).first()
        return bool(judged or session.query(Offer).filter_by(catalog=catalog.name, channel=QUICKSTATEMENTS).first())


class _Watch:
    """One look at every item that has a link of ours or a verdict."""

    def __init__(self, store: Store, client: httpx.Client, collection: Collection) -> None:
        self._store, self._client, self._collection = store, client, collection
        self._book = VerdictBook(store, collection, WIKIDATA)
        self._uploads: dict[Pair, _Upload] = {}
        self._exports: dict[Pair, Offer] = {}
        self._seen: list[_Upload] = []
        self._merged: dict[str, str] = {}
        self._tids: dict[str, set[str]] = defaultdict(set)
        self._read_store()

    def look(self, refreshed: Sequence[Entity]) -> list[Verdict]:
        for entity in refreshed:
            if entity.collection == self._collection:
                self._pass_over(unchanged_since(self._store, entity, self._tids))
        if not self._tids:
            return []
        with step(f"Checking our {self._collection.catalog} links", len(self._tids)) as advance:
            for qid, item in read_items(self._client, self._tids):
                advance(1)
                if "missing" not in item:  # A deletion says nothing about the link.
                    self._look_at(qid, item)
        found = self._book.save()
        self._save_sightings()
        return found

    def _read_store(self) -> None:
        columns = Edit.action, Edit.state, Edit.qid, Edit.value, Edit.batch, Edit.number
        edits = real_edits(self._collection, *columns, Edit.revision, Edit.base_revision).where(Edit.is_link)
        judged = select(Verdict.qid).filter_by(**scope(self._collection))
        with self._store.session() as session:
            log = session.execute(edits.where(Edit.state.in_([State.DONE, State.UNDONE]))).all()
            offers = offers_in(session, self._collection, QUICKSTATEMENTS)
            self._tids.update((qid, set()) for qid in session.scalars(judged))
        # What we took back ourselves is nobody's verdict.
        ended = (row for row in log if row.action in (Action.DEPRECATE, Action.REMOVE))
        withdrawn = {(row.qid, row.value) for row in ended if row.state == State.DONE}
        for row in log:
            if row.action == Action.ADD and row.state == State.DONE and (row.qid, row.value) not in withdrawn:
                revision = row.revision or row.base_revision + 1
                self._uploads[row.qid, row.value] = _Upload(row.batch, row.number, revision)
        logged = {(row.qid, row.value) for row in log}
        self._exports = {(each.qid, each.tid): each for each in offers if (each.qid, each.tid) not in logged}
        for qid, tid in (*self._uploads, *self._exports):
            self._tids[qid].add(tid)
        self._successors = _successors(self._store, self._collection, self._tids.values())

    def _pass_over(self, unchanged: Mapping[str, datetime]) -> None:
        """An uploaded link is always looked at: the check of reverts and the waiting period need today's state."""
        with self._store.session() as session:
            merged = set(session.scalars(select(Merge.old_id)))  # Their merges may have been reverted.
        for qid, since in unchanged.items():
            exports = [self._exports.get((qid, tid)) for tid in self._tids[qid]]
            if qid not in merged and all(each and since < each.checked_at for each in exports):
                del self._tids[qid]

    def _look_at(self, qid: str, item: Json) -> None:
        self._merged[qid] = item["id"]
        for tid in self._tids[qid]:
            upload, export = self._uploads.get((qid, tid)), self._exports.get((qid, tid))
            if upload and item["id"] == qid and item["lastrevid"] < upload.revision:
                continue  # This copy of the item is older than our edit.
            same = (tid, self._successors.get(tid))
            held = [
                each for each in statements_of(item, self._collection.property) if value_of(each["mainsnak"]) in same
            ]
            if export and not self._has_arrived(export, item, bool(held)):
                continue
            if upload and in_force(held):
                self._seen.append(upload)
            self._judge(qid, tid, held)

    def _judge(self, qid: str, tid: str, held: list[Json]) -> None:
        if not in_force(held):
            self._book.note(qid, tid, WRONG, "deprecated on Wikidata" if held else "removed from Wikidata")
        elif any(each["rank"] == PREFERRED for each in held):
            self._book.note(qid, tid, RIGHT, "given the preferred rank on Wikidata")
        elif self._book.said.get((qid, tid)) == WRONG:
            self._book.note(qid, tid, RIGHT, "restored on Wikidata")

    def _has_arrived(self, export: Offer, item: Json, is_held: bool) -> bool:
        """An exported link may never have been sent, or may have come and gone since the last look."""
        if not export.arrived_at and (is_held or self._came_and_went(export, item)):
            export.arrived_at = now()
        export.checked_at = now()
        return export.arrived_at is not None

    def _came_and_went(self, export: Offer, item: Json) -> bool:
        if item.get("modified", "9") < (export.checked_at - _CLOCK_SKEW).isoformat():
            return False
        try:
            return once_held(self._client, export.qid, self._collection.property, export.tid)
        except HistoryUnknown:
            return False

    def _save_sightings(self) -> None:
        seen = [{"batch": each.batch, "number": each.number, "seen_at": now()} for each in self._seen]
        with self._store.session() as session:
            if seen:
                session.execute(update(Edit), seen)
            session.add_all(self._exports.values())
            for merge in session.scalars(select(Merge)).all():
                if self._merged.get(merge.old_id) == merge.old_id:  # The merge was reverted.
                    session.delete(merge)
            for old, new in self._merged.items():
                if old != new:
                    session.merge(Merge(old_id=old, new_id=new))


def _successors(store: Store, collection: Collection, groups: Iterable[set[str]]) -> dict[str, str]:
    """Whoever replaces a redirected identifier with its successor has not rejected the link."""
    tids = [tid for group in groups for tid in group]
    if not tids:
        return {}
    found = survivors(pa.chunked_array([tids], pa.string()), Merges(store, collection).records)
    return dict(zip(tids, found.to_pylist(), strict=True))


def summary_of_verdicts(verdicts: list[Verdict]) -> str:
    wrong = sum(each.verdict == WRONG for each in verdicts)
    return f"{len(verdicts) - wrong:,} links confirmed and {wrong:,} rejected since the last look"
