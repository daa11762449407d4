"""Collective linking: a confident link of a work or band is evidence for the items that are tied to it.

Entities feed each other in one direction only, so that no two links can prop each other up.
"""

from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from records import lists, schema
from records.catalogs import Entity, get_catalog
from records.decisions import CONFIDENT
from store.collections import imports_of
from store.database import Store
from store.known_links import known_links
from store.pairs import without
from store.parts import items_of, links_of
from store.reading import read_part

# Works have the most to go on, a title and a year, and people the least.
_KINDS_IN_ORDER = ("work", "band", "person", "place", "other")


def in_linking_order(entities: Iterable[Entity]) -> list[Entity]:
    return sorted(entities, key=_turn)


def with_found_relations(store: Store, fed: Mapping[Entity, pa.Table], items: pa.Table) -> pa.Table:
    """The items, whose `related` also holds the records that the `earlier_links` lead to."""
    for earlier, links in fed.items():
        named_by_ours = _ties(items, ["ours", "qid"])
        naming_ours = _ties(read_part(store, items_of(earlier)), ["qid", "ours"]).select(["ours", "qid"])
        found = pa.concat_tables([named_by_ours, naming_ours]).join(links, "qid", join_type="inner")
        items = _add_related(items, found.sort_by("tid"))
    return items


def earlier_links(store: Store, entity: Entity) -> dict[Entity, pa.Table]:
    """The confident links that feed the entity."""
    earlier = [each for each in get_catalog(entity.catalog).entities.values() if _turn(each) < _turn(entity)]
    return {each: links for each in earlier if (links := _confident_links(store, each))}


def _turn(entity: Entity) -> int:
    return _KINDS_IN_ORDER.index(entity.kind)


def _confident_links(store: Store, entity: Entity) -> pa.Table | None:
    """Those made from the present dump, and not rejected since."""
    made = store.current(links_of(entity))
    if not made or made.details["imports"] != [each.token for each in imports_of(store, entity.collection)]:
        return None
    links = read_part(store, links_of(entity)).filter(pc.field("decision") == CONFIDENT)
    return without(links.select(["qid", "tid"]), known_links(store, entity).wrong)


def _ties(items: pa.Table, names: list[str]) -> pa.Table:
    others, owners = lists.flatten(lists.tagged(items["extras"], schema.UNLINKED_RELATED))
    return pa.table([items["id"].take(owners), others], names=names)


def _add_related(items: pa.Table, found: pa.Table) -> pa.Table:
    owners = lists.whole(pc.index_in(found["ours"], lists.whole(items["id"])))
    added = lists.group(
        lists.whole(found["tid"]).filter(owners.is_valid()), lists.to_numpy(owners.drop_null()), len(items)
    )
    related = lists.distinct(lists.concatenate(items["related"], added))
    return items.set_column(items.schema.get_field_index("related"), "related", related)
