"""Users' tables: one way to read them, and one way to write them that runs no formula in a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.cells import columns_of_objects, text_columns, unnested
from records.lists import Array
from records.table_files import Grid, read_file
from records.totals import ends_in_totals
from runtime.errors import CatalinkError
from runtime.files import written_whole
from runtime.progress import note

if TYPE_CHECKING:
    import pandas as pd

# How far down the header may be, under a title or an export's details.
_ROWS_ABOVE_HEADER = 20
_ROWS_SEEN = 200
# A plain number is no formula, and a reader of the file would not expect a mark before it.
_FORMULA = re.compile(r"(?!-\d[\d.-]*\Z)'*\s*[=+@-]|'*[\t\r]")


@dataclass(frozen=True)
class Table:
    """Columns of trimmed text, by their headers as written. An empty cell is null, and no row is empty."""

    source: str
    columns: dict[str, pa.Array]
    lines: Array  # each row's line in the file, or its number from 1
    decimal_comma: bool = False  # the file has semicolons, so "1,250" is likely a fraction
    index: pa.Array | None = None  # a DataFrame's, if no two rows share a label

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str | None:
        """The header that is this name, in any case and with any spacing."""
        return next((header for header in self.columns if plain_header(header) == plain_header(name)), None)

    def header(self, name: str) -> str:
        if (header := self.find(name)) is None:
            raise CatalinkError(f"{self.source} has no column named {name}; it has {', '.join(self.columns)}")
        return header

    def __getitem__(self, name: str) -> pa.Array:
        return self.columns[self.header(name)]

    def error(self, row: int, problem: str) -> CatalinkError:
        return CatalinkError(f"{self.source}, line {self.lines[row]}: {problem}")

    def identifiers(self, name: str) -> pa.Array:
        """A column in which every row has a value of its own."""
        header, column = self.header(name), self[name]
        if column.null_count:
            raise self.error(int(lists.to_numpy(column.is_null()).argmax()), f"the identifier {header} is empty")
        codes = lists.to_numpy(pc.dictionary_encode(column).indices)
        if len(repeats := np.flatnonzero(codes != np.arange(len(codes)))):
            row, first = int(repeats[0]), self.lines[codes[repeats[0]]]
            raise self.error(row, f"the identifier {header} repeats {column[row].as_py()!r} of line {first}")
        return column


@dataclass(frozen=True)
class Row:
    """A row's cells, trimmed, by the plain form of their headers. An absent cell is empty."""

    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.cells.get(name, "")

    def error(self, problem: str) -> CatalinkError:
        return CatalinkError(f"{self.path}, line {self.line}: {problem}")


def plain_header(text: str) -> str:
    """ "Decided at " becomes "decided_at"."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip().casefold())


def read_table(path: Path, required: Sequence[str] = (), sheet: str | None = None) -> Table:
    """The rows under the header: the first row that names the `required` columns, or else that spans the table."""
    content, required = read_file(path, sheet), [plain_header(name) for name in required]
    if isinstance(content, Grid):
        return _from_grid(str(path), content, required)
    _find_header(str(path), [list(content)], required)
    return _tidied(str(path), list(content.items()))


def from_frame(frame: "pd.DataFrame", source: str = "the table") -> Table:
    """Empty rows are kept, so that a row's position is the same in both."""
    named: list[tuple[str, pa.Array]] = []
    for name, column in frame.items():
        try:
            found = text_columns(pa.table({str(name): pa.array(column, from_pandas=True)}))
        except (pa.ArrowException, OverflowError):  # It mixes types.
            found = columns_of_objects(str(name), column.astype(object).where(column.notna(), None))
        named += found.items()
    table = _tidied(source, named, np.arange(len(frame)) + 1, keep_empty_rows=True)
    return replace(table, index=pa.array(map(str, frame.index), pa.string())) if frame.index.is_unique else table


