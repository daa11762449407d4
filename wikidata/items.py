"""Getting an entity's items into the store."""

from records.catalogs import Entity
from runtime.errors import CatalinkError
from store.database import Store
from store.models import Import
from store.parts import WIKIDATA, Part, items_of
from store.row_models import Redirect

ITEM_REDIRECTS = Part(WIKIDATA, "redirects", Redirect)


def ensure_items(store: Store, entity: Entity) -> Import:
    """The import of the entity's items."""
    if stored := store.current(items_of(entity)):
        return stored
    raise CatalinkError(f"no Wikidata items are stored for {entity}; run `importer wikidata {entity}` first")


def refresh_items(store: Store, entity: Entity) -> Import:
    """The import of the entity's items, brought up to date."""
    return ensure_items(store, entity)
