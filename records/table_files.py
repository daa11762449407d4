"""The file formats of tables: CSV with any separator, Excel, Parquet and JSON Lines, told apart by their content."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa

from records.cells import as_cell, columns_of_objects, text_columns
from records.lists import Array
from records.schema import TEXTS
from runtime.decoding import decoded
from runtime.errors import CatalinkError, explained
from runtime.files import open_dump
from runtime.progress import note

LARGEST_FILE = 1 << 30  # bytes, once unpacked

_SEPARATORS = [",", ";", "\t", "|"]
_DIALECT_SAMPLE = 20_000  # characters
_ROWS_AT_ONCE = 500  # few enough to be gone before Python's garbage collector looks at them
_PARQUET, _WORKBOOKS = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Grid:
    """Rows of cells, among which the header is still to be found."""

    rows: pa.Array
    lines: Array
    separator: str = ""


def read_file(path: Path, sheet: str | None) -> Grid | dict[str, pa.Array]:
    """A grid, or text columns by name for the formats that name them."""
    with open_dump(path) as stream:
        content = stream.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise CatalinkError(f"cannot read {path}: a table may have {LARGEST_FILE >> 30} GB at most")
    if content.startswith(_PARQUET):
        return _parquet(path, content)
    if content.startswith(_WORKBOOKS):
        return _workbook(path, content, sheet)
    text = _decoded(path, content)
    return _json_lines(path, text) if re.match(r"[\s\[]*\{", text[:1000]) else _csv(path, text)


def _decoded(path: Path, content: bytes) -> str:
    if not content.removeprefix(codecs.BOM_UTF8):
        raise CatalinkError(f"{path} is empty")
    text, encoding = decoded(content)
    if "\0" in text:
        raise CatalinkError(f"cannot read {path}: it is not CSV, Excel, Parquet or JSON Lines")
    if not (encoding or "utf").startswith("utf"):
        note(f"{path} is not in UTF-8, and was read as Western European text (Latin-1).")
    return text


def _csv(path: Path, text: str) -> Grid:
    from clevercsv import Detector

    dialect = Detector().detect(text[:_DIALECT_SAMPLE], delimiters=_SEPARATORS)
    separator = (dialect and dialect.delimiter) or ","
    file = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    lines: list[int] = []

    def rows() -> Iterator[list[str]]:
        for row in reader:
            lines.append(reader.line_num)
            yield row

    batches, remaining = [pa.array([], TEXTS)], rows()
    try:
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            batches.append(pa.array(batch, TEXTS))
    except csv.Error as error:
        line = lines[-1] + 1 if lines else 1
        raise CatalinkError(f"cannot read {path} as CSV, from line {line}: {error}; is a quote missing?") from error
    return Grid(pa.concat_arrays(batches), np.array(lines, int), separator)


def _workbook(path: Path, content: bytes, sheet: str | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    with explained(f"cannot read {path} as a workbook", CalamineError):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        named = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in named)
        chosen = [each for each in sheets if each.height]
        if not chosen:
            raise CatalinkError(f"{path} has no sheet {sheet or 'with cells'}; it has {', '.join(book.sheet_names)}")
        if len(chosen) > 1:
            note(f"{path} has several sheets, and the first was read: {chosen[0].name}.")
        rows = chosen[0].to_python(skip_empty_area=False)
    return Grid(pa.array([list(map(as_cell, row)) for row in rows], TEXTS), np.arange(len(rows)) + 1)


def _parquet(path: Path, content: bytes) -> dict[str, pa.Array]:
    import pyarrow.parquet as pq

    with explained(f"cannot read {path} as Parquet", pa.ArrowException, OSError):
        table = pq.ParquetFile(pa.BufferReader(content)).read()
    # pandas stores an index that has no name under such a one.
    return text_columns(table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")]))


def _json_lines(path: Path, text: str) -> dict[str, pa.Array]:
    def objects() -> Iterator[object]:
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                with explained(f"{path}, line {number}: not a JSON object on one line", orjson.JSONDecodeError):
                    value = orjson.loads(line)
                if not isinstance(value, dict):
                    raise CatalinkError(f"{path}, line {number}: not a JSON object; JSON Lines has one to a line")
                yield value

    return columns_of_objects("", objects())