def read_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """`read_table`, one row at a time."""
    table = read_table(path, required)
    names = [plain_header(header) for header in table.columns]
    columns = [column.fill_null("").to_pylist() for column in table.columns.values()]
    for line, *cells in zip(table.lines.tolist(), *columns, strict=True):
        yield Row(path, line, dict(zip(names, cells, strict=True)))


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run gets a leading apostrophe, which `read_rows` takes off again."""
    with written_whole(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unmarked(cell: str) -> str:
    return cell[1:] if _FORMULA.match(cell[1:]) else cell


def _from_grid(source: str, grid: Grid, required: Sequence[str]) -> Table:
    cells, owners = lists.flatten(grid.rows)
    cells, sizes = pc.utf8_trim_whitespace(cells), lists.lengths(grid.rows)
    filled, starts = lists.to_numpy(pc.binary_length(cells)) > 0, lists.offsets_of(sizes)
    rows = np.flatnonzero(np.bincount(owners[filled], minlength=len(sizes)))
    top = [cells[starts[row] : starts[row + 1]].to_pylist() for row in rows[:_ROWS_SEEN]]
    at = _find_header(source, top, required)
    if at and not required:  # It is a guess, and a wrong one would lose rows.
        note(f"{source}: line {grid.lines[rows[at]]} was taken for the header, and the rows above it were left out.")
    header, rows = top[at], rows[at + 1 :]
    for row in rows[sizes[rows] > len(header)]:
        if filled[starts[row] + len(header) : starts[row + 1]].any():
            problem = f"{sizes[row]} cells under a header of {len(header)}; is a quote missing?"
            raise CatalinkError(f"{source}, line {grid.lines[row]}: {problem}")
    columns = [cells.take(pa.array(starts[rows] + at, mask=sizes[rows] <= at)) for at in range(len(header))]
    if grid.separator:
        columns = [lists.map_where(_unmarked, each, pc.starts_with(each, "'").fill_null(False)) for each in columns]
    table = _tidied(source, list(zip(header, columns, strict=True)), grid.lines[rows])
    if ends_in_totals(table.columns.values()):
        note(f"{source}: line {table.lines[-1]} was taken for a row of totals, and left out.")
        table = Table(source, {name: column[:-1] for name, column in table.columns.items()}, table.lines[:-1])
    return replace(table, decimal_comma=grid.separator == ";")


def _find_header(source: str, rows: list[list[str]], required: Sequence[str]) -> int:
    if not required:
        return _spanning_row(source, rows)
    missing = list(required)
    for number, row in enumerate(rows[: _ROWS_ABOVE_HEADER + 1]):
        header = set(map(plain_header, row))
        missing = min(missing, [name for name in required if name not in header], key=len)
        if not missing:
            return number
    raise CatalinkError(f"{source} has no column named {', '.join(missing)}; its header needs {', '.join(required)}")


def _spanning_row(source: str, rows: list[list[str]]) -> int:
    """A title fills few cells, and most rows under it reach further to the right."""
    if not any(rows):
        raise CatalinkError(f"{source} is empty")
    filled = np.array([sum(map(bool, row)) for row in rows])
    reach = np.array([max(at for at, cell in enumerate(row) if cell) for row in rows])
    for number in range(min(len(rows) - 1, _ROWS_ABOVE_HEADER + 1)):
        if 2 * filled[number] > filled.max() and np.mean(reach[number + 1 :] > reach[number]) < 0.5:
            return number
    return 0


def _tidied(
    source: str, named: list[tuple[str, pa.Array]], lines: Array | None = None, *, keep_empty_rows: bool = False
) -> Table:
    columns: dict[str, pa.Array] = {}
    taken: set[str] = set()
    for number, (header, column) in enumerate(named, 1):
        trimmed = pc.utf8_trim_whitespace(column)
        column = pc.if_else(pc.equal(trimmed, ""), None, trimmed)
        if header.strip() or column.null_count < len(column):
            for name, part in unnested(header.strip() or f"column {number}", column).items():
                if plain_header(name) in taken:
                    raise CatalinkError(f"{source}: two columns are named {plain_header(name)}")
                taken.add(plain_header(name))
                columns[name] = pc.if_else(pc.equal(part, ""), None, part)
    lines = np.arange(len(named[0][1])) + 1 if lines is None else lines
    filled = np.full(len(lines), keep_empty_rows)
    for column in columns.values():
        filled |= lists.to_numpy(column.is_valid())
    return Table(source, {name: column.filter(filled) for name, column in columns.items()}, lines[filled])
