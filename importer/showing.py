"""Finding one stored record by its identifier."""

from typing import Any

from records.catalogs import Catalog, Collection, all_entities, get_catalog
from runtime.errors import CatalinkError
from runtime.progress import note
from store.collections import find_records
from store.database import Store
from store.parts import WIKIDATA, items_of, records_of, redirects_of
from store.reading import look_up


def find_record(store: Store, catalog_name: str, identifier: str, collection_name: str | None = None) -> dict[str, Any]:
    """The record's fields. If two collections have the identifier, the first one's, with a note."""
    identifier = identifier.strip()
    if catalog_name.lower() == WIKIDATA:
        return _find_item(store, identifier.upper())
    catalog = get_catalog(catalog_name)
    collections = _imported_collections(store, catalog, identifier, collection_name)
    found = [record for each in collections for record in _records(store, each, identifier)]
    if not found:
        searched = " or ".join(each.name for each in collections)
        raise CatalinkError(f"no record {identifier} is among the imported {catalog.name} {searched}")
    for other in found[1:]:
        name = other["collection"]
        note(f"{catalog.name} {name} has a record {identifier} too; show it with --collection {name}")
    return found[0]


def _imported_collections(store: Store, catalog: Catalog, identifier: str, name: str | None) -> list[Collection]:
    named = [each for each in catalog.collections.values() if not name or name.lower() == each.name]
    if not named:
        choices = ", ".join(catalog.collections)
        raise CatalinkError(f"{catalog.name} has no collection {name!r}; choose from {choices}")
    fitting = [each for each in named if each.is_identifier(identifier)]
    if not fitting:
        raise CatalinkError(f"{identifier!r} does not have the form of an identifier of {catalog.label}")
    imported = [each for each in fitting if store.current(records_of(each))]
    if not imported:
        raise CatalinkError(
            f"no {catalog.name} {fitting[0].name} are imported; run `importer import {catalog.name}` first"
        )
    return imported


def _records(store: Store, collection: Collection, identifier: str) -> list[dict[str, Any]]:
    survivors = look_up(store, redirects_of(collection), "old_id", [identifier])["new_id"].to_pylist()
    about = {"collection": collection.name} | ({"redirected_from": identifier} if survivors else {})
    return [row | about for row in find_records(store, collection, survivors or [identifier]).to_pylist()]


def _find_item(store: Store, qid: str) -> dict[str, Any]:
    """An item can be stored for several entities. The latest copy is shown."""
    imports = {entity: stored for entity in all_entities() if (stored := store.current(items_of(entity)))}
    if not imports:
        raise CatalinkError("no Wikidata items are stored; run `importer wikidata CATALOG ENTITY` first")
    for entity in sorted(imports, key=lambda each: imports[each].imported_at, reverse=True):
        if found := look_up(store, items_of(entity), "id", [qid]).to_pylist():
            return found[0] | {"stored_for": str(entity)}
    raise CatalinkError(f"no item {qid} is among the stored Wikidata items")
