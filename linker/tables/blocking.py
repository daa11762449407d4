"""Candidate pairs for tables, with the keys and the largest block chosen from the data.

Every row gets many keys. Rows are ranked for each other by the rare keys that they share, and each keeps its best.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, pairwise, product

import numpy as np
import pyarrow.compute as pc
from scipy import sparse
from scipy.spatial import KDTree

from linker.blocking.candidates import Candidates, best_candidates
from linker.blocking.keys import Keys, name_keys, sound_hashes
from linker.blocking.nearness import cells_of, in_space
from linker.tables.fields import NAMED, Field, first_copies
from records import lists
from records.column_kinds import Kind
from records.hashing import hash_texts, mix
from records.lists import Array
from records.sounds import skeletons
from runtime.parallel import map_partitions

CANDIDATES = 15  # for each row
NEAREST_PLACES = 5

_LARGEST_BLOCK = 1000
_HITS, _HITS_PER_ROW = 15_000_000, 15  # the work that blocking may do
_PAIRS, _PAIRS_PER_ROW = 500_000, 3  # and the work that it may leave
_HITS_AT_ONCE = 2_000_000
_JOINED_FIELDS = 6
# A field in which a row has no more equals than this is a key as it is, and is joined with no other.
_FEW_EQUALS = 3
_LEAST_SHARE_OF_BEST = 0.15
_NEIGHBOURHOOD = 2000  # metres


@dataclass(frozen=True)
class Sides:
    """How many rows each table has. A pair's first row is the lower, so it is in the left table."""

    left: int
    right: int | None = None  # None where one table is deduplicated

    @property
    def rows(self) -> int:
        return self.left + (self.right or 0)

    @property
    def all_pairs(self) -> int:
        return self.left * (self.left - 1) // 2 if self.right is None else self.left * self.right

    def pairs(self, first: Array, second: Array) -> Candidates:
        """Each once and in order, without those that are not to be compared."""
        low, high = np.minimum(first, second), np.maximum(first, second)
        wanted = low != high if self.right is None else (low < self.left) & (high >= self.left)
        return union(Candidates(low[wanted], high[wanted]))

    def random_pairs(self, count: int, random: np.random.Generator) -> Candidates:
        first = random.integers(self.left, size=count)
        return self.pairs(first, random.integers(0 if self.right is None else self.left, self.rows, size=count))


@dataclass(frozen=True)
class Blocking:
    pairs: Candidates
    strength: Array  # of the keys that each pair shares; infinite for a pair that was found in another way
    families: int  # of keys
    largest_block: int


def find_candidates(fields: list[Field], sides: Sides) -> Blocking:
    families = list(_families(fields))
    shared = list(map_partitions(lambda keys: _shared(keys(), sides), families))
    sizes, hits = (np.concatenate([getattr(each, name) for each in shared]) for name in ("sizes", "hits"))
    spent = np.bincount(sizes, hits, 3).cumsum()
    largest = max(int(spent.searchsorted(_HITS + _HITS_PER_ROW * sides.rows, side="right")) - 1, 2)
    matrix = sparse.hstack([shared.pop().vectors(largest, sides.rows) for _ in families], format="csr")
    ranked, rank = _best_pairs(matrix, sides)
    near = [_nearest(field, sides) for field in fields if field.kind == Kind.COORDINATE]
    others = union(_equal_rows(fields, sides), *near)
    pairs = union(ranked, others)
    strength = np.where(are_among(pairs, others), np.inf, 0)
    strength[~np.isinf(strength)] = rank[~are_among(ranked, others)]
    return Blocking(pairs, strength, len(families), largest)


def union(*pairs: Candidates) -> Candidates:
    """Each pair once, and in order. Sorting is many times quicker than `np.unique`, which hashes."""
    codes = np.sort(np.concatenate([each.codes() for each in pairs]))
    return Candidates.from_codes(codes[np.diff(codes, prepend=-1) != 0])


def are_among(pairs: Candidates, ordered: Candidates) -> Array:
    codes, known = pairs.codes(), np.append(ordered.codes(), -1)
    return known[known[:-1].searchsorted(codes)] == codes


