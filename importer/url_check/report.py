"""The report of a URL check, as CSV in which no stranger's URL runs as a formula."""

import csv
import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from importer.url_check.catalog import Checked, Known
from importer.url_check.probe import ALIVE, DEAD, Outcome
from records.tables import as_text, write_rows
from runtime.errors import explained
from runtime.progress import note


def write_report(check: Callable[[Known], Iterable[Checked]], path: Path | None) -> Counter[str]:
    """To standard output if there is no path. Returns how often each verdict was given.

    A check takes days, so its rows also go to PATH.unfinished as they come, and the next check takes them up.
    """
    if not path:
        return Counter(row.verdict for row in _copied(check(lambda url: None), sys.stdout, [Checked._fields]))
    if path.exists() and not path.is_file():  # Such as /dev/stdout.
        return _written(path, check(lambda url: None))
    unfinished = path.with_name(f"{path.name}.unfinished")
    known = _settled_in(unfinished) if unfinished.exists() else {}
    rows = check(lambda url: known.get(as_text(url)))
    if known:
        note(f"Taking up {len(known):,} URLs from {unfinished}; delete it to start anew.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with unfinished.open("a", encoding="utf-8", newline="") as file:
        verdicts = _written(path, _copied(rows, file, [] if file.tell() else [Checked._fields]))
    unfinished.unlink()
    return verdicts


def _written(path: Path, rows: Iterable[Checked]) -> Counter[str]:
    verdicts: Counter[str] = Counter()

    def counted() -> Iterator[Checked]:
        for row in rows:
            verdicts[row.verdict] += 1
            yield row

    write_rows(path, Checked._fields, counted())
    return verdicts


def _copied(rows: Iterable[Checked], file: TextIO, headers: list[tuple[str, ...]]) -> Iterator[Checked]:
    for cells in chain(headers, rows):
        csv.writer(file, lineterminator="\n").writerow(map(as_text, cells))
        file.flush()
        if isinstance(cells, Checked):
            yield cells


def _settled_in(path: Path) -> dict[object, Outcome]:
    """Any other verdict may have come from the very fault that stopped the check."""
    with explained(f"cannot take up {path}", OSError, UnicodeError, csv.Error), path.open("r+b") as file:
        content = file.read()
        whole = content[: file.truncate(content.rfind(b"\n") + 1)].decode()  # A kill may have cut the last row.
        rows = [Checked(*row) for row in csv.reader(io.StringIO(whole, "")) if len(row) == len(Checked._fields)]
    return {row.url: Outcome(row.verdict, row.detail) for row in rows if row.verdict in (ALIVE, DEAD)}
