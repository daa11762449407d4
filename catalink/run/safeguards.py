"""The checks between linking and uploading. Each raises `HeldBack`."""

from datetime import timedelta

from catalink.run.settings import RunSettings
from ingester.holding import HeldBack
from ingester.links import UPLOAD
from records.catalogs import Catalog, Collection, Entity
from store.database import Store
from store.edit_log import all_batches, edits_of
from store.known_links import KnownLinks
from store.ledger import Batch, State
from store.pairs import Merges, are_in, table_of
from store.parts import links_of, records_of

# One revert may be a vandal's, or the one error that the precision allows.
_FEWEST_REVERTS = 2


def note_sizes(store: Store, catalog: Catalog, accept: bool = False) -> None:
    """Remember each collection's size, unless it has shrunk sharply and the operator has not accepted that."""
    for collection in catalog.collections.values():
        stored = store.current(records_of(collection))
        if stored and (accept or not _has_shrunk(store, collection, stored.rows)):
            store.set_fact(_size_fact(collection), stored.rows)


def check_size(store: Store, collection: Collection) -> None:
    """Where the true record is missing, a namesake looks like a sure match."""
    stored = store.current(records_of(collection))
    if stored and _has_shrunk(store, collection, stored.rows):
        raise HeldBack(
            f"the catalog has shrunk from {store.fact(_size_fact(collection)):,} to {stored.rows:,} "
            f"{collection.name}; if the dump is sound, run again with --accept-shrinkage"
        )


def check_precision(store: Store, entity: Entity, measured: float | None) -> None:
    target, links = RunSettings.load().precision, store.current(links_of(entity))
    if measured is None:
        raise HeldBack("no link was confident in cross-validation, so precision could not be measured")
    estimated = links.details.get("estimated_precision") if links else None
    if (lowest := min(measured, 1 if estimated is None else estimated)) < target:
        raise HeldBack(f"the measured precision of {lowest:.4f} misses the target of {target:g}")


def check_reverts(store: Store, entity: Entity, known: KnownLinks) -> None:
    batches = _last_uploads(store, entity)
    if not batches:
        return
    merges = Merges(store, entity.collection)
    # A run that broke off and went on has left several batches, and the last may be a small one.
    for group in (batches[-1:], batches):
        edits = [edit for batch in group for edit in edits_of(store, batch)]
        made = table_of((e.qid, e.value) for e in edits if e.state in (State.DONE, State.UNDONE))
        reverted = len(made.filter(are_in(merges.of_records(made), known.wrong)))
        if reverted >= _FEWEST_REVERTS and reverted > RunSettings.load().max_reverted * len(made):
            raise HeldBack(
                f"people have reverted {reverted:,} of the {len(made):,} links of batch "
                f"{', '.join(batch.id for batch in group)}; find out why, "
                f"then send the next batch by hand with `ingester upload {entity} --commit`"
            )


def _last_uploads(store: Store, entity: Entity) -> list[Batch]:
    """The entity's last batch of links, and those of the day before it."""
    wanted = entity.catalog, entity.name, UPLOAD, False
    ours = [each for each in all_batches(store) if (each.catalog, each.entity, each.task, each.sandbox) == wanted]
    return [each for each in ours if ours[-1].started_at - each.started_at <= timedelta(days=1)]


def _has_shrunk(store: Store, collection: Collection, rows: int) -> bool:
    return rows < (store.fact(_size_fact(collection)) or 0) * (1 - RunSettings.load().max_shrinkage)


def _size_fact(collection: Collection) -> str:
    return f"size of {collection.catalog} {collection.name}"
