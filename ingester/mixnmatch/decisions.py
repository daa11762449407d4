"""Reading people's decisions back from Mix'n'match."""

from collections import defaultdict

from sqlalchemy import select, update

from ingester.mixnmatch.entries import proposed_in
from ingester.mixnmatch.service import Entry, download, own_catalogs
from records.catalogs import Collection
from store.database import Store
from store.ledger import MIXNMATCH, RIGHT, WRONG, Offer, Verdict
from store.models import now
from store.pairs import Merges, survivors
from store.verdicts import VerdictBook, offers_in, scope


def channel_of(number: int) -> str:
    return f"{MIXNMATCH}:{number}"


def collect_decisions(store: Store, collection: Collection) -> list[Verdict]:
    """New verdicts from the operator's catalogs, and from those that matches were exported for."""
    query = select(Offer.channel).filter_by(**scope(collection)).where(Offer.channel.startswith(MIXNMATCH))
    with store.session() as session:
        numbers = {int(channel.partition(":")[2]) for channel in session.scalars(query.distinct())}
    numbers |= {number for entity, number in own_catalogs().items() if entity.collection == collection}
    return [verdict for number in sorted(numbers) for verdict in read_catalog(store, collection, number)[0]]


def read_catalog(store: Store, collection: Collection, number: int) -> tuple[list[Verdict], dict[str, Entry]]:
    """The new verdicts, and the catalog's entries by identifier."""
    entries, where = {entry.tid: entry for entry in download(number)}, f"in Mix'n'match catalog {number}"
    merges, book = Merges(store, collection), VerdictBook(store, collection, MIXNMATCH)
    offers: dict[str, list[Offer]] = defaultdict(list)
    confirmed: dict[str, set[str]] = defaultdict(set)
    confirmations = select(Verdict.qid, Verdict.tid).filter_by(**scope(collection), reason=f"confirmed {where}")
    with store.session() as session:
        for offer in offers_in(session, collection, channel_of(number)):
            offers[offer.tid].append(offer)
        for tid in offers.keys() & entries.keys():
            _note_arrival(entries[tid], offers[tid])
        for qid, tid in session.execute(confirmations):
            confirmed[tid].add(qid)
    # A mistyped number may be that of a catalog of other identifiers with the same form.
    is_ours = number in own_catalogs().values() or any(each.arrived_at for group in offers.values() for each in group)
    merged = merges.items["old_id"]
    survivor = dict(zip(merged.to_pylist(), survivors(merged, merges.items).to_pylist(), strict=True))
    for tid, entry in entries.items():
        if is_ours and collection.is_identifier(tid):
            for qid in _dropped(entry, offers[tid], confirmed[tid]):
                # The service moves a match along when its item is merged.
                if survivor.get(qid, qid) != survivor.get(entry.qid, entry.qid):
                    book.note(qid, tid, WRONG, f"rejected {where}")
            if entry.qid and entry.is_decided_by_person:
                book.note(entry.qid, tid, RIGHT, f"confirmed {where}")
    verdicts = book.save()
    with store.session() as session:
        session.execute(
            update(Offer).filter_by(**scope(collection), channel=channel_of(number)).values(checked_at=now())
        )
    return verdicts, entries


def _note_arrival(entry: Entry, offers: list[Offer]) -> None:
    """An entry holds one match, so the arrival of one offer ends the others, with no verdict on them."""
    ours = {offer.qid for offer in offers}
    shown = entry.qid if entry.qid in ours else proposed_in(entry.description)
    if shown in ours:
        for offer in offers:
            offer.arrived_at = (offer.arrived_at or now()) if offer.qid == shown else None


def _dropped(entry: Entry, offers: list[Offer], confirmed: set[str]) -> list[str]:
    """The items, offered or once confirmed, that a person has decided against or taken off the entry."""
    if entry.is_settled and not entry.is_decided_by_person:
        return []  # A machine's firm match may have overwritten ours, which is nobody's rejection.
    offered = {offer.qid for offer in offers if offer.arrived_at or entry.is_decided_by_person}
    return sorted((offered | confirmed) - {entry.qid})
