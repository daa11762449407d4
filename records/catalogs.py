"""What each catalog and entity is, as declared in data/catalogs.toml."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from records.declared import declared
from runtime.errors import CatalinkError

# Every catalog calls its collection of works this; the other collection holds those who make them.
WORKS = "works"


@dataclass(frozen=True)
class Collection:
    """The records of a catalog that one Wikidata property points at."""

    catalog: str
    name: str
    property: str
    pattern: str
    url: str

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

    def __str__(self) -> str:
        return f"{self.catalog} {self.name}"


@dataclass(frozen=True)
class Catalog:
    name: str
    label: str
    item: str
    collections: dict[str, Collection]
    entities: dict[str, Entity]


@cache
def all_catalogs() -> dict[str, Catalog]:
    return {name: _catalog(name, declaration) for name, declaration in declared("catalogs").items()}


def all_entities() -> list[Entity]:
    return [entity for catalog in all_catalogs().values() for entity in catalog.entities.values()]


def get_catalog(name: str) -> Catalog:
    if catalog := all_catalogs().get(name.lower()):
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
