"""The links file: one CSV row for each item that has a candidate."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from records import lists
from records.tables import as_text
from runtime.files import written_whole

if TYPE_CHECKING:
    import pandas as pd

# Only a table's identifiers can need quotes or be a formula: the rest are QIDs, numbers and our own phrases.
_PLAIN = r"^\w[\w./:-]*$"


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
    tids = lists.whole(links["tid"])
    odd = pc.invert(pc.match_substring_regex(tids, _PLAIN))
    marked = lists.map_where(lambda tid: str(as_text(tid)), tids, odd)
    links = links.set_column(links.schema.get_field_index("tid"), "tid", marked)
    options = pyarrow.csv.WriteOptions(quoting_style="needed" if odd.true_count else "none", quoting_header="none")
    if path is None:
        pyarrow.csv.write_csv(links, sys.stdout.buffer, options)
        return
    with written_whole(path) as partial, partial.open("wb") as file:
        pyarrow.csv.write_csv(links, file, options)
