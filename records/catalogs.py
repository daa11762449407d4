"""What each catalog and entity is, as declared in data/catalogs.toml or, for a user's table, in the workspace."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from records.declared import declared
from runtime.errors import CatalinkError

if TYPE_CHECKING:
    from records.own_catalogs import Declaration

# Every catalog calls its collection of works this; the other collection holds those who make them.
WORKS = "works"
# Tags the identifiers of a table for which Wikidata has no property yet.
NO_PROPERTY = "P0"

_ANY_IDENTIFIER = r"[^\x00-\x1f]+"


@dataclass(frozen=True)
class Collection:
    """The records of a catalog that one Wikidata property points at."""

    catalog: str
    name: str
    property: str
    pattern: str
    url: str
    is_own: bool = False  # a user's table

    def page_of(self, identifier: str) -> str:
        """Empty if the records have no pages."""
        return self.url.replace("{}", quote(identifier, safe="/:@,;$!*()"))

    def is_identifier(self, text: str) -> bool:
        return re.fullmatch(self.pattern, text, re.ASCII) is not None


@dataclass(frozen=True)
class Entity:
    """A selection of Wikidata items, to be linked against one collection."""

    name: str
    collection: Collection
    kind: str
    occupations: tuple[str, ...]
    classes: tuple[str, ...]

    @property
    def catalog(self) -> str:
        return self.collection.catalog

    @property
    def selection(self) -> tuple[object, ...]:
        """All that its stored items depend on."""
        return str(self), self.collection.property, self.occupations, self.classes

    def __str__(self) -> str:
        return f"{self.catalog} {self.name}"


@dataclass(frozen=True)
class Catalog:
    name: str
    label: str
    item: str | None
    collections: dict[str, Collection]
    entities: dict[str, Entity]


@cache
def built_in_catalogs() -> dict[str, Catalog]:
    return {name: _catalog(name, declaration) for name, declaration in declared("catalogs").items()}


def all_catalogs() -> dict[str, Catalog]:
    from records.own_catalogs import declarations  # It loads the settings, which `--help` need not wait for.

    own = {name: each for name, each in declarations().items() if name not in built_in_catalogs()}
    return built_in_catalogs() | {name: own_catalog(name, each) for name, each in own.items()}


def own_catalog(name: str, declaration: "Declaration") -> Catalog:
    """A table has one collection, and one entity that is named after its kind."""
    property, kind = declaration.property or NO_PROPERTY, declaration.kind
    collection = Collection(name, "records", property, _ANY_IDENTIFIER, declaration.url, is_own=True)
    entity = Entity(kind, collection, kind, declaration.occupations, declaration.classes)
    return Catalog(name, name, declaration.item, {collection.name: collection}, {kind: entity})


def all_entities() -> list[Entity]:
    return [entity for catalog in all_catalogs().values() for entity in catalog.entities.values()]


def get_catalog(name: str) -> Catalog:
    if catalog := built_in_catalogs().get(name.lower()) or all_catalogs().get(name.lower()):
        return catalog
    raise CatalinkError(f"unknown catalog {name!r}; choose from {', '.join(all_catalogs())}")


def get_entity(catalog_name: str, name: str) -> Entity:
    catalog = get_catalog(catalog_name)
    if entity := catalog.entities.get(name.lower()):
        return entity
    raise CatalinkError(f"{catalog.name} has no entity {name!r}; choose from {', '.join(catalog.entities)}")


def _catalog(name: str, declaration: dict[str, Any]) -> Catalog:
    collections = {key: Collection(name, key, **value) for key, value in declaration["collections"].items()}
    entities = {
        key: Entity(
            key,
            collections[value["collection"]],
            value["kind"],
            tuple(value.get("occupations", ())),
            tuple(value.get("classes", ())),
        )
        for key, value in declaration["entities"].items()
    }
    return Catalog(name, declaration["label"], declaration["item"], collections, entities)
