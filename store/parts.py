"""Parts: the units that an import replaces, and what the packages that meet in the store call them."""

from dataclasses import dataclass

from records.catalogs import Collection, Entity
from store.row_models import Holding, Link, Record, Redirect, Row, Subclass

WIKIDATA = "wikidata"
LINKS = "links"


@dataclass(frozen=True)
class Part:
    catalog: str
    name: str
    model: type[Row]

    @property
    def table_name(self) -> str:
        return f"{self.catalog}_{self.name}"


def records_of(collection: Collection) -> Part:
    return Part(collection.catalog, collection.name, Record)


def redirects_of(collection: Collection) -> Part:
    return Part(collection.catalog, f"{collection.name}_redirects", Redirect)


def items_of(entity: Entity) -> Part:
    """An item is linked when its `identifiers` hold one for the entity's collection."""
    return Part(WIKIDATA, f"{entity.catalog}_{entity.name}", Record)


def holdings_of(collection: Collection) -> Part:
    """Every statement of the collection's identifiers on any item, the deprecated ones included."""
    return Part(WIKIDATA, f"{collection.catalog}_{collection.name}_holdings", Holding)


def links_of(entity: Entity) -> Part:
    return Part(LINKS, f"{entity.catalog}_{entity.name}", Link)


SUBCLASSES = Part(WIKIDATA, "subclasses", Subclass)
# Every merged item that a fetch has met, with the item that it went into.
ITEM_REDIRECTS = Part(WIKIDATA, "redirects", Redirect)
