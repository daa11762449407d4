"""Scored pairs, and what is decided from them: matches between two tables, or clusters in one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from linker.blocking.candidates import Candidates
from linker.options import CONFIDENT, NO_MATCH, UNCERTAIN, Options
from linker.promise import Share, Trials, make_promise
from linker.tables.clusters import cluster_with_copies, votes_of
from linker.tables.fields import first_copies
from linker.tables.scoring import Scores, Task
from records import lists
from records.lists import Array
from runtime.progress import note

JOINING_SCORE = 0.5

# In clustering, a label outweighs any number of scores.
_LABELLED_MATCH, _LABELLED_OTHER = 1e12, -1e24


@dataclass(frozen=True)
class ScoredPairs:
    task: Task
    scores: Scores
    wanted: Candidates | None  # the pairs that were asked for, in their order
    options: Options

    def candidates(self, *, with_rows: bool = False) -> pd.DataFrame:
        """Every scored pair, with its `label` if it has one. `with_rows` adds "left.HEADER" and "right.HEADER"."""
        everything = np.arange(len(self._chances))
        frame = self._frame(everything).assign(label=self.scores.labels)
        if not with_rows:
            return frame
        sides = zip(("left", "right"), (self.task.tables[0], self.task.tables[-1]), self._rows(everything), strict=True)
        cells = {
            f"{side}.{header}": lists.to_numpy(column.take(rows))
            for side, table, rows in sides
            for header, column in table.columns.items()
        }
        return pd.concat([frame, pd.DataFrame(cells)], axis=1)

    def matches(self) -> pd.DataFrame:
        """The pairs that were asked for, or else each left row's best candidate and any other above the floor."""
        pairs, chances = self.scores.pairs, self._chances
        if self.wanted is not None:
            return self._frame(pairs.codes().searchsorted(self.wanted.codes()))
        order = np.lexsort((-chances, pairs.item))
        is_best = np.diff(pairs.item[order], prepend=-1) != 0
        return self._frame(order[is_best | (chances[order] >= self.options.floor)])

    def clusters(self) -> pd.DataFrame:
        """Every row of a deduplicated table. Clusters are numbered from 1, in the order of their first rows."""
        labels = self.scores.labels
        votes = np.select([labels == 1, labels == 0], [_LABELLED_MATCH, _LABELLED_OTHER], votes_of(self.scores.chances))
        least = JOINING_SCORE if self.options.threshold is None else self.options.threshold
        copies, told_apart = first_copies(self.task.fields), self.scores.pairs.where(labels == 0)
        later = told_apart.row[copies[told_apart.item] == copies[told_apart.row]]
        copies[later] = later
        found = cluster_with_copies(self.scores.pairs, votes, copies, least)
        return pd.DataFrame({"id": lists.to_numpy(self.task.ids[0]), "cluster": pd.factorize(found)[0] + 1})

    @cached_property
    def threshold(self) -> float:
        """The least score of a confident pair: measured on the labels if they allow it, or else the model's own."""
        if self.options.threshold is not None:
            return self.options.threshold
        if self.scores.tested:
            labelled = ~np.isnan(self.scores.labels)
            count, right = int(labelled.sum()), self.scores.labels[labelled] == 1
            every = np.ones(count, bool)
            trials = Trials(self.scores.chances[labelled], right, ~every, every, np.ones(count), count, count)
            if threshold := make_promise(trials, Share(0.5, 0.5), self.options.precision).threshold:
                note(f"On the labels, pairs that score {threshold:.6g} have a precision of {self.options.precision}.")
                return threshold
        note(f"Confident pairs score {self.options.precision} by the model's own estimate; no labels confirm it.")
        return self.options.precision

    @cached_property
    def _chances(self) -> Array:
        return np.where(np.isnan(self.scores.labels), self.scores.chances, self.scores.labels)

    def _rows(self, positions: Array) -> tuple[Array, Array]:
        pairs, sides = self.scores.pairs, self.task.sides
        return pairs.item[positions], pairs.row[positions] - (0 if sides.right is None else sides.left)

    def _frame(self, positions: Array) -> pd.DataFrame:
        (left, right), chances = self._rows(positions), self._chances[positions]
        grades = [chances >= self.threshold, chances >= self.options.floor]
        columns = {
            "left_id": lists.to_numpy(self.task.ids[0].take(left)),
            "right_id": lists.to_numpy(self.task.ids[-1].take(right)),
            "score": chances,
            "decision": np.select(grades, [CONFIDENT, UNCERTAIN], NO_MATCH).astype(object),
        }
        return pd.DataFrame(columns)
