"""Answering queries with the stored Wikidata items."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.blocking.candidates import Candidates, find_candidates, record_keys
from linker.blocking.index import Index
from linker.blocking.nearness import POSITION
from linker.options import Options
from linker.pairing.pairs import Pairs
from linker.serving.answers import Answerer
from linker.serving.desk import NO_PAIRS, Desk, Found
from records import lists, schema
from records.lists import Array
from runtime.parallel import map_partitions
from store.derived import Columns, batch_writer, folder_for, remove_outdated
from store.known_links import known_links
from store.pairs import are_in, union
from store.parts import SUBCLASSES
from store.reading import open_columns
from store.scattered_rows import ScatteredRows
from store.verdicts import newest_verdict

_ITEMS_AT_ONCE = 20_000
_KEYED_FIELDS = ["urls", "identifiers", *POSITION]


class ItemAnswerer(Answerer):
    """Finds the stored items. The query takes the record's part in each pair, as the model has learnt it."""

    def __init__(self, desk: Desk, options: Options) -> None:
        super().__init__(desk, options)
        stored = desk.job.inputs.items
        columns = open_columns(desk.store, stored)
        self._items, self._index = ScatteredRows(columns), Index(columns, stored.rows)
        self._qids = lists.whole(
            pa.concat_tables([columns.schema.empty_table().select([0]), *columns.batches([])])["id"]
        )
        self._profiles = ScatteredRows(_profiles(desk, columns, self._index))
        self._closed, self._read_up_to = np.zeros(stored.rows, bool), -1
        self._follow_verdicts()
        self._families = [family for family in desk.families if family != "related"]
        for family in self._families:
            self._index.add_family(family, _KEYED_FIELDS, partial(self._keys, family))

    def look_up(self, identifier: str) -> dict[str, Any] | None:
        row = pc.index(self._qids, identifier).as_py()
        return self._items.take(np.array([row])).to_pylist()[0] if row >= 0 else None

    def _follow_verdicts(self) -> None:
        store, entity = self._desk.store, self._desk.entity
        if (newest := newest_verdict(store, entity.collection)) != self._read_up_to:
            known = known_links(store, entity)
            self._linked, self._wrong, self._read_up_to = union(known.taken), known.wrong, newest

    def _stated(self, tids: pa.Array, owners: Array) -> Candidates:
        self._follow_verdicts()
        links = self._linked.filter(pc.is_in(self._linked["tid"], tids))
        held = pa.table({"tid": tids, "query": owners}).join(links, "tid", join_type="inner")
        rows = np.flatnonzero(lists.to_numpy(pc.is_in(self._qids, lists.whole(held["qid"]))))
        at = lists.to_numpy(pc.index_in(held["qid"], self._qids.take(rows)).fill_null(-1))
        return Candidates(lists.to_numpy(held["query"])[at >= 0], rows[at[at >= 0]])

    def _find(self, queries: pa.Table, stated: Candidates) -> Found:
        desk, job = self._desk, self._desk.job
        asked = desk.profile(queries)
        # The model hears sounds only on the item's side, so a query in another script is blocked as it is spelt.
        latin = lists.from_sizes(np.zeros(len(asked), np.int8), np.ones(len(asked), np.int64))
        spelt = asked.set_column(asked.column_names.index("scripts"), "scripts", latin)
        blocked = find_candidates(
            spelt, self._index, self._families, job.sounds, self._closed, NO_PAIRS, job.candidates
        )
        found = Candidates.from_codes(np.union1d(blocked.codes(), stated.codes()))
        items = self._items.take(found.row)
        features = desk.compare(self._profiles.take(found.row), asked, np.arange(len(items)), found.item)
        return desk.scored(Pairs(found, lists.whole(items["id"]), features), items)

    def _ruled_out(self, found: Found, tids: pa.Array, owners: Array) -> Array:
        """For a query that names its record: an item that is linked to another, or whose link to it was rejected."""
        named = lists.firsts(lists.group(tids, owners, owners.max() + 1)).to_pylist()
        asked = [named[at] if at < len(named) else None for at in found.pairs.candidates.item.tolist()]
        links = pa.table({"qid": found.pairs.tid, "tid": pa.array(asked, pa.string()).fill_null("")})
        linked = self._linked["qid"].filter(pc.is_in(self._linked["qid"], found.pairs.tid))
        excluded = pc.or_(are_in(links, self._wrong), pc.is_in(links["qid"], lists.whole(linked)))
        return lists.to_numpy(excluded) & np.isin(found.pairs.candidates.item, owners)

    def _keys(self, family: str, items: pa.Table) -> pa.Array:
        return record_keys(self._desk.profile(schema.complete(items.drop_columns("names"))), family)


def _profiles(desk: Desk, items: Columns, index: Index) -> Columns:
    """Items are far richer than queries, so they are cleaned once, and not for each request."""
    sources = [desk.job.inputs.items, *desk.job.target.imports, *filter(None, [desk.store.current(SUBCLASSES)])]
    # The index is named after the code that cleans.
    path = folder_for(desk.store, sources) / f"profiles-{index.path.name}.arrow"
    if not path.exists():
        remove_outdated(path, "profiles-*")
        batches = (
            batch[at : at + _ITEMS_AT_ONCE] for batch in items.batches() for at in range(0, len(batch), _ITEMS_AT_ONCE)
        )
        with batch_writer(path, desk.profile(items.schema.empty_table()).schema) as write:
            for profiles in map_partitions(desk.profile, batches):
                write(profiles)
    return Columns(path)
