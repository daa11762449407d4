"""What is known already about an entity's links: which are right, which wrong, which records are taken."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.catalogs import Collection, Entity, get_catalog
from store.database import Store
from store.parts import holdings_of, items_of, redirects_of
from store.reading import open_columns, read_part


@dataclass(frozen=True)
class KnownLinks:
    """Tables of `qid` and `tid`, in which the catalog's redirects are followed."""

    right: pa.Table  # links to learn from
    wrong: pa.Table  # never to be proposed, and learnt from as wrong links
    taken: pa.Table  # every link that any item holds: neither its item nor its record is to be linked


def known_links(store: Store, entity: Entity) -> KnownLinks:
    collection = entity.collection
    holdings = read_part(store, holdings_of(collection))
    deprecated = pc.equal(holdings["rank"], "deprecated")
    siblings = [
        each for each in get_catalog(entity.catalog).entities.values() if each.collection == collection
    ]
    stated = {each: stated_links(store, each) for each in siblings}
    taken = [*stated.values(), holdings.filter(pc.invert(deprecated)).select(["qid", "tid"])]
    tables = stated[entity], holdings.filter(deprecated).select(["qid", "tid"]), pa.concat_tables(taken)
    redirects = read_part(store, redirects_of(collection))
    return KnownLinks(*(_redirected(table, redirects) for table in tables))


def stated_links(store: Store, entity: Entity) -> pa.Table:
    """The links that the entity's stored items state."""
    stored = store.current(items_of(entity))
    batches = open_columns(store, stored).batches(["identifiers"]) if stored else []
    empty = pa.schema([("qid", pa.string()), ("tid", pa.string())]).empty_table()
    found = [_links_in(batch, entity.collection) for batch in batches if "identifiers" in batch.column_names]
    return pa.concat_tables([empty, *found])


def _links_in(items: pa.Table, collection: Collection) -> pa.Table:
    tids, owners = lists.flatten(lists.tagged(items["identifiers"], collection.property))
    return pa.table({"qid": items["id"].take(owners), "tid": tids})


def _redirected(links: pa.Table, redirects: pa.Table) -> pa.Table:
    survivors = redirects["new_id"].take(pc.index_in(links["tid"], lists.whole(redirects["old_id"])))
    return links.set_column(1, "tid", pc.coalesce(survivors, links["tid"]))
