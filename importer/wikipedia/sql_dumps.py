"""Wikipedia's tables page_props and langlinks, as mysqldump writes them.

Every quote within a string is escaped, so a pattern that starts a row and has quotes in it cannot match inside one.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from records.lists import Array
from records.sorted_keys import counted
from runtime.cluster import distribute
from runtime.errors import CatalinkError
from runtime.files import line_blocks, open_dump

LONGEST_LINE = 32 << 20  # Wikimedia's lines have 1 MB.

_BLOCK_SIZE = 4 << 20
_TABLE = re.compile(rb"(?:Table structure for table|CREATE TABLE|INSERT INTO) `?(\w+)")
_DATABASE = re.compile(rb"^-- Host:.*Database: (\w+)", re.MULTILINE)
_SIGNED = re.compile(rb"^-- (MySQL|MariaDB) dump", re.MULTILINE)
_ITEM = re.compile(rb"\((\d{1,10}), ?'wikibase_item', ?'[Qq](\d{1,9})'")
_DISAMBIGUATION = re.compile(rb"\((\d{1,10}), ?'disambiguation', ?'")
_LANGUAGE_LINK = re.compile(rb"\((\d{1,10}), ?'[a-z][a-z-]{1,20}', ?'")


def table_in(head: bytes) -> str | None:
    found = _TABLE.search(head)
    return found[1].decode() if found else None


def database_in(head: bytes) -> str | None:
    found = _DATABASE.search(head)
    return found[1].decode() if found else None


def page_properties(path: Path) -> Iterator[tuple[Array, Array]]:
    """In pieces: rows of a page's id and its item's number, and the ids of disambiguation pages."""
    return distribute(_properties, _blocks(path))


def language_counts(path: Path) -> Iterator[tuple[Array, Array]]:
    """In pieces: pages' ids, and how many other languages each has in that piece."""
    return distribute(_languages, _blocks(path))


def _properties(block: bytes) -> tuple[Array, Array]:
    return _numbers(_ITEM, block).reshape(-1, 2), _numbers(_DISAMBIGUATION, block)


def _languages(block: bytes) -> tuple[Array, Array]:
    return counted(_numbers(_LANGUAGE_LINK, block))


def _numbers(pattern: re.Pattern[bytes], block: bytes) -> Array:
    return np.array(pattern.findall(block), "S10").astype(np.int64)


def _blocks(path: Path) -> Iterator[bytes]:
    is_signed, ending = None, b""
    with open_dump(path) as stream:
        for block in line_blocks(stream, path, _BLOCK_SIZE, LONGEST_LINE):
            is_signed = bool(_SIGNED.search(block[:4096])) if is_signed is None else is_signed
            ending = block.rstrip().rpartition(b"\n")[2] or ending
            yield block
    if not (
        ending.startswith(b"-- Dump completed") or (not is_signed and ending.endswith((b");", b"*/;", b"TABLES;")))
    ):
        raise CatalinkError(f"cannot read {path}: the file is cut off")
