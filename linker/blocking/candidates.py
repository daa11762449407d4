"""Each item's best candidates: the union of its keys' blocks, ranked by likeness of name and rarity of key."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linker.blocking.foreign_keys import guessed_keys
from linker.blocking.index import Index
from linker.blocking.keys import Keys, familiar_keys, name_keys, signature_likeness, signatures
from linker.blocking.nearness import CELL_SIZES, cell_keys
from linker.foreign.sound_model import SoundModel
from linker.pairing.profiles import lacks_latin_name
from records import lists
from records.hashing import mix
from records.lifetimes import first_years
from records.lists import Array
from records.names import Tokens

MOST_NAMESAKES = 50

# A larger block is no key. A block of `letters` is cut to this size instead, since it holds the namesakes.
_LARGEST_BLOCK = {"letters": 1000, "sounds": 300, "token": 30, "dated": 200, "references": 20, "related": 200}
_LARGEST_BLOCK |= {"near": 100, "around": 500}
# What a hit adds to the likeness of the names, which is at most 1, when its block holds one record.
_WEIGHT = {"letters": 0.15, "sounds": 0.15, "token": 0.1, "dated": 0.15, "references": 2.0, "related": 0.4}
_WEIGHT |= {"near": 0.25, "around": 0.12}
_SAME_YEAR, _OTHER_YEAR = 0.1, -0.1
_LEAST_RANK = 0.35
_GUESS_WEIGHT = 0.03
_FOREIGN_WIDENING = 16


@dataclass(frozen=True)
class Candidates:
    """Pairs of an item's position and a record's row, grouped by item."""

    item: Array
    row: Array

    def where(self, mask: Array) -> "Candidates":
        return Candidates(self.item[mask], self.row[mask])

    def codes(self) -> Array:
        return self.item.astype(np.int64) << 32 | self.row

    @staticmethod
    def from_codes(codes: Array) -> "Candidates":
        return Candidates(codes >> 32, codes & 0xFFFFFFFF)


def record_keys(profiles: pa.Table, family: str) -> pa.Array:
    """The keys of a family that belongs to whole records."""
    if family in CELL_SIZES:
        return cell_keys(profiles, family)
    columns = ("urls", "identifiers") if family == "references" else (family,)
    return lists.map_values(scattered, lists.concatenate(*(profiles[column] for column in columns)))


def scattered(members: pa.Array) -> pa.Array:
    """Members of sets leave their high bits empty, and those are what a posting keeps."""
    return pa.array(mix(lists.to_numpy(members)))


def find_candidates(
    items: pa.Table, index: Index, families: list[str], sounds: SoundModel, closed: Array, own: Candidates, count: int
) -> Candidates:
    """`families` are those of whole records. A `closed` row is no candidate, except in the pairs `own`."""
    foreign = lacks_latin_name(items["scripts"])
    hits = _hits(items, index, families) + (_guessed_hits(items, index, sounds) if foreign.any() else [])
    item, row, likeness, bonus = map(np.concatenate, zip(*hits, strict=True))
    codes, wanted = Candidates(item, row).codes(), ~closed[row]
    if len(own.item):
        wanted[~wanted] = np.isin(codes[~wanted], own.codes())
    order = np.flatnonzero(wanted)[np.argsort(codes[wanted])]
    codes = codes[order]
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    if not len(starts):
        return Candidates.from_codes(codes)
    found = Candidates.from_codes(codes[starts])
    likeness = np.maximum.reduceat(likeness[order], starts)
    # Many names of one item repeat the same evidence, so their hits add up only so far.
    bonus = np.minimum(np.add.reduceat(bonus[order], starts), 3 * np.maximum.reduceat(bonus[order], starts))
    rank = likeness + bonus + _year_agreement(first_years(items["born"])[found.item], index.year[found.row])
    counts = np.where(foreign[found.item], _FOREIGN_WIDENING * count, count)
    return best_candidates(found, rank, likeness == 1, closed[found.row], counts)


def _hits(items: pa.Table, index: Index, record_families: list[str]) -> list[tuple[Array, ...]]:
    """For every posting of every key: the item, the row, how alike their names are, and the key's weight."""
    folded, item_of_name = lists.flatten(items["names"])
    names, years = Tokens.of_folded(folded), first_years(items["born"])[item_of_name]
    signature = signatures(names)
    keys = name_keys(names, _near(years))
    keys["letters"] = Keys.join(keys["letters"], familiar_keys(names))
    probes = {family: (each.values, item_of_name[each.owners], signature[each.owners]) for family, each in keys.items()}
    for family in record_families:
        values, owners = lists.flatten(record_keys(items, family))
        probes[family] = lists.to_numpy(values), owners, _main_signatures(items)[owners]
    return [_probe(index, family, *probe) for family, probe in probes.items()]


