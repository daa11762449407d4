"""Users' CSV files: one way to read them, and one way to write them that runs no formula in a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from runtime.errors import CatalinkError, explained
from runtime.files import open_dump, written_whole

_SEPARATORS = ",;\t|"
# How far down the header may be, under a title or an export's details.
_LINES_ABOVE_HEADER = 20
# A plain number is no formula, and a reader of the file would not expect a mark before it.
_FORMULA = re.compile(r"(?!-\d[\d.-]*\Z)'*\s*[=+@-]|'*[\t\r]")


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


def read_rows(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The rows under the first line that names the required columns. Empty rows are passed over."""
    with (
        open_dump(path) as stream,
        explained(f"cannot read {path} as CSV in UTF-8", csv.Error, UnicodeError),
    ):
        lines = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        above, separator, header = _find_header(path, lines, required)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for values in reader:
            cells = [_unmarked(value.strip()) for value in values]
            row = Row(path, above + reader.line_num, dict(zip(header, cells, strict=False)))
            if any(cells[len(header) :]):
                raise row.error(f"{len(cells)} cells under a header of {len(header)}; is a quote missing?")
            if any(cells):
                yield row


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run gets a leading apostrophe, which `read_rows` takes off again."""
    with written_whole(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unmarked(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _find_header(path: Path, lines: Iterable[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    missing = list(required)
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER + 1), 1):
        separator = max(_SEPARATORS, key=line.count)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        header = list(map(plain_header, cells))
        missing = min(missing, [name for name in required if name not in header], key=len)
        if not missing:
            if repeated := [name for name in header if name and header.count(name) > 1]:
                raise CatalinkError(f"{path}, line {number}: two columns are named {repeated[0]}")
            return number, separator, header
    raise CatalinkError(f"{path} has no column named {', '.join(missing)}; its header needs {', '.join(required)}")
