"""Scored pairs, and what is decided from them: matches between two tables, or clusters in one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from linker.blocking.candidates import Candidates
from linker.deciding.promise import Share, Trials, make_promise
from linker.options import Options
from linker.tables.clusters import cluster_with_copies, votes_of
from linker.tables.fields import first_copies
from linker.tables.scoring import Scores, Task
from records import lists
from records.decisions import CONFIDENT, NO_MATCH, UNCERTAIN
from records.lists import Array
from runtime.progress import note

JOINING_SCORE = 0.5

# In clustering, being equal outweighs any number of scores, and a label outweighs that.
_COPY, _LABELLED_MATCH, _LABELLED_OTHER = 1e6, 1e12, -1e24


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
        pairs, labels, copies = self.scores.pairs, self.scores.labels, first_copies(self.task.fields)
        certain = [labels == 1, labels == 0, copies[pairs.item] == copies[pairs.row]]
        votes = np.select(certain, [_LABELLED_MATCH, _LABELLED_OTHER, _COPY], votes_of(self.scores.chances))
        least = JOINING_SCORE if self.options.threshold is None else self.options.threshold
        labelled = pairs.where(~np.isnan(labels))
        for rows in (labelled.item, labelled.row):  # Labels may send equal rows different ways.
            copies[rows] = rows
        found = cluster_with_copies(pairs, votes, copies, least)
        return pd.DataFrame({"id": lists.to_numpy(self.task.ids[0]), "cluster": pd.factorize(found)[0] + 1})

    @cached_property
    def threshold(self) -> float:
        """The least score of a confident pair. It is infinite unless the user gives it or the labels show it."""
        if self.options.threshold is not None:
            return self.options.threshold
        precision = self.options.precision
        obstacle = "measuring precision takes labelled matches and non-matches, and a classifier trained on them"
        if self.scores.tested:
            labelled = ~np.isnan(self.scores.labels)
            count, right = int(labelled.sum()), self.scores.labels[labelled] == 1
            every = np.ones(count, bool)
            trials = Trials(self.scores.chances[labelled], right, ~every, every, np.ones(count), count, count)
            if threshold := make_promise(trials, Share(0.5, 0.5), precision).threshold:
                note(f"On the labels, pairs that score {threshold:.6g} have a precision of {precision}.")
                return threshold
            obstacle = f"the labels are too few, or too hard, to show a precision of {precision}"
        note(f"No unlabelled pair is confident: {obstacle}. To trust the scores as they are, give --threshold.")
        return np.inf

    @cached_property
    def _chances(self) -> Array:
        return np.where(np.isnan(self.scores.labels), self.scores.chances, self.scores.labels)

    def _rows(self, positions: Array) -> tuple[Array, Array]:
        pairs, sides = self.scores.pairs, self.task.sides
        return pairs.item[positions], pairs.row[positions] - (0 if sides.right is None else sides.left)

    def _frame(self, positions: Array) -> pd.DataFrame:
        (left, right), chances = self._rows(positions), self._chances[positions]
        labels = self.scores.labels[positions]
        grades = [labels == 0, (labels == 1) | (chances >= self.threshold), chances >= self.options.floor]
        columns = {
            "left_id": lists.to_numpy(self.task.ids[0].take(left)),
            "right_id": lists.to_numpy(self.task.ids[-1].take(right)),
            "score": chances,
            "decision": np.select(grades, [NO_MATCH, CONFIDENT, UNCERTAIN], NO_MATCH).astype(object),
        }
        return pd.DataFrame(columns)
