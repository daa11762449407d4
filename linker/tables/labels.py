"""Pairs that the user names by their identifiers, with or without labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse.csgraph import connected_components

from linker.blocking.candidates import Candidates
from linker.tables.blocking import Sides, are_among
from linker.tables.clusters import neighbours
from records import lists
from records.lists import Array
from records.tables import Table

PAIR_COLUMNS = ("left_id", "right_id")

_MEANINGS = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes", "y", "match", "same"], 1.0),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no", "n", "no_match", "different"], 0.0),
    **dict.fromkeys(["", "unsure", "?"], np.nan),
}


@dataclass(frozen=True)
class Labels:
    """Distinct pairs in order, each with 1 for a match or 0."""

    pairs: Candidates
    values: Array

    @staticmethod
    def none() -> "Labels":
        return Labels(Candidates.from_codes(np.zeros(0, np.int64)), np.zeros(0))

    def where(self, mask: Array) -> "Labels":
        return Labels(self.pairs.where(mask), self.values[mask])

    def of(self, pairs: Candidates) -> Array:
        """NaN for a pair that has no label."""
        found = np.full(len(pairs.item), np.nan)
        labelled = are_among(pairs, self.pairs)
        found[labelled] = self.values[self.pairs.codes().searchsorted(pairs.codes()[labelled])]
        return found

    def groups(self, rows: int) -> Array:
        """Equal for rows that labelled matches connect."""
        matches = self.pairs.where(self.values == 1)
        return connected_components(neighbours(matches, np.ones(len(matches.item)), rows), directed=False)[1]


def read_pairs(table: Table, ids: Sequence[pa.Array], sources: Sequence[str], sides: Sides) -> Candidates:
    """In the table's order, the lower row of each first."""
    ends = []
    for name, at in zip(PAIR_COLUMNS, (0, -1), strict=True):
        rows = pc.index_in(table[name], ids[at])
        if rows.null_count:
            row = int(lists.to_numpy(rows.is_null()).argmax())
            raise table.error(row, f"the {name} {table[name][row].as_py() or ''!r} is not in {sources[at]}")
        ends.append(lists.to_numpy(rows).astype(np.int64))
    if sides.right is not None:
        return Candidates(ends[0], ends[1] + sides.left)
    return Candidates(np.minimum(*ends), np.maximum(*ends))


def read_labels(table: Table, ids: Sequence[pa.Array], sources: Sequence[str], sides: Sides) -> Labels:
    """Without the column `label`, every pair is a match. A pair whose label is empty is passed over."""
    pairs, values = read_pairs(table, ids, sources, sides), _values(table)
    rows = np.flatnonzero(~np.isnan(values) & (pairs.item != pairs.row))
    codes, first, position = np.unique(pairs.codes()[rows], return_index=True, return_inverse=True)
    labels = Labels(Candidates.from_codes(codes), values[rows[first]])
    for at in np.flatnonzero(values[rows] != labels.values[position]):
        raise table.error(rows[at], f"line {table.lines[rows[first[position[at]]]]} says the opposite of this pair")
    if sides.right is None:
        groups = labels.groups(sides.rows)
        for row in rows[(values[rows] == 0) & (groups[pairs.item[rows]] == groups[pairs.row[rows]])]:
            raise table.error(row, "this pair is no match, but other labels join its two rows")
    return labels


def _values(table: Table) -> Array:
    if table.find("label") is None:
        if len(table.columns) > len(PAIR_COLUMNS):  # They may be under another header, and not all be matches.
            table.header("label")
        return np.ones(len(table))
    words = pc.utf8_lower(table["label"].fill_null(""))
    found = pc.index_in(words, pa.array(_MEANINGS))
    if found.null_count:
        row = int(lists.to_numpy(found.is_null()).argmax())
        raise table.error(row, f"the label {words[row].as_py()!r} is not 1, 0 or empty")
    return np.array(list(_MEANINGS.values()))[lists.to_numpy(found)]
