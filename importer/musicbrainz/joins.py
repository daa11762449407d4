"""Joining MusicBrainz's tables on their integer keys, a batch at a time."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import keep_identified, keep_rows
from importer.musicbrainz.tables import Tables
from records import lists
from records.catalogs import Collection
from records.identifiers import are_identifiers


class Lookup:
    """The values that each key has, in their first order. Nulls are left out."""

    def __init__(self, keys: pa.Array, values: pa.Array) -> None:
        self._values = lists.whole(values)
        present = np.flatnonzero(lists.to_numpy(pc.and_(keys.is_valid(), self._values.is_valid())))
        numbers = _numbers(keys)[present]
        order = np.argsort(numbers, kind="stable")
        self._keys, self._positions = numbers[order], present[order].astype(np.int32)

    def all(self, keys: pa.Array) -> pa.Array:
        starts, sizes = self._spans(keys)
        return lists.from_sizes(self._values.take(self._positions[lists.ranges(starts, sizes)]), sizes)

    def first(self, keys: pa.Array) -> pa.Array:
        return lists.firsts(self.all(keys))

    def first_of_each(self, listed_keys: pa.Array) -> pa.Array:
        return lists.replace_values(listed_keys, self.first(listed_keys.flatten()))

    def _spans(self, keys: pa.Array) -> tuple[lists.Array, lists.Array]:
        # Searching in order keeps to memory that the last search has just read.
        numbers = _numbers(keys)
        order = np.argsort(numbers)
        starts, ends = np.empty((2, len(numbers)), np.int64)
        starts[order] = self._keys.searchsorted(numbers[order], "left")
        ends[order] = self._keys.searchsorted(numbers[order], "right")
        return starts, ends - starts


def lookup(tables: Tables, table: str, key: str, value: str) -> Lookup:
    rows = tables.read(table, key, value)
    return Lookup(rows[key], rows[value])


def gids_of(tables: Tables, table: str, collection: Collection) -> Lookup:
    """The public identifiers of a table's rows."""
    rows = tables.read(table, "id", "gid")
    return Lookup(rows["id"], pc.if_else(are_identifiers(rows["gid"], collection), rows["gid"], None))


def type_names(tables: Tables, table: str, seeded: dict[int, str]) -> dict[int, str]:
    """A table of types as the export has it, or else as MusicBrainz's server seeds it."""
    return {row["id"]: row["name"] for row in tables.read(table).to_pylist() if row["name"]} or seeded


def relationships(tables: Tables, table: str, links: pc.Expression, *, keep: bool) -> pa.Table:
    """A relationship table, with only or without the rows whose link meets the condition."""
    rows = tables.read(table)
    meets = pc.is_in(rows["link"], lists.whole(tables.read("link").filter(links)["id"]))
    return rows.filter(meets if keep else pc.invert(meets))


class Urls:
    """The URLs of artists or release groups. An ended relationship says that a URL is no longer theirs."""

    def __init__(self, tables: Tables, table: str) -> None:
        rows = relationships(tables, table, pc.field("ended") == "t", keep=False)
        self._numbers = Lookup(rows["entity0"], rows["entity1"])
        # Most of the url table belongs to releases and recordings.
        wanted = pc.unique(rows["entity1"])
        is_wanted = Lookup(wanted, wanted)
        found = [batch.filter(is_wanted.first(batch["id"]).is_valid()) for batch in tables.batches("url")]
        urls = pa.concat_tables(found) if found else tables.read("url")
        self._texts = Lookup(urls["id"], urls["url"])

    def of(self, owners: pa.Array) -> pa.Array:
        return lists.distinct(self._texts.first_of_each(self._numbers.all(owners)))


def redirects(tables: Tables, table: str, collection: Collection, skipped: Counter[str]) -> Iterator[pa.Table]:
    gids = gids_of(tables, table, collection)
    for rows in tables.batches(f"{table}_gid_redirect"):
        pairs = pa.table({"old_id": rows["gid"], "new_id": gids.first(rows["new_id"])})
        pairs = keep_identified(pairs, "old_id", collection, skipped)
        yield keep_rows(pairs, pairs["new_id"].is_valid(), "redirect to an unknown record", skipped)


def _numbers(keys: pa.Array) -> lists.Array:
    return lists.to_numpy(keys.fill_null(-1))
