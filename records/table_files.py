"""The file formats of tables: CSV with any separator, Excel, Parquet and JSON Lines, told apart by their content."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from records.cells import check_size, columns_of_objects, text_columns
from records.lists import Array
from records.schema import TEXTS
from records.workbooks import sheet_rows
from runtime.decoding import decoded
from runtime.errors import CatalinkError, explained
from runtime.files import read_whole

LARGEST_FILE = 1 << 30  # bytes, once unpacked
LONGEST_LINE = 16 << 20  # characters

_SEPARATORS = [",", ";", "\t", "|"]
_DIALECT_SAMPLE = 20_000  # characters
_ROWS_AT_ONCE = 500  # few enough to be gone before Python's garbage collector looks at them
_BYTES_PER_VALUE = 4  # at the least, in memory
_PARQUET, _WORKBOOKS = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Grid:
    """Rows of cells, among which the header is still to be found."""

    rows: pa.Array
    lines: Array
    separator: str = ""


def read_file(path: Path, sheet: str | None) -> Grid | dict[str, pa.Array]:
    """A grid, or text columns by name for the formats that name them."""
    content = read_whole(path, LARGEST_FILE)
    if content.startswith(_PARQUET):
        return _parquet(path, content)
    if content.startswith(_WORKBOOKS):
        return _grid(path, sheet_rows(path, content, sheet))
    text = _decoded(path, content)
    check_size(path, max(map(text.count, "\r\n")), 1)
    return _json_lines(path, text) if re.match(r"[\s\[]*\{", text[:1000]) else _csv(path, text)


def _decoded(path: Path, content: bytes) -> str:
    if not content.removeprefix(codecs.BOM_UTF8):
        raise CatalinkError(f"{path} is empty")
    text = decoded(content, path)
    if "\0" in text:
        raise CatalinkError(f"cannot read {path}: it is not CSV, Excel, Parquet or JSON Lines")
    return text


def _csv(path: Path, text: str) -> Grid:
    from clevercsv import Detector

    dialect = Detector().detect(text[:_DIALECT_SAMPLE], delimiters=_SEPARATORS)
    separator = (dialect and dialect.delimiter) or ","
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))  # A cell may hold a paper's whole text.
    reader = csv.reader(_lines(path, text), delimiter=separator, skipinitialspace=True, strict=True)

    def rows() -> Iterator[tuple[int, list[str]]]:
        line = 0
        try:
            for row in reader:
                yield (line := reader.line_num), row
        except csv.Error as error:
            raise CatalinkError(
                f"cannot read {path} as CSV, from line {line + 1}: {error}; is a quote missing?"
            ) from error

    return _grid(path, rows(), separator)


def _lines(path: Path, text: str) -> Iterator[str]:
    file = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    while line := file.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise CatalinkError(f"cannot read {path}: a line is over the limit of {LONGEST_LINE >> 20} MB")
        yield line


def _grid(path: Path, rows: Iterable[tuple[int, list[str]]], separator: str = "") -> Grid:
    """From each row's line and cells."""
    width = 0

    def measured() -> Iterator[tuple[int, list[str]]]:
        nonlocal width
        for row in rows:
            if len(row[1]) > width:
                check_size(path, 1, width := len(row[1]))
            yield row

    batches, lines, remaining = [pa.array([], TEXTS)], [np.zeros(0, int)], measured()
    while batch := list(islice(remaining, _ROWS_AT_ONCE)):
        numbers, cells = zip(*batch, strict=True)
        check_size(path, (len(batches) - 1) * _ROWS_AT_ONCE + len(batch), width)
        batches.append(pa.array(cells, TEXTS))
        lines.append(np.array(numbers))
    return Grid(pa.concat_arrays(batches), np.concatenate(lines), separator)


def _parquet(path: Path, content: bytes) -> dict[str, pa.Array]:
    import pyarrow.parquet as pq

    def check(size: int) -> None:
        if size > LARGEST_FILE:
            raise CatalinkError(f"cannot read {path}: unpacked, it is over the limit of {LARGEST_FILE >> 20:,} MB")

    with explained(f"cannot read {path} as Parquet", pa.ArrowException, OSError, ValueError, OverflowError):
        about = pq.read_metadata(pa.BufferReader(content))
        check_size(path, about.num_rows, about.num_columns)
        groups = list(map(about.row_group, range(about.num_row_groups)))
        columns = [[group.column(number) for group in groups] for number in range(about.num_columns)]
        check(sum(chunk.total_uncompressed_size for chunks in columns for chunk in chunks))
        check(_BYTES_PER_VALUE * sum(chunk.num_values for chunks in columns for chunk in chunks))  # Lists' members too.
        # A text that is stored once can fill every row, so it is measured before it is spread out.
        encoded = [
            number
            for number, chunks in enumerate(columns)
            if any(chunk.has_dictionary_page for chunk in chunks)
            and not any("DELTA" in name for chunk in chunks for name in chunk.encodings)
        ]
        table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=encoded).read()
        table.validate(full=True)
        check(sum(_decoded_size(chunk) for column in table.columns for chunk in column.chunks))
        # pandas stores an index that has no name under such a one.
        kept = [number for number, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
        return text_columns(table.select(kept))


def _decoded_size(column: pa.Array) -> int:
    if pa.types.is_struct(column.type):
        return sum(map(_decoded_size, column.flatten()))
    if pa.types.is_nested(column.type):
        return _decoded_size(column.values)
    if pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
    return column.nbytes


def _json_lines(path: Path, text: str) -> dict[str, pa.Array]:
    def objects() -> Iterator[object]:
        for number, line in enumerate(_lines(path, text), 1):
            if line.strip():
                try:
                    value = orjson.loads(line)
                except orjson.JSONDecodeError as error:
                    raise CatalinkError(f"{path}, line {number}: not a JSON object on one line: {error.msg}") from None
                if not isinstance(value, dict):
                    raise CatalinkError(f"{path}, line {number}: not a JSON object; JSON Lines has one to a line")
                yield value

    return columns_of_objects("", objects())
