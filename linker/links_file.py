"""The links file: one CSV row for each item that has a candidate."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.csv

from runtime.files import written_whole

if TYPE_CHECKING:
    import pandas as pd

# Every value is an identifier, a number or one of our own phrases, so none needs quotes or can be a formula.
_PLAIN = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")


def links_table(qids: pa.Array, tids: pa.Array, rows: "pd.DataFrame") -> pa.Table:
    """The best links first. `item` and `pair` in `rows` are positions in `qids` and `tids`."""
    links = pa.table(
        {
            "qid": qids.take(rows["item"].to_numpy()),
            "tid": tids.take(rows["pair"].to_numpy()),
            "score": rows["score"].to_numpy(float).round(6),
            **{name: pa.array(rows[name], pa.string()) for name in ("decision", "reason", "method")},
        }
    )
    return links.sort_by([("score", "descending"), ("qid", "ascending")])


def write_links(links: pa.Table, path: Path | None) -> None:
    """To standard output if there is no path."""
    if path is None:
        pyarrow.csv.write_csv(links, sys.stdout.buffer, _PLAIN)
        return
    with written_whole(path) as partial, partial.open("wb") as file:
        pyarrow.csv.write_csv(links, file, _PLAIN)
