"""The made-up world as Wikidata would have it: item files, and the links that are there to be found."""

import json
from pathlib import Path
from typing import Any

from anyascii import anyascii

from catalink.demo.world import TRADES, Thing, World
from records.catalogs import Entity


def write_items(world: World, entity: Entity, folder: Path) -> Path:
    path = folder / f"made-up.{entity.catalog}.{entity.name}.jsonl"
    lines = [json.dumps(_item(thing, entity.catalog)) + "\n" for thing in world.items(entity.kind)]
    path.write_text("".join(lines), encoding="utf-8")
    return path


def true_links(world: World, entity: Entity) -> dict[str, str | None]:
    """Each unlinked item's record, or None where the catalog has none."""
    return {
        thing.qid: thing.identifier(entity.catalog) if thing.has_record else None
        for thing in world.items(entity.kind)
        if not thing.is_linked
    }


def _item(thing: Thing, catalog: str) -> dict[str, Any]:
    item: dict[str, Any] = {"qid": thing.qid, "name": [_label(thing)], "url": []}
    if thing.is_linked:
        item["tid"] = [thing.identifier(catalog)]
    return item if thing.is_bare else item | _facts(thing, catalog)


def _label(thing: Thing) -> str:
    """Sources seldom spell a name alike."""
    if thing.number % 3 == 0:
        return anyascii(thing.name)
    if thing.number % 7 == 0 and thing.kind == "person":
        return thing.name.replace(" ", " J. ")
    return thing.name


def _facts(thing: Thing, catalog: str) -> dict[str, Any]:
    kinds = ("person", "work") if catalog == "imdb" else ("person", "band", "work")
    facts = {
        "description": [f"made-up {thing.kind}"],
        "born": [[f"{thing.born}T00:00:00Z", 11 if thing.number % 2 else 9]],
        "url": [thing.url] if thing.number % 4 else [],
        "sex_or_gender": [thing.gender] if thing.gender else [],
        "place_of_birth": [thing.town] if thing.kind == "person" else [],
        "occupations": [TRADES[thing.trade]] if thing.trade else [],
        "genres": [thing.genre] if thing.genre else [],
        "related": [other.identifier(catalog) for other in thing.related_records(*kinds) if other.is_linked],
    }
    return {key: values for key, values in facts.items() if values}
