"""Discogs' masters as records and credits."""

from collections import Counter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import keep_identified, keep_rows
from importer.discogs import texts
from importer.discogs.artists import ARTISTS
from importer.discogs.xml_records import Element
from records import dates, lists
from records.catalogs import WORKS, get_catalog
from records.identifiers import are_identifiers
from records.schema import TEXTS

MASTERS = get_catalog("discogs").collections[WORKS]

_SINGLE = ("title", "year")
_LISTED = ("genres", "styles")
_CREDITED = ("artist_ids", "artist_names")
_ELEMENTS = pa.schema(
    [*((name, pa.string()) for name in ("id", *_SINGLE)), *((name, TEXTS) for name in _LISTED + _CREDITED)]
)


def master_records(elements: list[Element], skipped: Counter[str]) -> tuple[pa.Table, pa.Table]:
    """The records, and their credits."""
    rows = pa.Table.from_struct_array(pa.array(map(_children, elements), pa.struct(_ELEMENTS)))
    rows = keep_identified(rows, "id", MASTERS, skipped)
    dated = pc.match_substring_regex(rows["year"], r"^\s*\d{0,4}\s*$").fill_null(True)
    rows = keep_rows(rows, dated, "year is not a number", skipped)
    names = lists.whole(rows["artist_names"]).flatten()
    # "Various" is credited on hundreds of thousands of masters, which have nothing in common.
    real = pc.invert(texts.are_placeholder_names(names))
    performers = pc.if_else(real, texts.trimmed(texts.without_suffix(names)), None)
    records = {
        "id": rows["id"],
        "kind": pa.repeat("work", len(rows)),
        "names": lists.singletons(texts.trimmed(rows["title"])),
        "born": dates.from_columns(texts.trimmed(rows["year"]).cast(pa.int32())),
        "genres": lists.distinct(texts.trimmed_lists(lists.concatenate(rows["genres"], rows["styles"]))),
        "descriptions": lists.distinct(lists.replace_values(rows["artist_names"], performers)),
    }
    artists, owners = lists.flatten(rows["artist_ids"])
    credits = pa.table({"work": rows["id"].take(owners), "contributor": artists})
    return pa.table(records), credits.filter(pc.and_(real, are_identifiers(artists, ARTISTS)))


def _children(master: Element) -> dict[str, Any]:
    """Direct children only: a video has a title too."""
    found: dict[str, Any] = {"id": master.get("id")}
    for child in master:
        name = child.tag
        if name in _SINGLE:
            found[name] = child.text
        elif name in _LISTED:
            found[name] = [each.text for each in child]
        elif name == "artists":
            found["artist_ids"] = [each.findtext("id") for each in child]
            found["artist_names"] = [each.findtext("name") for each in child]
    return found
