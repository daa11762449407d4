"""The second pass, over the running text: which pages hold each name, and each page's most telling words."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from records import lists
from records.lists import Array
from records.sorted_keys import counted, find, pick, runs
from records.text_keys import LONGEST_NAME, SPARE_BITS, extended, tokens_of_column, words_of
from runtime.cluster import distribute
from store.anchors import ARRAYS, DictionaryWriter
from store.arrays import map_array

# A page keeps a few words, and one more for each few distinct ones that it has.
_FEWEST_WORDS, _WORDS_PER_KEPT, _MOST_WORDS = 8, 8, 128
_IS_NAME, _BEGINS_NAME = 1, 2
_SLOTS_PER_NAME, _MOST_SLOTS = 16, 1 << 28
_PIECE = 1 << 20


@dataclass
class _Tables:
    """Mapped where they are first used, which may be on a worker, and only once: a new map is slow at first."""

    folder: Path

    @cached_property
    def arrays(self) -> list[Array]:
        kinds = ARRAYS | {"sieve": "u1"}
        return [
            map_array(self.folder / name, kinds[name]) for name in ("sieve", "names", "vocabulary", "vocabulary_pages")
        ]


def count_words(texts: pa.Array) -> tuple[Array, Array, Array]:
    """Each distinct pair of a text and a word, in order, and how often it occurs."""
    return _count_words(*tokens_of_column(texts))


def write_holders(
    batches: Iterable[pa.Table], beginnings: Iterable[Array], writer: DictionaryWriter, page_count: int
) -> None:
    """A batch has the columns page, text and names: the keys of the page's links, in its running text or not."""
    _write_sieve(writer.folder / "sieve", writer.written("names"), beginnings)
    holding = np.zeros(writer.size("names"), np.uint32)
    word_starts, word_counts = np.zeros(page_count, np.int64), np.zeros(page_count, np.uint8)
    read = partial(_read, _Tables(writer.folder), writer.size("sample_pages"))
    for rows, counts, pages, words, sizes in distribute(read, batches, reads=writer.folder / "sieve"):
        holding[rows] += counts
        word_starts[pages], word_counts[pages] = writer.size("words") + lists.offsets_of(sizes)[:-1], sizes
        writer.add(words=words)
    writer.add(holding_pages=holding, word_starts=word_starts, word_counts=word_counts)


def _write_sieve(path: Path, names: Array, beginnings: Iterable[Array]) -> None:
    """One look into this table rules out most runs of tokens, where a search among the names would take twenty."""
    sieve = np.zeros(min(1 << (_SLOTS_PER_NAME * len(names)).bit_length(), _MOST_SLOTS), np.uint8)
    for start in range(0, len(names), _PIECE):
        sieve[_slots(names[start : start + _PIECE], sieve)] = _IS_NAME
    for keys in beginnings:
        sieve[_slots(keys, sieve)] |= _BEGINS_NAME
    path.write_bytes(sieve.data)


def _slots(keys: Array, sieve: Array) -> Array:
    return (keys >> SPARE_BITS).view(np.int64) & (len(sieve) - 1)


def _read(tables: _Tables, sample_size: int, batch: pa.Table) -> tuple[Array, Array, Array, Array, Array]:
    sieve, names, vocabulary, spread = tables.arrays
    tokens, sizes = tokens_of_column(lists.whole(batch["text"]))
    linked, linkers = lists.flatten(batch["names"])
    held = [
        lists.to_numpy(linked) | linkers.astype(np.uint64),
        *_held(tokens, sizes, sieve),
    ]
    keys = counted(np.concatenate(held))[0] >> SPARE_BITS << SPARE_BITS
    firsts, counts = runs(keys)
    rows = find(names, keys[firsts])

    owners, words, repeats = _count_words(tokens, sizes)
    firsts, spans = runs(words)
    rarities = np.log((sample_size + 2) / (pick(spread, find(vocabulary, words[firsts])) + 1.0))
    weights = (1 + np.log(repeats.astype(np.float32))) * np.repeat(rarities.astype(np.float32), spans)
    # One sort of integers orders by page, then by falling weight, and carries the word along.
    falling = np.clip(16383 - weights * 100, 0, 16383).astype(np.uint64)
    ranked = np.sort(owners.astype(np.uint64) << np.uint64(46) | falling << np.uint64(32) | words)
    distinct = np.bincount(owners, minlength=len(batch))
    kept = np.minimum(distinct, np.minimum(_FEWEST_WORDS + distinct // _WORDS_PER_KEPT, _MOST_WORDS))
    best = ranked[lists.ranges(lists.offsets_of(distinct)[:-1], kept)].astype(np.uint32)
    return rows[rows >= 0], counts[rows >= 0].astype(np.uint32), lists.to_numpy(batch["page"]), best, kept


def _held(tokens: Array, sizes: Array, sieve: Array) -> Iterable[Array]:
    """The keys of the runs of tokens that may be names, each with its text's number in the spare bits."""
    owners = np.append(lists.owners_of(sizes), -1)
    lasts, keys = np.arange(len(tokens)), np.zeros(len(tokens), np.uint64)
    for _ in range(LONGEST_NAME):
        keys = extended(keys, tokens[lasts])
        marks = sieve.take(_slots(keys, sieve))
        found = np.flatnonzero((marks & _IS_NAME).view(bool))
        yield keys[found] | owners[lasts[found]].view(np.uint64)
        going = np.flatnonzero(marks >= _BEGINS_NAME)
        going = going[owners[lasts[going]] == owners[lasts[going] + 1]]
        keys, lasts = keys[going], lasts[going] + 1


def _count_words(tokens: Array, sizes: Array) -> tuple[Array, Array, Array]:
    pairs, repeats = counted(words_of(tokens).astype(np.uint64) << np.uint64(32) | lists.owners_of(sizes).view("u8"))
    words = (pairs >> np.uint64(32)).astype(np.uint32)
    first = words.searchsorted(np.uint32(1))
    return pairs[first:].astype(np.uint32), words[first:], repeats[first:]
