"""Verdicts given on the review page. Unlike the others, they can be unsure, and be taken back."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

import pyarrow as pa
from sqlalchemy import func, select

from records.catalogs import Collection, Entity, get_catalog
from records.decisions import CONFIDENT
from runtime.errors import CatalinkError
from store.database import Store
from store.ledger import REVIEW, RIGHT, UNDONE, WRONG, Verdict
from store.models import now
from store.pairs import table_of
from store.parts import LINKS, links_of
from store.reading import look_up, part_of
from store.verdicts import Pair, scope

# A review's reason says how it bears on the confident links, since those are replaced with each linking.
_CONFIDENT, _RIVAL = "confident for {}", "rival of a confident link for {}"


def record_review(store: Store, collection: Collection, pair: Pair, verdict: str) -> None:
    """Committed before it returns. It replaces whatever an earlier review said of the link."""
    link = {**scope(collection), "qid": pair[0], "tid": pair[1], "source": REVIEW}
    reason = "; ".join(["reviewed in the browser", *_bearings(store, collection, pair)])
    with store.session() as session:
        last = session.scalar(select(func.max(Verdict.decided_at)).filter_by(**link))
        # Times are whole seconds, and a backup tells a link's verdicts apart by them.
        moment = max(now(), last + timedelta(seconds=1)) if last else now()
        session.add(Verdict(**link, verdict=verdict, reason=reason, decided_at=moment))


def audited(store: Store, entity: Entity, after: int) -> list[tuple[datetime, bool]]:
    """When each of the entity's confident links was reviewed, and whether it was right. `after` is a verdict's id."""
    query = select(Verdict.qid, Verdict.tid, Verdict.verdict, Verdict.reason, Verdict.decided_at)
    query = query.filter_by(**scope(entity.collection), source=REVIEW).where(Verdict.id > after)
    with store.session() as session:
        latest = {(row.qid, row.tid): row for row in session.execute(query.order_by(Verdict.decided_at, Verdict.id))}
    confident, rival = _CONFIDENT.format(entity.name), _RIVAL.format(entity.name)
    is_right = {(confident, RIGHT): True, (confident, WRONG): False, (rival, RIGHT): False}
    found = {
        row.qid: (row.decided_at, is_right[bearing, row.verdict])
        for row in latest.values()
        for bearing in row.reason.split("; ")
        if (bearing, row.verdict) in is_right
    }
    return list(found.values())


def _bearings(store: Store, collection: Collection, pair: Pair) -> Iterator[str]:
    linked = set(map(part_of, store.imports(LINKS)))
    for entity in get_catalog(collection.catalog).entities.values():
        if entity.collection == collection and links_of(entity) in linked:
            with suppress(CatalinkError):  # A linking has just replaced them, which must not cost the verdict.
                for link in look_up(store, links_of(entity), "qid", [pair[0]]).to_pylist():
                    if link["decision"] == CONFIDENT:
                        yield (_CONFIDENT if link["tid"] == pair[1] else _RIVAL).format(entity.name)


class Reviews:
    """`latest` holds right, wrong or unsure for each link that has a review, the oldest first."""

    def __init__(self, store: Store, collection: Collection) -> None:
        self._store, self._collection, self._last_id = store, collection, 0
        self.latest: dict[Pair, str] = {}
        self.refresh()

    def refresh(self) -> None:
        """Reads only the reviews that are new."""
        query = select(Verdict.id, Verdict.qid, Verdict.tid, Verdict.verdict).where(Verdict.id > self._last_id)
        query = query.filter_by(**scope(self._collection), source=REVIEW).order_by(Verdict.decided_at, Verdict.id)
        with self._store.session() as session:
            for number, qid, tid, verdict in session.execute(query):
                self._last_id = max(self._last_id, number)
                self.latest.pop((qid, tid), None)
                if verdict != UNDONE:
                    self.latest[qid, tid] = verdict

    def saying(self, verdict: str) -> pa.Table:
        return table_of(pair for pair, said in self.latest.items() if said == verdict)