def _families(fields: list[Field]) -> Iterator[Callable[[], Keys]]:
    # One family for the words of all columns, since a word may stand in the wrong one.
    if worded := [field for field in fields if field.kind in (*NAMED, Kind.TEXT)]:
        yield lambda: Keys.join(*map(_words, worded))
    for field in fields:
        if field.kind == Kind.COORDINATE:
            for name in (each for each in worded if each.kind in (Kind.TITLE, Kind.PERSON)):
                yield partial(_words_nearby, field, name)
        yield partial(_names if field.kind in (Kind.PERSON, Kind.TITLE) else _values, field)
    common = [field for field in fields if _equals(field) > _FEW_EQUALS or field.kind in (Kind.PERSON, Kind.ADDRESS)]
    common.sort(key=lambda field: -float(field.counts @ field.value_rarity))
    for first, second in combinations(common[:_JOINED_FIELDS], 2):
        yield partial(_joined, first, second)


def _equals(field: Field) -> float:
    return float(field.counts @ (field.counts - 1) / field.counts.sum())


def _of_rows(keys: Keys, field: Field) -> Keys:
    """From the keys of a field's values."""
    by_value = lists.group(keys.values, keys.owners, len(field.values))
    rows = np.flatnonzero(field.codes >= 0)
    values, owners = lists.flatten(by_value.take(field.codes[rows]))
    return Keys(lists.to_numpy(values), rows[owners].astype(np.int32))


def _values(field: Field) -> Keys:
    return Keys(field.codes.astype(np.uint64), np.arange(len(field.codes))).where(field.codes >= 0)


def _words(field: Field) -> Keys:
    return _of_rows(Keys(hash_texts(field.tokens.vocabulary)[field.tokens.codes], field.tokens.owners), field)


def _names(field: Field) -> Keys:
    keys = name_keys(field.tokens, [np.zeros(len(field.values), np.int16)])
    return _of_rows(Keys.join(keys["letters"], keys["sounds"]), field)


def _handles(field: Field) -> list[Array]:
    """For each row, what stands for the field in a joined key, or 0: the value, or how either end of a name sounds."""
    if field.kind not in NAMED:
        return [(field.codes + 1).astype(np.uint64)]
    tokens = field.tokens
    sounds = sound_hashes(skeletons(tokens.vocabulary)) + hash_texts(pc.utf8_slice_codeunits(tokens.vocabulary, 0, 1))
    ends = lists.offsets_of(tokens.sizes)
    chosen = [ends[:-1], ends[1:] - 1]
    if field.kind != Kind.PERSON:
        chosen = [lists.best_of_rows(field.token_rarity[tokens.codes], tokens.sizes)]
    return [np.where(field.codes >= 0, sounds[tokens.codes[at]][field.codes], np.uint64(0)) for at in chosen]


def _joined(first: Field, second: Field) -> Keys:
    rows = np.arange(len(first.codes), dtype=np.int32)
    both = product(_handles(first), _handles(second))
    return Keys.join(*(Keys(mix(ours) + theirs, rows).where((ours != 0) & (theirs != 0)) for ours, theirs in both))


def _words_nearby(place: Field, name: Field) -> Keys:
    words = _words(name)
    words = words.where(place.codes[words.owners] >= 0)
    grids = cells_of(in_space(*place.points), _NEIGHBOURHOOD).T
    return Keys.join(*(Keys(words.values + cells[place.codes[words.owners]], words.owners) for cells in grids))


def _nearest(field: Field, sides: Sides) -> Candidates:
    rows, points = np.flatnonzero(field.codes >= 0), in_space(*field.points)
    is_left = rows < sides.left
    ours, theirs = is_left, is_left if sides.right is None else ~is_left
    tree = KDTree(points[theirs])
    metres, found = tree.query(points[ours], NEAREST_PLACES + 1, distance_upper_bound=_NEIGHBOURHOOD)
    near = np.isfinite(metres)
    return sides.pairs(rows[ours][np.nonzero(near)[0]], rows[theirs][found[near]])


