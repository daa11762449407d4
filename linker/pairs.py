"""From items to compared pairs: clean, block, fetch the candidates, compare. Training and linking share this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.blocking.candidates import Candidates, best_candidates, find_candidates
from linker.features.compare import compare, make_comparer
from linker.job import Job
from linker.profiles import lacks_latin_name
from records import lists
from records.lists import Array
from runtime.parallel import map_partitions
from runtime.progress import note, tracked

_ITEMS_PER_BATCH = 4000
_BITS_FOR_A_YEAR = 5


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
    count: int


def find_pairs(items: pa.Table, job: Job, search: Search) -> Pairs:
    target, comparer = job.target, make_comparer(job.target.rarity, job.sounds)
    families = target.record_families(items)
    starts = range(0, max(len(items), 1), _ITEMS_PER_BATCH)

    def block(start: int) -> tuple[int, pa.Table, Candidates]:
        profiles, own = target.cleaner.profile(items.slice(start, _ITEMS_PER_BATCH)), _within(search.own, start)
        found = find_candidates(profiles, target.index, families, job.sounds, search.closed, own, search.count)
        return start, profiles, Candidates.from_codes(np.union1d(found.codes(), _within(search.added, start).codes()))

    def measure(batch: tuple[int, pa.Table, Candidates]) -> tuple[Pairs, Array]:
        start, profiles, found = batch
        distinct, position = np.unique(found.row, return_inverse=True)
        theirs = target.cleaner.profile(records.take(rows.searchsorted(distinct)))
        features = compare(comparer, profiles, theirs, found.item, position)
        pairs = Pairs(Candidates(found.item + start, found.row), lists.whole(theirs["id"]).take(position), features)
        foreign = lacks_latin_name(profiles["scripts"])[found.item]
        return _narrowed(pairs, foreign, search), distinct[lists.to_numpy(theirs["impossible_date"])]

    blocked = list(tracked("Finding candidates", map_partitions(block, starts), len(starts)))
    rows = np.unique(np.concatenate([found.row for _, _, found in blocked]))
    records = target.take(rows)
    batches, bad_rows = zip(*tracked("Comparing", map_partitions(measure, blocked), len(starts)), strict=True)
    bad_items = [profiles["id"].filter(profiles["impossible_date"]).to_pylist() for _, profiles, _ in blocked]
    _report_impossible_dates(len(set().union(*bad_items)), len(np.unique(np.concatenate(bad_rows))))
    return Pairs(
        Candidates.from_codes(np.concatenate([batch.candidates.codes() for batch in batches])),
        pa.concat_arrays([batch.tid for batch in batches]),
        pd.concat([batch.features for batch in batches], ignore_index=True),
    )


def _narrowed(pairs: Pairs, foreign: Array, search: Search) -> Pairs:
    """Keys rank a name in another script poorly, so it gets many candidates, and its sound then picks the best."""
    if not foreign.any():
        return pairs
    found, features = pairs.candidates, pairs.features
    agreement = (features["born_gap"] <= 1) * 1.0 - (features["born_gap"] > 1)
    agreement += 3.0 * (features[["url_exact", "identifiers_shared", "related_shared", "name_exact"]] > 0).sum(axis=1)
    rank = (features["sounds_like"].fillna(0) + _BITS_FOR_A_YEAR * agreement).to_numpy()
    best = best_candidates(found, rank, features["name_exact"].to_numpy() == 1, search.closed[found.row], search.count)
    return pairs.where(~foreign | np.isin(found.codes(), np.append(best.codes(), search.added.codes())))


def _within(pairs: Candidates, start: int) -> Candidates:
    inside = pairs.where((pairs.item >= start) & (pairs.item < start + _ITEMS_PER_BATCH))
    return Candidates(inside.item - start, inside.row)


def _report_impossible_dates(items: int, records: int) -> None:
    if items or records:
        note(f"Impossible dates were left out of the evidence: {items:,} items, {records:,} candidates.")
