"""A catalog's blocking keys as sorted arrays, built once for each import.

A posting is one 64-bit integer: the high bits of a key, then the slot of a name. Each record has at least
one slot, and a key of the whole record points at its first.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
import pyarrow as pa

from linker.blocking.keys import NAME_FAMILIES, Keys, name_keys, signatures
from records import dates, lists, schema
from records.hashing import hash_texts
from records.lifetimes import first_years
from records.lists import Array
from records.names import split_names, without_qualifier
from runtime.parallel import map_partitions
from runtime.progress import step
from store.arrays import kept_arrays
from store.derived import Columns


@dataclass(frozen=True)
class Blocks:
    """For each key asked for, a run of postings."""

    postings: Array
    starts: Array
    sizes: Array


class Index:
    def __init__(self, records: Columns, rows: int) -> None:
        self._records, self.rows = records, rows
        self._folder = records.folder / f"index-{cleaning_fingerprint()}"
        self._arrays = kept_arrays(self._folder, [*NAME_FAMILIES, "signature", "row", "year"], self._build)
        self.signature, self.row, self.year = (self._arrays[name] for name in ("signature", "row", "year"))

    def add_family(self, family: str, fields: list[str], keys_of: Callable[[pa.Table], pa.Array]) -> None:
        """Index the list of integers that `keys_of` gives for each record, unless that is done already."""

        def build() -> dict[str, Array]:
            parts, first_row = [], 0
            with step(f"Indexing {family}", self.rows) as advance:
                for found in map_partitions(keys_of, self._records.batches(fields)):
                    values, owners = lists.flatten(found)
                    slots = self._first_slots[owners + first_row]
                    parts.append(self._postings(Keys(lists.to_numpy(values), slots), len(self.row)))
                    first_row += len(found)
                    advance(len(found))
            return {family: _sorted(parts)}

        if family not in self._arrays:
            self._arrays |= kept_arrays(self._folder, [family], build)

    def blocks(self, family: str, keys: Array) -> Blocks:
        postings, mask = self._arrays[family], _slot_mask(len(self.row))
        # Probing in order keeps the search in the processor's cache.
        distinct, position = np.unique(keys, return_inverse=True)
        starts, ends = postings.searchsorted(distinct & ~mask), postings.searchsorted(distinct | mask, side="right")
        return Blocks(postings, starts[position], (ends - starts)[position])

    def slots(self, blocks: Blocks, sizes: Array) -> Array:
        """The first `sizes` slots of each block, one block after another."""
        return (blocks.postings[lists.ranges(blocks.starts, sizes)] & _slot_mask(len(self.row))).astype(np.int64)

    def token_counts(self, tokens: pa.Array) -> Array:
        """How many of the catalog's names hold each folded token."""
        return self.blocks("token", hash_texts(tokens)).sizes

    @cached_property
    def _first_slots(self) -> Array:
        return lists.offsets_of(np.bincount(self.row, minlength=self.rows))

    def _build(self) -> dict[str, Array]:
        counts = [_slot_counts(batch) for batch in self._records.batches(["names"])]
        first_slots = lists.offsets_of(np.array([each.sum() for each in counts]))

        def index_batch(numbered: tuple[int, pa.Table]) -> dict[str, Array]:
            keys, signature, years = _describe(numbered[1])
            shifted = {name: Keys(each.values, each.owners + first_slots[numbered[0]]) for name, each in keys.items()}
            postings = {name: self._postings(each, int(first_slots[-1])) for name, each in shifted.items()}
            return {**postings, "signature": signature, "year": years}

        parts: dict[str, list[Array]] = {name: [] for name in (*NAME_FAMILIES, "signature", "year")}
        with step("Indexing names", self.rows) as advance:
            for found in map_partitions(index_batch, enumerate(self._records.batches(["names", "born", "extras"]))):
                for name, values in found.items():
                    parts[name].append(values)
                advance(len(found["year"]))
            ordered = map_partitions(lambda family: _sorted(parts.pop(family)), NAME_FAMILIES)
            arrays = dict(zip(NAME_FAMILIES, ordered, strict=True))
        rows = lists.owners_of(np.concatenate(counts)).astype(np.int32)
        return {**arrays, **{name: np.concatenate(values) for name, values in parts.items()}, "row": rows}

    @staticmethod
    def _postings(keys: Keys, slot_count: int) -> Array:
        return keys.values & ~_slot_mask(slot_count) | keys.owners.astype(np.uint64)


@cache
def cleaning_fingerprint() -> str:
    """Changes with the code and word lists that keys come from, so that an upgrade never meets an old index."""
    folders = files("records"), files("records") / "data", files("linker.blocking")
    sources = [file for folder in folders for file in folder.iterdir() if file.name.endswith((".py", ".toml"))]
    digest = hashlib.sha256()
    for source in sorted([*sources, files("linker") / "profiles.py"], key=str):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


def _slot_mask(slot_count: int) -> np.uint64:
    return np.uint64((1 << slot_count.bit_length()) - 1)


def _slot_counts(records: pa.Table) -> Array:
    return lists.lengths(schema.complete(records, schema.fields("names"))["names"]).clip(1)


def _describe(records: pa.Table) -> tuple[dict[str, Keys], Array, Array]:
    """The keys and the signature of each slot, and the year of each record."""
    records = schema.complete(records, schema.fields("names", "born", "extras"))
    names, years = lists.whole(records["names"]), first_years(dates.parse(records["born"]))
    nameless = lists.lengths(names) == 0
    if nameless.any():
        names = lists.concatenate(names, lists.from_sizes(pa.repeat("", int(nameless.sum())), nameless))
    tokens = split_names(without_qualifier(names.flatten()))
    return name_keys(tokens, [np.repeat(years, lists.lengths(names))]), signatures(tokens), years


def _sorted(parts: list[Array]) -> Array:
    postings = np.concatenate(parts)
    parts.clear()
    postings.sort()
    return postings
