"""From items to compared pairs: clean, block, fetch the candidates, compare. Training and linking share this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.blocking.candidates import CANDIDATES, Candidates, find_candidates
from linker.features.compare import compare
from linker.target import Target
from records import lists
from records.lists import Array
from runtime.parallel import map_partitions
from runtime.progress import note, step

_ITEMS_PER_BATCH = 4000


@dataclass(frozen=True)
class Pairs:
    """Candidates with their features, grouped by item."""

    candidates: Candidates
    tid: pa.Array
    features: pd.DataFrame

    def where(self, mask: Array) -> "Pairs":
        return Pairs(self.candidates.where(mask), self.tid.filter(mask), self.features[mask].reset_index(drop=True))


@dataclass(frozen=True)
class Search:
    """Which records the items may be paired with."""

    closed: Array  # marks the rows that are taken
    own: Candidates  # pairs that blocking may find although their row is closed
    added: Candidates  # pairs to compare whether or not blocking finds them
    count: int = CANDIDATES


def find_pairs(items: pa.Table, target: Target, search: Search) -> Pairs:
    families = target.record_families(items)
    starts = range(0, max(len(items), 1), _ITEMS_PER_BATCH)

    def block(start: int) -> tuple[pa.Table, Candidates]:
        profiles = target.cleaner.profile(items.slice(start, _ITEMS_PER_BATCH))
        own, added = _within(search.own, start), _within(search.added, start)
        found = find_candidates(profiles, target.index, families, search.closed, own, search.count)
        return profiles, Candidates.from_codes(np.union1d(found.codes(), added.codes()))

    def measure(batch: tuple[pa.Table, Candidates]) -> tuple[pd.DataFrame, pa.Array, Array]:
        profiles, found = batch
        distinct, position = np.unique(found.row, return_inverse=True)
        theirs = target.cleaner.profile(records.take(rows.searchsorted(distinct)))
        features = compare(profiles, theirs, found.item, position, target.rarity)
        return (
            features,
            lists.whole(theirs["id"]).take(position),
            distinct[lists.to_numpy(theirs["impossible_date"])],
        )

    blocked, measured = [], []
    with step("Finding candidates", len(starts)) as advance:
        for batch in map_partitions(block, starts):
            blocked.append(batch)
            advance(1)
    item = np.concatenate([found.item + start for start, (_, found) in zip(starts, blocked, strict=True)])
    candidates = Candidates(item, np.concatenate([found.row for _, found in blocked]))
    with step("Comparing", len(starts)) as advance:
        rows = np.unique(candidates.row)
        records = target.take(rows)
        for result in map_partitions(measure, blocked):
            measured.append(result)
            advance(1)
    features, tids, bad_rows = zip(*measured, strict=True)
    bad_items = [profiles["id"].filter(profiles["impossible_date"]).to_pylist() for profiles, _ in blocked]
    _report_impossible_dates(len(set().union(*bad_items)), len(np.unique(np.concatenate(bad_rows))))
    return Pairs(candidates, pa.concat_arrays(tids), pd.concat(features, ignore_index=True))


def _within(pairs: Candidates, start: int) -> Candidates:
    inside = pairs.where((pairs.item >= start) & (pairs.item < start + _ITEMS_PER_BATCH))
    return Candidates(inside.item - start, inside.row)


def _report_impossible_dates(items: int, records: int) -> None:
    if items or records:
        note(f"Impossible dates were left out of the evidence: {items:,} items, {records:,} candidates.")
