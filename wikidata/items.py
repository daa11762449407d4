"""Getting an entity's items into the store. Cheap to import: the readers load only when they are needed."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from records.catalogs import Entity
from runtime.errors import CatalinkError
from runtime.files import open_dump
from runtime.progress import note
from store.database import Store
from store.models import Import
from store.parts import items_of
from store.reading import is_readable, open_columns

# The key in an import's details that is true of what was fetched, rather than read from a file.
LIVE = "live"

_HEAD_SIZE = 1 << 20
_TELLING_KEY = re.compile(rb'"(qid|claims|labels)"\s*:', re.IGNORECASE)


def ensure_items(store: Store, entity: Entity) -> Import:
    """The import of the entity's items, which are fetched if none are stored."""
    if stored := store.current(items_of(entity)):
        return stored
    try:
        return fetch_items(store, [entity])[0]
    except CatalinkError as error:
        raise CatalinkError(
            f"no Wikidata items are stored for {entity}, and fetching them failed: {error}; "
            f"`importer wikidata {entity}` tries again, or reads a file given with --dump"
        ) from error


def refresh_items(store: Store, entity: Entity) -> Import:
    """The import of the entity's items, brought up to date unless they came from a file."""
    stored = store.current(items_of(entity))
    if stored and not is_live(stored):
        note(f"The items of {entity} came from {stored.source}, and are not fetched anew")
        return stored
    return fetch_items(store, [entity])[0]


def fetch_items(store: Store, entities: Sequence[Entity]) -> list[Import]:
    """Read the entities' items from Wikidata, taking only what is new or has changed."""
    from wikidata.live import open_live
    from wikidata.storing import reading_wikidata, store_items

    _require_selectors(entities)
    with reading_wikidata(store) as scratch, open_live(store.home) as source:
        return store_items(store, source, entities, scratch)


def unchanged_since(store: Store, entity: Entity, qids: Iterable[str]) -> dict[str, datetime]:
    """For those of the items that the entity's last fetch found: a time from which, until then, each was unchanged."""
    from wikidata.live import notebook_path
    from wikidata.notebook import open_notebook

    with open_notebook(notebook_path(store.home)) as notebook:
        noted = notebook.revisions.noted_at(set(qids).intersection(fetched_ids(store, entity)))
    return {qid: datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None) for qid, seconds in noted.items()}


def fetched_ids(store: Store, entity: Entity) -> list[str]:
    """Empty if the stored items came from a file, or are lost."""
    stored = store.current(items_of(entity))
    if not (stored and is_live(stored) and is_readable(store, stored)):
        return []
    return [qid for batch in open_columns(store, stored).batches(["id"]) for qid in batch["id"].to_pylist()]


def import_items(store: Store, entities: Sequence[Entity], path: Path) -> list[Import]:
    """Read the entities' items from a Wikidata JSON dump, or one entity's from an item file."""
    if _is_dump(path):
        from wikidata.dump import import_dump

        _require_selectors(entities)
        return import_dump(store, entities, path)
    if len(entities) > 1:
        raise CatalinkError(f"{path} is not a Wikidata JSON dump, and an item file serves one entity only")
    from wikidata.item_file import import_item_file

    return [import_item_file(store, entities[0], path)]


def is_live(stored: Import) -> bool:
    return bool(stored.details.get(LIVE))


def has_live_items(store: Store, entity: Entity) -> bool:
    """Items from a file never cause a request."""
    stored = store.current(items_of(entity))
    return stored is not None and is_live(stored)


def _require_selectors(entities: Sequence[Entity]) -> None:
    for entity in entities:
        if not entity.occupations and not entity.classes:
            raise CatalinkError(
                f"nothing says which items {entity.catalog} covers; "
                f"run `importer import {entity.catalog}` with --occupation QID or --class QID"
            )


def _is_dump(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once, which will not do for a dump.
        return False
    with open_dump(path) as stream:
        keys = {key.lower() for key in _TELLING_KEY.findall(stream.read(_HEAD_SIZE))}
    return bool(keys) and b"qid" not in keys
