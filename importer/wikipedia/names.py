"""Counting, a range of keys at a time, which pages each name stands for and which pages link to each."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from importer.wikipedia.first_pass import table_of
from importer.wikipedia.spill import Spill
from importer.wikipedia.titles import Titles
from records import lists
from records.lists import Array
from records.sorted_keys import counted, runs
from runtime.parallel import map_partitions
from store.anchors import DictionaryWriter

MOST_CANDIDATES = 64
MOST_SOURCES = 64

_LOOSE = pa.schema({"key": pa.uint64(), "row": pa.int32(), "links": pa.uint32()})
_EDGES = pa.schema({"key": pa.uint64(), "edge": pa.int64()})
_LOW = 0xFFFFFFFF


def write_names(names: Spill, titles: Titles, writer: DictionaryWriter, scratch: Path) -> int:
    """Returns the number of links."""
    page_keys = writer.written("title_keys")
    loose, edges = Spill(scratch / "loose.spill", _LOOSE), Spill(scratch / "edges.spill", _EDGES)
    incoming, incoming_lower = np.zeros((2, len(page_keys)), np.uint32)
    for found in map_partitions(lambda rows: _count(rows, titles), names.ranges()):
        rows = writer.size("names") + np.arange(len(found["names"]))
        loose.add(table_of(_LOOSE, key=found.pop("loose"), row=rows, links=found["links"]))
        edges.add(table_of(_EDGES, key=page_keys[found["edges"] >> 32], edge=found.pop("edges")))
        np.add.at(incoming, found.pop("targets"), np.uint32(1))
        np.add.at(incoming_lower, found.pop("lower_targets"), np.uint32(1))
        writer.add_rows("candidates", found.pop("candidates"), found.pop("sizes"))
        writer.add(**found)
    writer.add(incoming=incoming, incoming_lower=incoming_lower)
    for table in loose.ranges():
        _write_loose(table, writer)
    _write_sources(edges, len(page_keys), writer)
    for spill in (names, loose, edges):
        spill.discard()
    return int(incoming.sum())


def _count(table: pa.Table, titles: Titles) -> dict[str, Array]:
    """A link that leads to no page counts among its name's links, and gives no candidate."""
    keys, numbers = lists.to_numpy(table["key"]), lists.to_numpy(table["number"])
    kept = np.flatnonzero((keys > 0) & ((numbers < 0) | titles.is_newest[numbers]))
    kept = kept[(lists.to_numpy(table["naming"])[kept] > 0) | (titles.page_of_number[numbers[kept]] >= 0)]
    kept = kept[np.argsort(keys[kept])]
    rows = {name: lists.to_numpy(table[name])[kept] for name in table.column_names}
    firsts, sizes = runs(rows["key"])
    owners, pages, is_link = lists.owners_of(sizes), titles.resolve(rows["target"]), rows["naming"] == 0
    sources = titles.page_of_number[rows["number"]].astype(np.int64)

    found = pages >= 0
    pairs, pair_of = np.unique(owners[found] << 32 | pages[found], return_inverse=True)
    links, namings = np.bincount(pair_of[is_link[found]], minlength=len(pairs)), np.zeros(len(pairs), np.uint8)
    np.bitwise_or.at(namings, pair_of[~is_link[found]], rows["naming"][found & ~is_link])
    named, counts = runs(pairs >> 32)
    named = pairs[named] >> 32
    # Among candidates with as many links, the one that has the name as its title comes first.
    best = np.lexsort((namings & -namings, -links, pairs >> 32))[lists.ranks_of(counts) < MOST_CANDIDATES]

    linking = counted(owners[is_link] << 32 | sources[is_link])[0] >> 32
    leads = is_link & found
    return {
        "names": rows["key"][firsts[named]],
        "loose": rows["loose"][firsts[named]],
        "links": np.bincount(owners[is_link], minlength=len(firsts))[named],
        "linking_pages": np.bincount(linking, minlength=len(firsts))[named],
        "sizes": np.minimum(counts, MOST_CANDIDATES),
        "candidates": pairs[best] & _LOW,
        "candidate_links": links[best],
        "candidate_namings": namings[best],
        "targets": pages[leads],
        "lower_targets": pages[leads & rows["is_lower"]],
        "edges": counted(pages[leads].astype(np.int64) << 32 | sources[leads])[0],
    }


def _write_loose(table: pa.Table, writer: DictionaryWriter) -> None:
    """Of the names that differ only in case or accents, the most linked stands for all."""
    keys, rows = lists.to_numpy(table["key"]), lists.to_numpy(table["row"])
    order = np.argsort(keys)
    firsts, sizes = runs(keys[order])
    ranks = lists.to_numpy(table["links"]).astype(np.int64) << 32 | rows
    writer.add(loose_names=keys[order[firsts]], loose_rows=lists.reduce_rows(np.maximum, ranks[order], sizes, 0) & _LOW)


def _write_sources(edges: Spill, page_count: int, writer: DictionaryWriter) -> None:
    """Pages are in the order of their hashes, so the first sources of each are a sample, and the same one for all."""
    counts = np.zeros(page_count, np.uint8)
    for table in edges.ranges():
        pairs = counted(lists.to_numpy(table["edge"]))[0]
        firsts, sizes = runs(pairs >> 32)
        counts[pairs[firsts] >> 32] = np.minimum(sizes, MOST_SOURCES)
        writer.add(sources=pairs[lists.ranks_of(sizes) < MOST_SOURCES] & _LOW)
    writer.add(sources_ends=np.cumsum(counts, dtype=np.int64))
