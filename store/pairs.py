"""Links as sets: tables of `qid` and `tid`, compared and followed through merges a column at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.catalogs import Collection
from store.database import Store
from store.ledger import Merge
from store.parts import ITEM_REDIRECTS, redirects_of
from store.reading import read_part
from store.row_models import Redirect

PAIR = pa.schema([("qid", pa.string()), ("tid", pa.string())])

# A longer chain of redirects is taken for a loop.
_MOST_HOPS = 8


def table_of(rows: Iterable[Sequence[Any]], schema: pa.Schema = PAIR) -> pa.Table:
    columns = list(map(list, zip(*rows, strict=True)))
    return pa.table(columns, schema=schema) if columns else schema.empty_table()


def as_tuples(links: pa.Table) -> list[tuple[str, str]]:
    return list(zip(links["qid"].to_pylist(), links["tid"].to_pylist(), strict=True))


def union(*tables: pa.Table) -> pa.Table:
    joined = pa.concat_tables([table.select(PAIR.names) for table in tables])
    return joined.group_by(PAIR.names, use_threads=False).aggregate([])


def are_in(links: pa.Table, others: pa.Table) -> pa.ChunkedArray:
    return pc.is_in(_keys(links), lists.whole(_keys(others)))


def without(links: pa.Table, others: pa.Table) -> pa.Table:
    return links.filter(pc.invert(are_in(links, others))) if len(others) else links


def survivors(identifiers: pa.ChunkedArray, redirects: pa.Table) -> pa.ChunkedArray:
    """Each identifier, or the one at the end of its chain of redirects."""
    for _ in range(_MOST_HOPS):
        found = pc.index_in(identifiers, lists.whole(redirects["old_id"]))
        if found.null_count == len(found):
            break
        identifiers = pc.coalesce(redirects["new_id"].take(found), identifiers)
    return identifiers


class Merges:
    """The merges on both sides of a collection's links."""

    def __init__(self, store: Store, collection: Collection) -> None:
        with store.session() as session:
            seen = table_of(session.query(Merge.old_id, Merge.new_id), Redirect.arrow_schema())
        self.items = pa.concat_tables([seen, read_part(store, ITEM_REDIRECTS)])
        self.records = read_part(store, redirects_of(collection))

    def of_records(self, links: pa.Table) -> pa.Table:
        return _followed(links, "tid", self.records)

    def of_both(self, links: pa.Table) -> pa.Table:
        """A merged item's rows come under both of its ids, since stored items may date from before."""
        links = self.of_records(links)
        moved = _followed(links, "qid", self.items)
        return pa.concat_tables([links, moved.filter(pc.not_equal(moved["qid"], links["qid"]))])


def _followed(links: pa.Table, name: str, redirects: pa.Table) -> pa.Table:
    return links.set_column(links.schema.get_field_index(name), name, survivors(links[name], redirects))


def _keys(links: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(links["qid"], links["tid"], " ")
