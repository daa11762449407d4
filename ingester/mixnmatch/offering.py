"""Offering uncertain links to Mix'n'match, as files or through its import call."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from ingester.holding import HeldBack
from ingester.links import plan_links, refuse_stale_links
from ingester.mixnmatch.decisions import channel_of, read_catalog
from ingester.mixnmatch.entries import CSV_COLUMNS, Proposal, proposals_of
from ingester.mixnmatch.service import import_entries, own_catalogs
from ingester.plan import Plan, refuse_demo
from ingester.sending import editing_lock, reason_to_stop
from records.catalogs import Entity
from records.decisions import UNCERTAIN
from records.tables import as_text, write_rows
from runtime.errors import CatalinkError
from runtime.files import written_whole
from runtime.progress import note
from runtime.settings import settings_file
from store.database import Store
from store.verdicts import record_offers

_ENTRIES_PER_CALL = 1000


@dataclass
class Delivery:
    plan: Plan
    sent: int = 0
    errors: list[str] = field(default_factory=list)


def own_catalog(entity: Entity) -> int:
    if number := own_catalogs().get(entity):
        return number
    raise CatalinkError(
        f"no Mix'n'match catalog is set as your own for {entity}; "
        f'put "{entity}" = NUMBER under [mixnmatch.catalogs] in {settings_file()}'
    )


def export_mixnmatch(store: Store, plan: Plan, folder: Path, number: int | None) -> tuple[list[Path], int]:
    """The files, and the number of entries. The matches need the catalog's number."""
    refuse_demo(store)
    proposals = proposals_of(store, plan)
    catalog, matches = folder / "catalog.csv", folder / "matches.jsonl"
    # Mix'n'match would take the apostrophe that disarms a formula for a part of the identifier.
    plain = [each for each in proposals if as_text(each.link.value) == each.link.value]
    write_rows(catalog, CSV_COLUMNS, (each.as_csv() for each in plain))
    if formulas := len(proposals) - len(plain):
        note(f"{formulas:,} identifiers look like formulas, so {catalog.name} lacks them; {matches.name} carries them.")
    if number is None:
        matches.unlink(missing_ok=True)  # An earlier export's matches may have been rejected since.
        return [catalog], len(plain)
    with written_whole(matches) as partial:
        partial.write_bytes(b"".join(orjson.dumps(each.as_json(number)) + b"\n" for each in proposals))
        record_offers(store, plan.entity.collection, channel_of(number), (each.pair for each in proposals))
    return [catalog, matches], len(proposals)


def send_to_mixnmatch(store: Store, entity: Entity) -> Delivery:
    """Decisions are read first, so that none is overwritten."""
    refuse_demo(store)
    number, collection = own_catalog(entity), entity.collection
    refuse_stale_links(store, entity)
    if reason := reason_to_stop(store):
        raise HeldBack(reason)
    with editing_lock(store, entity.catalog):
        entries = read_catalog(store, collection, number)[1]
        delivery = Delivery(plan_links(store, entity, UNCERTAIN))
        new = []
        for proposal in proposals_of(store, delivery.plan):
            entry = entries.get(proposal.link.value)
            if entry and (entry.is_settled or entry.qid == proposal.link.qid):
                delivery.plan.left_out["decided there" if entry.is_settled else "awaits review there"] += 1
            else:
                new.append(proposal)
        record_offers(store, collection, channel_of(number), (each.pair for each in new))
        _send(number, new, delivery)
        if new:
            read_catalog(store, collection, number)  # It notes which of them have arrived.
    return delivery


def _send(number: int, proposals: Sequence[Proposal], delivery: Delivery) -> None:
    for start in range(0, len(proposals), _ENTRIES_PER_CALL):
        entries = [each.as_json(number) for each in proposals[start : start + _ENTRIES_PER_CALL]]
        errors = import_entries(number, entries)
        delivery.sent += len(entries) - len(errors)
        delivery.errors += errors