def _guessed_hits(items: pa.Table, index: Index, sounds: SoundModel) -> list[tuple[Array, ...]]:
    """Like `_hits`. A guess's chance, shared among its block, stands in for the likeness of names."""
    hits: list[tuple[Array, ...]] = []
    signature = _main_signatures(items)
    for family, guesses in guessed_keys(items, _near(first_years(items["born"])), sounds).items():
        blocks = index.blocks(family, guesses.keys.values)
        sizes = np.where(blocks.sizes <= _LARGEST_BLOCK[family], blocks.sizes, 0)
        slots, item = index.slots(blocks, sizes), np.repeat(guesses.keys.owners, sizes)
        by_chance = np.repeat(0.65 + 0.025 * np.log2(guesses.chance / sizes.clip(1)), sizes)
        likeness = (by_chance + 0.35 * signature_likeness(signature[item], index.signature[slots])).astype(np.float32)
        hits.append(_worthy(index, item, slots, likeness, np.full(len(item), _GUESS_WEIGHT, np.float32)))
    return hits


def _main_signatures(items: pa.Table) -> Array:
    return signatures(Tokens.of_folded(lists.firsts(items["names"]).fill_null("")))


def _near(years: Array) -> list[Array]:
    return [np.where(years != 0, years + shift, 0) for shift in (0, -1, 1)]


def _probe(index: Index, family: str, keys: Array, item: Array, signature: Array) -> tuple[Array, ...]:
    first = np.unique(mix(keys + mix(item)) ^ signature, return_index=True)[1]
    blocks, largest = index.blocks(family, keys[first]), _LARGEST_BLOCK[family]
    sizes = np.where(blocks.sizes <= largest, blocks.sizes, largest if family == "letters" else 0)
    slots = index.slots(blocks, sizes)
    likeness = signature_likeness(np.repeat(signature[first], sizes), index.signature[slots])
    weight = (_WEIGHT[family] / (1 + np.log10(blocks.sizes.clip(1)))).astype(np.float32)
    return _worthy(index, np.repeat(item[first], sizes), slots, likeness, np.repeat(weight, sizes))


def _worthy(index: Index, item: Array, slots: Array, likeness: Array, weight: Array) -> tuple[Array, ...]:
    kept = np.flatnonzero(likeness + 2 * weight >= _LEAST_RANK)
    return item[kept], index.row[slots[kept]], likeness[kept], weight[kept]


def _year_agreement(ours: Array, theirs: Array) -> Array:
    agreement = np.where(np.abs(ours - theirs) <= 1, _SAME_YEAR, _OTHER_YEAR)
    return np.where((ours != 0) & (theirs != 0), agreement, 0)


def best_candidates(found: Candidates, rank: Array, namesake: Array, own: Array, count: int | Array) -> Candidates:
    """Each item's `count` best, and its namesakes. An `own` pair is kept if it ranks, but takes nobody's place."""
    order = np.argsort(found.item * 1000.0 - rank, kind="stable")
    found, namesake, counted = found.where(order), namesake[order], ~own[order]
    sizes = np.bincount(found.item)

    def ahead(mask: Array) -> Array:
        """How many of the item's better candidates the mask holds."""
        totals = lists.offsets_of(mask)
        return totals[:-1] - np.repeat(totals[lists.offsets_of(sizes)[:-1]], sizes)

    return found.where((ahead(counted) < count) | (namesake & (ahead(counted & namesake) < MOST_NAMESAKES)))
