"""A catalog's blocking keys as sorted arrays on disk, built once for each import.

A posting is one 64-bit integer: the high bits of a key, then the slot of a name. Each record has at least
one slot, and a key of the whole record points at its first.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from linker.blocking.index_files import open_arrays
from linker.blocking.keys import NAME_FAMILIES, Keys, name_keys, signatures
from linker.software import software
from records import dates, lists, schema
from records.hashing import hash_texts
from records.lifetimes import first_years
from records.lists import Array
from records.names import split_names, without_qualifier
from runtime.cluster import distribute
from runtime.errors import CatalinkError
from runtime.progress import tracked
from store.arrays import map_array
from store.derived import Columns, remove_outdated

_POSTING = np.uint64
_KINDS = {**dict.fromkeys(NAME_FAMILIES, _POSTING), "signature": np.uint64, "row": np.int32, "year": np.int16}


@dataclass(frozen=True)
class Blocks:
    """For each key asked for, a run of postings."""

    postings: Array
    starts: Array
    sizes: Array


@dataclass(frozen=True)
class _Batch:
    """Where one of the catalog's batches stands among its rows and slots."""

    number: int
    first_row: int
    first_slot: int
    slot_mask: np.uint64

    def postings(self, keys: Keys) -> Array:
        """The keys' owners are slots, counted from the batch's first."""
        return keys.values & ~self.slot_mask | (keys.owners + self.first_slot).astype(_POSTING)


_Work = Callable[[Columns, _Batch], dict[str, Array]]


class Index:
    def __init__(self, records: Columns, rows: int, folder: Path | None = None) -> None:
        """A cluster's worker is given the `folder`."""
        self._records, self.rows = records, rows
        self._folder = folder or records.folder / f"index-{software()}"
        if not folder:
            remove_outdated(self._folder, "index-*")
        self._arrays = self._open("names", _KINDS, _index_names, NAME_FAMILIES)
        self.signature, self.row, self.year = (self._arrays[name] for name in ("signature", "row", "year"))

    def __reduce__(self) -> tuple[Any, ...]:
        return Index, (self._records, self.rows, self._folder)

    @property
    def path(self) -> Path:
        return self._folder

    def add_family(self, family: str, fields: list[str], keys_of: Callable[[pa.Table], pa.Array]) -> None:
        """Index the list of integers that `keys_of` gives for each record, unless that is done already."""

        def index_batch(records: Columns, batch: _Batch) -> dict[str, Array]:
            found = records.batch(batch.number, ["names", *fields])
            values, owners = lists.flatten(keys_of(found))
            return {family: batch.postings(Keys(lists.to_numpy(values), lists.offsets_of(_slot_counts(found))[owners]))}

        if family not in self._arrays:
            self._arrays |= self._open(family, {family: _POSTING}, index_batch, [family])

    def blocks(self, family: str, keys: Array) -> Blocks:
        if family not in self._arrays:  # On a worker.
            self._arrays[family] = map_array(self._folder / family, _POSTING)
        postings, mask = self._arrays[family], _slot_mask(len(self.row))
        # Probing in order, for a block's start and then its end, keeps the search in the processor's cache.
        distinct, position = np.unique(keys, return_inverse=True)
        starts, ends = postings.searchsorted(np.column_stack([distinct & ~mask, distinct | mask])).T
        return Blocks(postings, starts[position], (ends - starts)[position])

    def slots(self, blocks: Blocks, sizes: Array) -> Array:
        """The first `sizes` slots of each block, one block after another."""
        return (blocks.postings[lists.ranges(blocks.starts, sizes)] & _slot_mask(len(self.row))).view(np.int64)

    def token_counts(self, tokens: pa.Array) -> Array:
        """How many of the catalog's names hold each folded token."""
        return self.blocks("token", hash_texts(tokens)).sizes

    def _open(self, subject: str, kinds: Mapping[str, Any], work: _Work, ordered: Collection[str]) -> dict[str, Array]:
        try:
            return open_arrays(self._folder, kinds, partial(self._each_batch, subject, work), ordered)
        except (OSError, CatalinkError) as error:
            if self._records.path.exists():
                raise
            raise CatalinkError("an import has replaced the records meanwhile; run the command again") from error

    def _each_batch(self, subject: str, work: _Work) -> Iterator[dict[str, Array]]:
        sizes = np.array([(len(each), _slot_counts(each).sum()) for each in self._records.batches(["names"])])
        rows, slots = (lists.offsets_of(each).tolist() for each in sizes.reshape(-1, 2).T)
        batches = [_Batch(number, rows[number], slots[number], _slot_mask(slots[-1])) for number in range(len(sizes))]
        found = distribute(partial(work, self._records), batches, self._records.path)
        return tracked(f"Indexing {subject}", found, len(batches))


def _slot_mask(slot_count: int) -> np.uint64:
    """No slot has all of its bits set."""
    return np.uint64((1 << slot_count.bit_length()) - 1)


def _slot_counts(records: pa.Table) -> Array:
    return lists.lengths(schema.complete(records, schema.fields("names"))["names"]).clip(1)


def _index_names(columns: Columns, batch: _Batch) -> dict[str, Array]:
    """The postings; the signature and the row of each slot; and the year of each record."""
    records = schema.complete(columns.batch(batch.number, ["names", "born"]), schema.fields("names", "born"))
    names, years = lists.whole(records["names"]), first_years(dates.parse(records["born"]))
    nameless = lists.lengths(names) == 0
    if nameless.any():
        names = lists.concatenate(names, lists.from_sizes(pa.repeat("", int(nameless.sum())), nameless))
    tokens, owners = split_names(without_qualifier(names.flatten())), lists.owners_of(lists.lengths(names))
    postings = {family: batch.postings(keys) for family, keys in name_keys(tokens, [years[owners]]).items()}
    return postings | {"signature": signatures(tokens), "row": owners + batch.first_row, "year": years}