def _equal_rows(fields: list[Field], sides: Sides) -> Candidates:
    """Copies of a row may be more than a block holds, so each is paired with the first."""
    return sides.pairs(first_copies(fields), np.arange(sides.rows))


@dataclass(frozen=True)
class _Shared:
    """The keys of a family that pair any rows."""

    members: sparse.csc_array  # rows by keys
    sizes: Array
    hits: Array

    def vectors(self, largest: int, rows: int) -> sparse.csr_array:
        kept = self.members[:, np.flatnonzero(self.sizes <= largest)]
        sizes = np.diff(kept.indptr)
        kept.data = np.repeat(np.sqrt(np.log(1 + rows / sizes)).astype(np.float32), sizes)
        return kept.tocsr()


def _shared(keys: Keys, sides: Sides) -> _Shared:
    mask = np.uint64((1 << sides.rows.bit_length()) - 1)
    postings = np.sort(mix(keys.values) & ~mask | keys.owners.astype(np.uint64))
    postings = postings[np.diff(postings, prepend=~postings[:1]) != 0]
    blocks, rows = postings & ~mask, (postings & mask).astype(np.int32)
    sizes = np.diff(np.flatnonzero(np.diff(blocks, prepend=~blocks[:1])), append=len(blocks))
    on_left = lists.reduce_rows(np.add, (rows < sides.left).astype(np.int64), sizes, 0)
    hits = sizes * (sizes - 1) if sides.right is None else 2 * on_left * (sizes - on_left)
    useful = (hits > 0) & (sizes <= _LARGEST_BLOCK)
    rows = rows[np.repeat(useful, sizes)]
    contents = np.ones(len(rows), bool), rows, lists.offsets_of(sizes[useful]).astype(np.int32)
    return _Shared(sparse.csc_array(contents, shape=(sides.rows, int(useful.sum()))), sizes[useful], hits[useful])


def _best_pairs(matrix: sparse.csr_array, sides: Sides) -> tuple[Candidates, Array]:
    lengths = np.sqrt(matrix.power(2).sum(axis=1)).clip(1e-6)
    left, right = range(sides.left), range(sides.left, sides.rows)
    searches = [(left, left)] if sides.right is None else [(left, right), (right, left)]
    found = [part for ours, theirs in searches for part in _search(matrix, lengths, ours, theirs)]
    first, second, rank = map(np.concatenate, zip(*found, strict=True))
    codes = Candidates(np.minimum(first, second), np.maximum(first, second)).codes()
    order = np.argsort(codes)
    kept = order[np.diff(codes[order], prepend=-1) != 0]
    if len(kept) > (allowed := _PAIRS + _PAIRS_PER_ROW * sides.rows):
        kept = kept[np.sort(np.argpartition(-rank[kept], allowed)[:allowed])]
    return Candidates.from_codes(codes[kept]), rank[kept]


def _search(matrix: sparse.csr_array, lengths: Array, ours: range, theirs: range) -> Iterator[tuple[Array, ...]]:
    """Each of our rows' best among theirs, and the weight of the keys they share."""
    index = matrix[theirs.start : theirs.stop].T.tocsr()
    cost = np.cumsum((matrix @ np.diff(index.indptr))[ours.start : ours.stop] / 3)
    cuts = np.append(np.flatnonzero(np.diff(cost // _HITS_AT_ONCE, prepend=-1)), len(ours)) + ours.start

    def best(span: tuple[int, int]) -> tuple[Array, ...]:
        hits = matrix[span[0] : span[1]] @ index
        sizes = np.diff(hits.indptr)
        first, second = lists.owners_of(sizes), hits.indices + theirs.start
        rank = hits.data / lengths[second] * (first + span[0] != second)
        top = np.repeat(lists.reduce_rows(np.maximum, rank, sizes, 0), sizes)
        close = np.flatnonzero(rank > _LEAST_SHARE_OF_BEST * top)
        nothing = np.zeros(len(close), bool)
        kept = best_candidates(Candidates(first[close], close), rank[close], nothing, nothing, CANDIDATES).row
        return (first[kept] + span[0]).astype(np.int32), second[kept], hits.data[kept]

    return map_partitions(best, pairwise(cuts))
