"""Discogs' artists as records."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import keep_identified
from importer.columns import listed_values, placeholder_tags, tag
from importer.discogs import texts
from importer.discogs.xml_columns import columns_of
from importer.discogs.xml_records import Element
from records import lists
from records.catalogs import get_catalog
from records.identifiers import are_identifiers
from records.schema import NAMESAKE

ARTISTS = get_catalog("discogs").collections["artists"]

_SINGLE = {name: name for name in ("id", "name", "realname", "profile")}
_LINKED = ("members", "groups")
_LISTED = {
    **{name: (f"{name}/*", ".") for name in ("namevariations", "aliases", "urls")},
    # Older dumps give a member's identifier as an element, and the oldest give names alone.
    **{name: (f"{name}/*", "@id | self::id") for name in _LINKED},
}


def artist_records(block: Element, skipped: Counter[str]) -> pa.Table:
    rows = columns_of(block, _SINGLE, _LISTED, skipped)
    rows = keep_identified(rows.set_column(0, "id", texts.trimmed(rows["id"])), "id", ARTISTS, skipped)
    name, profile = texts.trimmed(rows["name"]), texts.trimmed(texts.without_markup(rows["profile"]))
    is_placeholder = pc.or_(texts.are_placeholder_names(name), texts.say_do_not_use(profile))
    related = lists.concatenate(rows["members"], rows["groups"])
    return pa.table(
        {
            "id": rows["id"],
            "kind": _kinds(rows),
            "names": _names(rows),
            "urls": lists.distinct(texts.trimmed_lists(rows["urls"])),
            "descriptions": lists.singletons(profile),
            "related": lists.distinct(lists.keep(related, are_identifiers(related.flatten(), ARTISTS))),
            "extras": listed_values(tag(NAMESAKE, texts.namesake_numbers(name)), placeholder_tags(is_placeholder)),
        }
    )


def _names(rows: pa.Table) -> pa.Array:
    own = listed_values(rows["name"], rows["realname"])
    names = texts.trimmed_lists(lists.concatenate(own, rows["namevariations"], rows["aliases"]))
    return lists.distinct(lists.replace_values(names, texts.without_suffix(names.flatten())))


def _kinds(rows: pa.Table) -> pa.Array:
    """The dump has no type: members imply a band, and groups alone a person."""
    has_members, has_groups = (pa.array(lists.lengths(rows[name]) > 0) for name in _LINKED)
    return pc.if_else(has_members, "band", pc.if_else(has_groups, "person", None))
