"""Turning a dump's blocks into batches on every core, and counting the rows that are left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from records import lists
from records.catalogs import Collection
from records.identifiers import are_identifiers
from runtime.cluster import distribute
from runtime.errors import CatalinkError
from runtime.files import open_dump

Converted = TypeVar("Converted")

LONGEST_RECORD = 8 << 20

_HEAD_SIZE = 4096


def head_of(path: Path) -> bytes:
    """The first bytes of a dump, decompressed."""
    if path.is_dir():
        raise CatalinkError(f"cannot import {path}: it is a folder; give each dump in it with --dump")
    with open_dump(path) as stream:
        head = stream.read(_HEAD_SIZE)
    if not head.strip():
        raise CatalinkError(f"cannot import {path}: the file is empty")
    return head


def convert_blocks(
    convert: Callable[[bytes, Counter[str]], Converted], blocks: Iterable[bytes], skipped: Counter[str]
) -> Iterator[Converted]:
    """`convert` counts bad rows in the counter that it is given, which is its own."""

    def counted(block: bytes) -> tuple[Converted, Counter[str]]:
        bad: Counter[str] = Counter()
        return convert(block, bad), bad

    for converted, bad in distribute(counted, blocks):
        skipped.update(bad)
        yield converted


def keep_rows(rows: pa.Table, good: pa.Array, reason: str, skipped: Counter[str]) -> pa.Table:
    """The rows for which `good` is true. The others are counted."""
    bad = len(rows) - lists.whole(good).true_count
    if not bad:
        return rows
    skipped[reason] += bad
    return rows.filter(good)


def keep_identified(rows: pa.Table, column: str, collection: Collection, skipped: Counter[str]) -> pa.Table:
    return keep_rows(rows, are_identifiers(rows[column], collection), "malformed identifier", skipped)
