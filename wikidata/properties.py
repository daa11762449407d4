"""The Wikidata properties that records are made from."""

from dataclasses import dataclass
from functools import cache

from records import schema
from records.catalogs import WORKS, Collection, Entity, get_catalog

INSTANCE_OF, SUBCLASS_OF, OCCUPATION, GENDER = "P31", "P279", "P106", "P21"
BIRTH_PLACE, DEATH_PLACE, COORDINATES = "P19", "P20", "P625"

# Birth name, pseudonym, name in native language, official name, title.
NAMES = ("P1477", "P742", "P1559", "P1448", "P1476")

# For each kind of record: the first of these that an item has gives the date.
BORN = {
    "person": ("P569",),
    "band": ("P571", "P2031"),  # inception, start of work period
    "work": ("P577", "P580", "P1191", "P571"),  # publication, start, first performance, inception
    "place": ("P571", "P1619"),  # inception, opening
    "other": ("P571", "P580", "P577", "P585"),  # inception, start, publication, point in time
}
DIED = {
    "person": ("P570",),
    "band": ("P576", "P2032"),
    "work": ("P582",),
    "place": ("P576", "P3999"),  # dissolved or demolished, closure
    "other": ("P576", "P582"),
}
DATES = frozenset(pid for by_kind in (BORN, DIED) for pids in by_kind.values() for pid in pids)

# Fields and tags that hold the labels of other items.
LABELLED_FIELDS = {
    "birth_places": (BIRTH_PLACE, "P740"),  # location of formation
    "death_places": (DEATH_PLACE,),
    "places": ("P27", "P495", "P551", "P937"),  # citizenship, country of origin, residence, work location
    "genres": ("P136",),
}
LABELLED_TAGS = {schema.GIVEN_NAME: ("P735",), schema.FAMILY_NAME: ("P734",)}
# Administrative territory, location, headquarters. A country is left out: it would let any namesake in it agree.
WHEREABOUTS = ("P131", "P276", "P159")

# From a work to its makers: cast, voice, presenter, director, screenwriter, producer, executive producer,
# creator, cinematographer, editor, crew, composer, lyricist, performer.
CREDITS = (
    *("P161", "P725", "P371", "P57", "P58", "P162", "P1431"),
    *("P170", "P344", "P1040", "P3092", "P86", "P676", "P175"),
)
MEMBERSHIPS = ("P463", "P361", "P527")  # member of, part of, has part
NOTABLE_WORK = "P800"


def labelled_fields(kind: str) -> dict[str, tuple[str, ...]]:
    """Millions of items state their whereabouts, so those are looked up only for the kinds that need them."""
    return LABELLED_FIELDS | ({"places": WHEREABOUTS} if kind in ("place", "other") else {})


@cache
def labelled(kind: str) -> tuple[str, ...]:
    return tuple(pid for pids in (labelled_fields(kind) | LABELLED_TAGS).values() for pid in pids)


ITEM_VALUED = frozenset(
    (INSTANCE_OF, OCCUPATION, GENDER, NOTABLE_WORK, *labelled("person"), *WHEREABOUTS, *CREDITS, *MEMBERSHIPS)
)


@dataclass(frozen=True)
class Relation:
    """How an item is tied to others that hold an identifier of the collection."""

    collection: Collection
    outgoing: tuple[str, ...]  # stated on the item
    incoming: tuple[str, ...]  # stated on the other item


def relations_of(entity: Entity) -> list[Relation]:
    if entity.collection.is_own:  # A table names no related records.
        return []
    catalog = get_catalog(entity.catalog)
    if entity.collection.name == WORKS:
        return [Relation(each, CREDITS, ()) for each in catalog.collections.values() if each.name != WORKS]
    relations = [
        Relation(each, (NOTABLE_WORK,), CREDITS) for each in catalog.collections.values() if each.name == WORKS
    ]
    if any(each.kind == "band" for each in catalog.entities.values()):
        relations.append(Relation(entity.collection, MEMBERSHIPS, MEMBERSHIPS))
    return relations


@cache
def ties_stated_by(entity: Entity) -> tuple[str, ...]:
    """The properties in which the entity's items name their related items."""
    return tuple(dict.fromkeys(pid for relation in relations_of(entity) for pid in relation.outgoing))


def selectors_of(entity: Entity) -> dict[str, tuple[str, ...]]:
    """The classes that select the entity's items, with their subclasses, by the property that names them."""
    return {pid: roots for pid, roots in ((OCCUPATION, entity.occupations), (INSTANCE_OF, entity.classes)) if roots}
