"""Item files: Wikidata items in soweego's JSON Lines layout."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from records import schema
from records.catalogs import Entity
from records.dates import format_date
from runtime.files import line_blocks, open_dump
from store.database import Store
from store.models import Import
from store.parts import items_of
from store.writing import replacing


def import_item_file(store: Store, entity: Entity, path: Path) -> Import:
    with replacing(store) as replacement:
        return replacement.write(items_of(entity), _batches(path, entity), source=str(path))


def _batches(path: Path, entity: Entity) -> Iterator[pa.Table]:
    with open_dump(path) as stream:
        for block in line_blocks(stream, path, 16 << 20, 16 << 20):
            yield schema.from_rows(_record(orjson.loads(line), entity) for line in block.splitlines())


def _record(item: dict[str, Any], entity: Entity) -> dict[str, Any]:
    genders = item.get("sex_or_gender", ())
    return {
        "id": item["qid"],
        "kind": entity.kind,
        "names": [*item["name"], *item.get("birth_name", ()), *item.get("pseudonym", ())],
        "born": _dates(item.get("born", ())),
        "died": _dates(item.get("died", ())),
        "gender": next((gender for gender in ("female", "male") if gender in genders), None),
        "birth_places": item.get("place_of_birth"),
        "death_places": item.get("place_of_death"),
        "urls": item.get("url"),
        "identifiers": [f"{entity.collection.property}:{tid}" for tid in item.get("tid", ())],
        "occupations": item.get("occupations"),
        "genres": item.get("genres"),
        "descriptions": item.get("description"),
        "related": item.get("related"),
        "extras": [
            f"{tag}:{name}" for tag in (schema.GIVEN_NAME, schema.FAMILY_NAME) for name in item.get(tag, ())
        ],
    }


def _dates(pairs: list[tuple[str, int]]) -> list[str]:
    found = []
    for stamp, precision in pairs:
        year, month, day = map(int, stamp.partition("T")[0].rsplit("-", 2))
        found.append(format_date(year, month, day, precision))
    return [date for date in found if date]
