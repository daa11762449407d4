"""The links file: one CSV row for each item that has a candidate."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from runtime.files import written_whole

# Every value is an identifier, a number or one of our own phrases, so none needs quotes or can be a formula.
_PLAIN = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")


def write_links(links: pa.Table, path: Path | None) -> None:
    """To standard output if there is no path."""
    if path is None:
        pyarrow.csv.write_csv(links, sys.stdout.buffer, _PLAIN)
        return
    with written_whole(path) as partial, partial.open("wb") as file:
        pyarrow.csv.write_csv(links, file, _PLAIN)
