"""Keeping people's verdicts, and the offers that await one."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import ColumnElement, Row, Select, func, insert, select
from sqlalchemy.orm import Session, aliased

from records.catalogs import Collection
from store.database import Store
from store.ledger import REVIEW, RIGHT, WRONG, Offer, Verdict
from store.models import now
from store.pairs import PAIR, Merges, table_of

Pair = tuple[str, str]

# Two stores number their verdicts differently, and these columns tell that one is the same in both.
IDENTITY = (
    *(Verdict.catalog, Verdict.collection, Verdict.qid, Verdict.tid),
    *(Verdict.verdict, Verdict.source, Verdict.decided_at),
)

_IN_ORDER = (Verdict.decided_at, Verdict.id)


def scope(collection: Collection) -> dict[str, str]:
    """The columns that tie a row of the ledger to a collection."""
    return {"catalog": collection.catalog, "collection": collection.name}


def standing_verdicts(store: Store, collection: Collection, merges: Merges) -> tuple[pa.Table, pa.Table]:
    """The confirmed links and the rejected ones, each by its latest verdict."""
    with store.session() as session:
        rows = session.execute(_history(collection, Verdict.qid, Verdict.tid, Verdict.verdict).where(_counts()))
        history = table_of(rows, PAIR.append(pa.field("verdict", pa.string())))
    history = merges.of_both(history.append_column("order", pa.array(np.arange(len(history)))))
    latest = history.sort_by("order").group_by(PAIR.names, use_threads=False).aggregate([("verdict", "last")])
    confirmed = pc.equal(latest["verdict_last"], RIGHT)
    return latest.filter(confirmed).select(PAIR.names), latest.filter(pc.invert(confirmed)).select(PAIR.names)


def newest_verdict(store: Store, collection: Collection, *, reviews: bool = True) -> int:
    """A number that grows with each verdict."""
    query = select(func.max(Verdict.id)).filter_by(**scope(collection))
    with store.session() as session:
        return session.scalar(query if reviews else query.where(Verdict.source != REVIEW)) or 0


class VerdictBook:
    """Takes what one source says now, and keeps it where that source last said something else."""

    def __init__(self, store: Store, collection: Collection, source: str) -> None:
        self._store, self._columns = store, {**scope(collection), "source": source}
        self._new: list[Verdict] = []
        query = _history(collection, Verdict.qid, Verdict.tid, Verdict.verdict).filter_by(source=source)
        with store.session() as session:
            self.said: dict[Pair, str] = {(qid, tid): said for qid, tid, said in session.execute(query)}

    def note(self, qid: str, tid: str, verdict: str, reason: str) -> None:
        if self.said.get((qid, tid)) != verdict:
            self.said[qid, tid] = verdict
            self._new.append(
                Verdict(**self._columns, qid=qid, tid=tid, verdict=verdict, reason=reason, decided_at=now())
            )

    def save(self) -> list[Verdict]:
        """Store what was noted since the last call, and return it."""
        new, self._new = self._new, []
        with self._store.session() as session:
            session.add_all(new)
        return new


def all_verdicts(store: Store) -> list[Row[Any]]:
    """Each has the attributes of a `Verdict`."""
    with store.session() as session:
        return list(session.execute(select(Verdict.__table__).where(_counts()).order_by(*_IN_ORDER)))


def adding_verdicts(store: Store) -> AbstractContextManager[None]:
    """Two commands that each found a verdict missing would both add it."""
    return store.lock("verdicts", "importing or restoring verdicts")


def add_missing_verdicts(session: Session, verdicts: Iterable[Mapping[str, Any]]) -> int:
    """Add those that are not stored yet, in their order, and count them. Each has a `Verdict`'s columns but `id`."""
    stored, identity = set(map(tuple, session.execute(select(*IDENTITY)))), itemgetter(*(each.key for each in IDENTITY))
    new = {key: each for each in verdicts if (key := identity(each)) not in stored}
    if new:
        session.connection().execute(insert(Verdict), list(new.values()))
    return len(new)


def offers_in(session: Session, collection: Collection, channel: str) -> list[Offer]:
    return list(session.scalars(select(Offer).filter_by(**scope(collection), channel=channel)))


def record_offers(store: Store, collection: Collection, channel: str, pairs: Iterable[Pair]) -> None:
    where = {**scope(collection), "channel": channel}
    with store.session() as session:
        offered = map(tuple, session.execute(select(Offer.qid, Offer.tid).filter_by(**where)))
        if new := set(pairs).difference(offered):
            fields = {**where, "checked_at": now()}
            session.connection().execute(insert(Offer), [{"qid": qid, "tid": tid, **fields} for qid, tid in new])


def _counts() -> ColumnElement[bool]:
    """Of a link's reviews only the last counts, and only if it says right or wrong."""
    each = aliased(Verdict)
    link = each.catalog, each.collection, each.qid, each.tid
    age = func.row_number().over(partition_by=link, order_by=(each.decided_at.desc(), each.id.desc()))
    reviews = select(each.id, age.label("age")).where(each.source == REVIEW).subquery()
    return Verdict.verdict.in_([RIGHT, WRONG]) & Verdict.id.not_in(select(reviews.c.id).where(reviews.c.age > 1))


def _history(collection: Collection, *columns: Any) -> Select[*tuple[Any, ...]]:
    return select(*columns).filter_by(**scope(collection)).order_by(*_IN_ORDER)
