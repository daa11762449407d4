"""A small made-up catalog of people with their items, written straight into a store."""

import random
from dataclasses import dataclass, field

import pyarrow as pa

from records import schema
from records.catalogs import Entity, get_entity
from store.database import Store
from store.parts import items_of, links_of, records_of
from store.reading import read_part
from store.writing import replacing

OCCUPATIONS = ["Q33999", "Q2526255", "Q28389", "Q639669", "Q222344"]


@dataclass
class World:
    """Add to `records` and `items`, or change them, before `save`. `truth` maps unlinked items to their records."""

    entity: Entity
    records: list[dict] = field(default_factory=list)
    items: list[dict] = field(default_factory=list)
    truth: dict[str, str] = field(default_factory=dict)

    def add_record(self, *names, **fields):
        self.records.append({"id": f"nm{len(self.records) + 1:07d}", "names": list(names), **fields})
        return self.records[-1]["id"]

    def add_item(self, *names, tid=None, **fields):
        links = [f"{self.entity.collection.property}:{tid}"] if tid else []
        item = {"id": f"Q{len(self.items) + 1}", "kind": self.entity.kind, "names": list(names), **fields}
        self.items.append(item | {"identifiers": links + fields.get("identifiers", [])})
        return item["id"]

    def save(self, store: Store):
        with replacing(store) as replacement:
            replacement.write(records_of(self.entity.collection), [schema.from_rows(self.records)], source="made up")
            replacement.write(items_of(self.entity), [schema.from_rows(self.items)], source="made up")
        return self

    def links(self, store: Store) -> dict[str, dict]:
        table: pa.Table = read_part(store, links_of(self.entity))
        return {row["qid"]: row for row in table.to_pylist()}


def made_up_word(rng):
    syllables = (rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4)))
    return "".join(syllables).title()


def make_world(linked=400, unlinked=100, strangers=1000, seed=0):
    """IMDb people. Half of the unlinked items have a record, and one person in eight has a namesake."""
    rng, world = random.Random(seed), World(get_entity("imdb", "person"))
    given_names = [made_up_word(rng) for _ in range(60)]
    for number in range(linked + unlinked + strangers):
        name, year = f"{rng.choice(given_names)} {made_up_word(rng)}", rng.randint(1900, 2000)
        facts = {"occupations": rng.sample(OCCUPATIONS, 1), "gender": rng.choice(["female", "male"])}
        is_linked, has_item = number < linked, number < linked + unlinked
        tid = world.add_record(name, born=[str(year)], **facts) if is_linked or not has_item or number % 2 else None
        if number % 8 == 0:
            world.add_record(name, born=[str(year - rng.randint(5, 40))], occupations=rng.sample(OCCUPATIONS, 1))
        if has_item:
            label = name if number % 10 else name.replace(" ", f" {rng.choice(given_names)} ")
            qid = world.add_item(label, tid=tid if is_linked else None, born=[f"{year}-05-17"], **facts)
            if tid and not is_linked:
                world.truth[qid] = tid
    return world
