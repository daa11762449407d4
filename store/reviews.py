"""Verdicts given on the review page. Unlike the others, they can be unsure, and be taken back."""

from datetime import timedelta

import pyarrow as pa
from sqlalchemy import func, select

from records.catalogs import Collection
from store.database import Store
from store.ledger import REVIEW, UNDONE, Verdict
from store.models import now
from store.pairs import table_of
from store.verdicts import Pair, scope


def record_review(store: Store, collection: Collection, pair: Pair, verdict: str) -> None:
    """Committed before it returns. It replaces whatever an earlier review said of the link."""
    link = {**scope(collection), "qid": pair[0], "tid": pair[1], "source": REVIEW}
    with store.session() as session:
        last = session.scalar(select(func.max(Verdict.decided_at)).filter_by(**link))
        # Times are whole seconds, and a backup tells a link's verdicts apart by them.
        moment = max(now(), last + timedelta(seconds=1)) if last else now()
        session.add(Verdict(**link, verdict=verdict, reason="reviewed in the browser", decided_at=moment))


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
