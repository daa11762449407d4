"""Reading people's decisions back from Mix'n'match."""

from collections import defaultdict

from sqlalchemy import select

from ingester.mixnmatch.entries import proposed_in
from ingester.mixnmatch.service import Entry, download, own_catalogs
from records.catalogs import Collection
from store.database import Store
from store.ledger import MIXNMATCH, RIGHT, WRONG, Offer, Verdict
from store.models import now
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
    entries = {entry.tid: entry for entry in download(number)}
    offers: dict[str, list[Offer]] = defaultdict(list)
    with store.session() as session:
        for offer in offers_in(session, collection, channel_of(number)):
            offers[offer.tid].append(offer)
        for tid in offers.keys() & entries.keys():
            _note_arrival(entries[tid], offers[tid])
    # A mistyped number may be that of a catalog of other identifiers with the same form.
    is_ours = number in own_catalogs().values() or any(each.arrived_at for group in offers.values() for each in group)
    book = VerdictBook(store, collection, MIXNMATCH)
    for tid, entry in entries.items():
        if is_ours and collection.is_identifier(tid):
            _judge(book, entry, offers[tid], f"in Mix'n'match catalog {number}")
    return book.save(), entries


def _note_arrival(entry: Entry, offers: list[Offer]) -> None:
    """An entry holds one match, so the arrival of one offer ends the others, with no verdict on them."""
    ours = {offer.qid for offer in offers}
    shown = entry.qid if entry.qid in ours else proposed_in(entry.description)
    if shown in ours:
        for offer in offers:
            offer.arrived_at = (offer.arrived_at or now()) if offer.qid == shown else None


def _judge(book: VerdictBook, entry: Entry, offers: list[Offer], where: str) -> None:
    for offer in offers:
        # A machine's firm match may have overwritten ours, which is nobody's rejection.
        taken_off = offer.arrived_at and not entry.is_settled
        if offer.qid != entry.qid and (entry.is_decided_by_person or taken_off):
            book.note(offer.qid, entry.tid, WRONG, f"rejected {where}")
    if entry.qid and entry.is_decided_by_person:
        book.note(entry.qid, entry.tid, RIGHT, f"confirmed {where}")
