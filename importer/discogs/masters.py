"""Discogs' masters as records and credits."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import keep_identified, keep_rows
from importer.discogs import texts
from importer.discogs.artists import ARTISTS
from importer.discogs.xml_columns import columns_of
from importer.discogs.xml_records import Element
from records import dates, lists
from records.catalogs import WORKS, get_catalog
from records.identifiers import are_identifiers

MASTERS = get_catalog("discogs").collections[WORKS]

# Direct children only: a video has a title too.
_SINGLE = {"id": "@id", "title": "title", "year": "year"}
_LISTED = {
    "genres": ("genres/*", "."),
    "styles": ("styles/*", "."),
    "artist_ids": ("artists/*", "id"),
    "artist_names": ("artists/*", "name"),
}


def master_records(block: Element, skipped: Counter[str]) -> tuple[pa.Table, pa.Table]:
    """The records, and their credits."""
    rows = columns_of(block, _SINGLE, _LISTED, skipped)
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
