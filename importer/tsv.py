"""Tab-separated rows with no quoting, in which `\\N` is null: IMDb's dumps and MusicBrainz's tables."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from importer.blocks import LONGEST_RECORD, keep_rows
from runtime.errors import CatalinkError
from runtime.files import line_blocks

_BLOCK_SIZE = 8 << 20
_NUMBER = r"^ *(-?\d{1,9})(?:\.0{1,2})? *$"  # pandas saves the year 1952 as 1952.0.


def row_blocks(stream: BinaryIO, source: object, width: int, *, sealed: bool) -> Iterator[bytes]:
    """Blocks of whole rows. A `sealed` stream comes from a container that notices a cut by itself."""
    for block in line_blocks(stream, source, _BLOCK_SIZE, LONGEST_RECORD):
        if not block.endswith(b"\n"):
            last_row = block.rpartition(b"\n")[2]
            if last_row.strip() and not (sealed and last_row.count(b"\t") == width - 1):
                raise CatalinkError(
                    f"cannot read {source}: the file is cut off "
                    "(its last row has no line feed; if the row is whole, add one)"
                )
        yield block


def parse_rows(
    block: bytes,
    columns: Sequence[str],
    texts: Collection[str],
    numbers: Collection[str],
    skipped: Counter[str],
) -> pa.Table:
    """Of all the `columns`, those named in `texts` and `numbers`. An empty field is null too."""

    def skip(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip():
            skipped["wrong number of columns"] += 1
        return "skip"

    block, wanted = _readable(block, skipped) or b"\n", [*texts, *numbers]
    rows = pyarrow.csv.read_csv(
        pa.py_buffer(block),
        pyarrow.csv.ReadOptions(column_names=columns, use_threads=False, block_size=len(block) + 1),
        pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=skip),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=wanted,
            null_values=["\\N", ""],
            strings_can_be_null=True,
        ),
    )
    if rows[0].null_count:  # A spreadsheet saves an empty row as tabs alone.
        rows = rows.filter(reduce(pc.or_, (column.is_valid() for column in rows.columns)))
    for name in numbers:
        rows = _with_numbers(rows, name, skipped)
    return rows


def _readable(block: bytes, skipped: Counter[str]) -> bytes:
    if b"\r" in block:  # Arrow would end a row at any of them.
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b" ")
    if _is_utf8(block):
        return block
    lines = block.split(b"\n")
    good = [line for line in lines if _is_utf8(line)]
    skipped["not UTF-8"] += len(lines) - len(good)
    return b"\n".join(good)


def _is_utf8(text: bytes) -> bool:
    try:
        pa.array([text], pa.binary()).cast(pa.string())  # Unlike `decode`, this lets other threads run.
    except pa.ArrowInvalid:
        return False
    return True


def _with_numbers(rows: pa.Table, name: str, skipped: Counter[str]) -> pa.Table:
    try:
        numbers = rows[name].cast(pa.int32())
    except pa.ArrowInvalid:
        good = pc.match_substring_regex(rows[name], _NUMBER).fill_null(True)
        rows = keep_rows(rows, good, f"{name} is not a number", skipped)
        numbers = pc.replace_substring_regex(rows[name], _NUMBER, r"\1").cast(pa.int32())
    return rows.set_column(rows.schema.get_field_index(name), name, numbers)
