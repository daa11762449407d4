"""The report of a URL check, as CSV in which no stranger's URL runs as a formula."""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from importer.url_check.catalog import Checked
from records.tables import as_text, write_rows


def write_report(rows: Iterable[Checked], path: Path | None) -> Counter[str]:
    """To standard output if there is no path. Returns how often each verdict was given."""
    verdicts: Counter[str] = Counter()

    def counted() -> Iterator[Checked]:
        for row in rows:
            verdicts[row.verdict] += 1
            yield row

    if path:
        write_rows(path, Checked._fields, counted())
    else:
        for cells in chain([Checked._fields], counted()):
            csv.writer(sys.stdout, lineterminator="\n").writerow(map(as_text, cells))
            sys.stdout.flush()  # A check that is stopped after a day keeps what it has found.
    return verdicts
