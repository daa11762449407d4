"""The catalog's side of a run: its records, their index, and how they are cleaned."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.blocking.candidates import scattered
from linker.blocking.index import Index
from linker.blocking.nearness import CELL_SIZES, POSITION, cell_keys
from linker.features import sets
from linker.pairing.profiles import Cleaner
from records import lists, schema, urls
from records.catalogs import Collection, Entity
from records.hashing import hash_texts
from records.lists import Array
from runtime.parallel import map_partitions, read_ahead
from store.collections import imports_of, open_collection
from store.database import Store
from store.derived import Columns, folder_for
from store.models import Import
from store.parts import SUBCLASSES
from store.reading import read_part

# Counts up to this one are alike. Else a namesake would look commoner in training, where the true
# record is always counted, than in linking, where it may not exist.
_RAREST_COUNT = 4


class Target:
    def __init__(self, store: Store, entity: Entity) -> None:
        self.imports, self._records = _current(store, entity.collection)
        self.rows = self.imports[0].rows
        empty = set(self.imports[0].columns) - {name for name, count in self.imports[0].filled.items() if count}
        self._fields = set(self._records.schema.names) - (empty - {"related"})
        self.cleaner = Cleaner(entity, self._fields, read_part(store, SUBCLASSES))
        self.index = Index(self._records, self.rows)

    def record_families(self, items: pa.Table) -> list[str]:
        """The families of keys, beyond names, that both sides can have. Each is indexed on first use."""
        sources = {
            "references": (["urls", "identifiers"], self._reference_keys),
            "related": (["related"], _related_keys),
        }
        families = []
        for family, (fields, keys_of) in sources.items():
            if self._fields.intersection(fields) and any(lists.lengths(items[each]).any() for each in fields):
                self.index.add_family(family, fields, keys_of)
                families.append(family)
        if self._fields.issuperset(POSITION) and items["latitude"].null_count < len(items):
            for family in CELL_SIZES:
                self.index.add_family(family, POSITION, partial(cell_keys, family=family))
                families.append(family)
        return families

    def rarity(self, tokens: pa.Array) -> Array:
        """Each folded token's information in the catalog, in whole bits."""
        return np.rint(np.log2(2 + self.rows / self.index.token_counts(tokens).clip(_RAREST_COUNT)))

    def locate(self, tids: pa.Array, take: Callable[[Array], pa.Table] | None = None) -> Array:
        """The row of each identifier, or -1 where the catalog has none. `take` fetches rows in place of a scan."""
        self.index.add_family("ids", ["id"], lambda batch: lists.singletons(pa.array(hash_texts(batch["id"]))))
        blocks = self.index.blocks("ids", hash_texts(tids))
        asked, rows = lists.owners_of(blocks.sizes), self.index.row[self.index.slots(blocks, blocks.sizes)]
        # A posting keeps only part of the hash, so the identifier itself has the last word.
        distinct, position = np.unique(rows, return_inverse=True)
        found = take(distinct) if take else self.take(distinct, ["id"])
        same = lists.to_numpy(pc.equal(found["id"].take(position), tids.take(asked)))
        located = np.full(len(tids), -1, np.int64)
        located[asked[same]] = rows[same]
        return located

    def take(self, rows: Array, fields: list[str] | None = None) -> pa.Table:
        """The records at sorted rows."""
        pieces, first = [], 0
        for batch in read_ahead(self._records.batches(fields)):
            start, end = rows.searchsorted([first, first + len(batch)])
            pieces.append(batch.take(rows[start:end] - first))
            first += len(batch)
        return pa.concat_tables(pieces).combine_chunks()

    def placeholders(self) -> Array:
        """The rows of records that stand for nobody."""
        if "extras" not in self._fields:
            return np.zeros(0, np.int64)
        marks = (lists.tagged(batch["extras"], schema.PLACEHOLDER) for batch in self._records.batches(["extras"]))
        return np.flatnonzero(np.concatenate([lists.lengths(each) for each in marks]))

    def backlinks(self) -> tuple[pa.Array, Array]:
        """The QIDs that the catalog's records point at, and the row of each such record."""
        if "urls" not in self._fields:
            return pa.array([], pa.string()), np.zeros(0, np.int64)
        batches = self._records.batches(["urls"])
        found = map_partitions(lambda batch: lists.map_values(urls.wikidata_items, batch["urls"]), batches)
        return lists.flatten(lists.distinct(pa.concat_arrays(list(found))))

    def _reference_keys(self, records: pa.Table) -> pa.Array:
        addresses, identifiers = self.cleaner.references(schema.complete(records))
        texts = lists.concatenate(lists.map_values(urls.canonical, addresses), identifiers)
        return lists.map_values(scattered, sets.of_texts(texts))


def _current(store: Store, collection: Collection) -> tuple[list[Import], Columns]:
    """The imports with their own records, even if another import lands between the two readings."""
    while True:
        imports, records = imports_of(store, collection), open_collection(store, collection)
        if records.folder == folder_for(store, imports):
            return imports, records


def _related_keys(records: pa.Table) -> pa.Array:
    return lists.map_values(scattered, sets.of_texts(records["related"]))
