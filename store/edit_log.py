"""Reading and writing the log of edits. Each write is committed before it returns."""

from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import Select, func, select, update

from records.catalogs import Collection
from store.database import Store
from store.ledger import Batch, Edit, State


def real_edits(collection: Collection, *columns: Any) -> Select[*tuple[Any, ...]]:
    """A query for columns of the collection's edits outside the sandbox."""
    return (
        select(*columns)
        .join_from(Edit, Batch, Edit.batch == Batch.id)
        .where(Batch.catalog == collection.catalog, Batch.collection == collection.name, ~Batch.sandbox)
    )


def write_ahead(store: Store, batch: Batch, edit: Edit) -> None:
    """Log an edit as pending, in place of any earlier try at the same change of the same statement."""
    earlier = update(Edit).filter_by(state=State.PENDING, statement_id=edit.statement_id, action=edit.action)
    with store.session() as session:
        session.execute(earlier.values(state=State.LOST))
        session.merge(batch)
        session.merge(edit)


def close_edit(store: Store, batch: Batch, edit: Edit, state: State) -> None:
    """Log how a pending edit has ended."""
    edit.state = state
    with store.session() as session:
        # Writing first makes SQLite wait for another writer, where a read followed by a write would fail.
        session.execute(update(Edit).filter_by(batch=edit.batch, number=edit.number).values(state=state))
        session.merge(edit)
        if batch.undoes and state == State.DONE:
            original = update(Edit).filter_by(batch=batch.undoes, number=edit.number)
            session.execute(original.values(state=State.UNDONE))


def pending_edits(store: Store, catalog: str, wiki: str) -> list[tuple[Batch, Edit]]:
    query = (
        select(Batch, Edit)
        .join(Edit, Edit.batch == Batch.id)
        .where(Edit.state == State.PENDING, Batch.catalog == catalog, Batch.wiki == wiki)
    )
    with store.session() as session:
        return [(batch, edit) for batch, edit in session.execute(query)]


def all_batches(store: Store) -> list[Batch]:
    """The oldest first."""
    with store.session() as session:
        return list(session.scalars(select(Batch).order_by(Batch.started_at, Batch.id)))


def edits_of(store: Store, batch: Batch) -> list[Edit]:
    with store.session() as session:
        return list(session.scalars(select(Edit).filter_by(batch=batch.id).order_by(Edit.number)))


def states_by_batch(store: Store) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    query = select(Edit.batch, Edit.state, func.count()).group_by(Edit.batch, Edit.state)
    with store.session() as session:
        for batch, state, count in session.execute(query):
            counts[batch][state] = count
    return counts
