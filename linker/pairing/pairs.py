"""From items to compared pairs: clean, block, fetch the candidates, compare. Training and linking share this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.blocking.candidates import Candidates, best_candidates, find_candidates
from linker.features.compare import compare, make_comparer
from linker.foreign.sound_model import SoundModel
from linker.pairing.job import Job
from linker.pairing.profiles import MOST_NAMES, lacks_latin_name
from linker.pairing.target import Target
from records import lists
from records.lists import Array
from runtime.cluster import distribute
from runtime.progress import note, step

_NAMES_PER_BATCH, _BATCHES_PER_SCAN = 12_000, 32
_LEAST_NAMES = 3  # An item with fewer names costs about as much.
_BITS_FOR_A_YEAR = 5

_Span = tuple[int, int]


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


def find_pairs(items: pa.Table, job: Job, search: Search, finish: Callable[[Pairs], Pairs] | None = None) -> Pairs:
    """`finish` is applied to each partition's pairs where they are made, so that not all of them have to be held."""
    finder = _Finder(job.target, job.sounds, job.usual_words, job.target.record_families(items), search, finish)
    batches: list[Pairs] = []
    bad_items, bad_rows = set(), set()
    spans = _spans(items)
    with step("Finding and comparing candidates", 2 * len(spans)) as advance:
        for first in range(0, len(spans), _BATCHES_PER_SCAN):
            blocked = []
            # A slice would take the whole table along to a worker.
            parts = ((span, items.take(np.arange(*span))) for span in spans[first : first + _BATCHES_PER_SCAN])
            for batch in distribute(finder.block, parts, job.target.index.path):
                blocked.append(batch)
                bad_items.update(batch.profiles["id"].filter(batch.profiles["impossible_date"]).to_pylist())
                advance(1)
            for pairs, impossible in distribute(finder.measure, _with_records(blocked, job.target)):
                batches.append(pairs)
                bad_rows.update(impossible.tolist())
                advance(1)
    _report_impossible_dates(len(bad_items), len(bad_rows))
    return Pairs(
        Candidates.from_codes(np.concatenate([batch.candidates.codes() for batch in batches])),
        pa.concat_arrays([batch.tid for batch in batches]),
        pd.concat([batch.features for batch in batches], ignore_index=True),
    )


@dataclass(frozen=True)
class _Blocked:
    start: int  # the position of the batch's first item
    profiles: pa.Table
    found: Candidates


@dataclass(frozen=True)
class _Finder:
    """All that a partition needs. It goes to a cluster's workers, so it has no way into the store."""

    target: Target
    sounds: SoundModel
    usual_words: Array
    families: list[str]
    search: Search
    finish: Callable[[Pairs], Pairs] | None

    def block(self, batch: tuple[_Span, pa.Table]) -> _Blocked:
        (span, items), search, index = batch, self.search, self.target.index
        profiles, own = self.target.cleaner.profile(items), _within(search.own, span)
        found = find_candidates(profiles, index, self.families, self.sounds, search.closed, own, search.count)
        codes = np.union1d(found.codes(), _within(search.added, span).codes())
        return _Blocked(span[0], profiles, Candidates.from_codes(codes))

    def measure(self, batch: tuple[_Blocked, pa.Table]) -> tuple[Pairs, Array]:
        """The pairs, and the rows of the candidates that have an impossible date."""
        blocked, theirs = batch[0], self.target.cleaner.profile(batch[1])
        found, comparer = blocked.found, make_comparer(self.target.rarity, self.sounds, self.usual_words)
        distinct, position = np.unique(found.row, return_inverse=True)
        features = compare(comparer, blocked.profiles, theirs, found.item, position)
        tids = lists.whole(theirs["id"]).take(position)
        pairs = Pairs(Candidates(found.item + blocked.start, found.row), tids, features)
        pairs = narrowed(pairs, lacks_latin_name(blocked.profiles["scripts"])[found.item], self.search)
        return self.finish(pairs) if self.finish else pairs, distinct[lists.to_numpy(theirs["impossible_date"])]


def _spans(items: pa.Table) -> list[_Span]:
    """Batches of about equal work, and at least one."""
    names = lists.offsets_of(lists.lengths(items["names"]).clip(_LEAST_NAMES, MOST_NAMES))[:-1]
    return list(pairwise([0, *np.flatnonzero(np.diff(names // _NAMES_PER_BATCH)) + 1, len(items)]))


def _with_records(blocked: list[_Blocked], target: Target) -> Iterator[tuple[_Blocked, pa.Table]]:
    """Each batch with its candidates' records, all fetched in one scan of the catalog."""
    wanted = np.zeros(target.rows, bool)
    for batch in blocked:
        wanted[batch.found.row] = True
    rows = np.flatnonzero(wanted)
    records = target.take(rows)
    for batch in blocked:
        yield batch, records.take(rows.searchsorted(np.unique(batch.found.row)))


def narrowed(pairs: Pairs, foreign: Array, search: Search) -> Pairs:
    """Keys rank a name in another script poorly, so it gets many candidates, and its sound then picks the best."""
    if not foreign.any():
        return pairs
    found, features = pairs.candidates, pairs.features
    agreement = (features["born_gap"] <= 1) * 1.0 - (features["born_gap"] > 1)
    agreement += 3.0 * (features[["url_exact", "identifiers_shared", "related_shared", "name_exact"]] > 0).sum(axis=1)
    rank = (features["sounds_like"].fillna(0) + _BITS_FOR_A_YEAR * agreement).to_numpy()
    best = best_candidates(found, rank, features["name_exact"].to_numpy() == 1, search.closed[found.row], search.count)
    return pairs.where(~foreign | np.isin(found.codes(), np.append(best.codes(), search.added.codes())))


def _within(pairs: Candidates, span: _Span) -> Candidates:
    inside = pairs.where((pairs.item >= span[0]) & (pairs.item < span[1]))
    return Candidates(inside.item - span[0], inside.row)


def _report_impossible_dates(items: int, records: int) -> None:
    if items or records:
        note(f"Impossible dates were left out of the evidence: {items:,} items, {records:,} candidates.")
