"""Labelling pairs of rows by hand, into the file that `--labels` reads."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import FileLock

from linker.blocking.candidates import Candidates
from linker.tables.agreement import agreement
from linker.tables.labels import PAIR_COLUMNS, read_labels, read_pairs
from linker.tables.questions import Questions
from linker.tables.scoring import Task
from records import lists
from records.tables import Table, read_table, write_rows
from runtime.errors import CatalinkError

_LABEL = "label"
_WRITTEN = {"right": "1", "wrong": "0", "unsure": "unsure"}


@dataclass(frozen=True)
class Question:
    ids: tuple[str, str]
    values: dict[str, tuple[list[str], list[str]]]  # by field, in each row
    marks: dict[str, str]  # agrees, near or conflicts
    score: float
    reasons: dict[str, float]


class Labelling:
    """The file is the only state: it is read before each change, and replaced in one step. For one thread at a time."""

    def __init__(self, task: Task, path: Path) -> None:
        if path.suffix.lower() != ".csv":
            raise CatalinkError(f"labels are written as CSV, so their file must end in .csv, unlike {path}")
        if path.resolve() in (Path(source).resolve() for source in task.sources):
            raise CatalinkError(f"the labels would replace {path}, which is an input")
        self.task, self.path = task, path
        self._take(self._read())
        self._questions = Questions(task, self._labels)
        if not path.exists():  # A file that cannot be written fails now, and not at the first answer.
            self._write(self._read())

    def counts(self) -> dict[str, int]:
        counts = Counter(self._verdicts.values())
        return {verdict: counts[verdict] for verdict in _WRITTEN}

    def next(self) -> Question | None:
        questions, task = self._questions, self.task
        if (at := questions.next(Candidates.from_codes(np.array(list(self._verdicts), np.int64)))) is None:
            return None
        ends = int(questions.pairs.item[at]), int(questions.pairs.row[at])
        values, marks = {}, {}
        for field in task.fields:
            ours, theirs = (field.written[row].as_py() for row in ends)
            values[field.name] = [ours] if ours else [], [theirs] if theirs else []
            if min(codes := field.codes[list(ends)]) >= 0:
                level = agreement(field, codes[:1], codes[1:])["level"][0]
                marks[field.name] = "agrees" if codes[0] == codes[1] else "near" if level > 0 else "conflicts"
        right_row = ends[1] - (0 if task.sides.right is None else task.sides.left)
        ids = task.ids[0][ends[0]].as_py(), task.ids[-1][right_row].as_py()
        return Question(ids, values, marks, float(questions.chances[at]), questions.reasons(at))

    def record(self, ids: tuple[str, str], verdict: str) -> str | None:
        """Any verdict but right, wrong and unsure takes the pair's label away. Returns the one that it had."""
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            table = self._read()
            self._take(table)
            cells = dict(zip(map(table.header, (*PAIR_COLUMNS, _LABEL)), (*ids, _WRITTEN.get(verdict)), strict=True))
            new = {header: pa.array([cells.get(header)], pa.string()) for header in table.columns}
            code = self._pairs(Table("the verdict", new, np.ones(1, int)))[0]
            before, kept = self._verdicts.get(code), np.append(self._pairs(table) != code, verdict in _WRITTEN)
            columns = {name: pa.concat_arrays([lists.whole(old), new[name]]) for name, old in table.columns.items()}
            changed = {name: column.filter(kept) for name, column in columns.items()}
            table = Table(str(self.path), changed, np.arange(kept.sum()) + 2)
            read_labels(table, self.task.ids, self.task.sources, self.task.sides)  # Refuses a contradiction.
            self._write(table)
        self._take(table)
        self._questions.learn(self._labels)
        return before

    def _read(self) -> Table:
        if not self.path.exists() or not self.path.stat().st_size:
            empty = dict.fromkeys((*PAIR_COLUMNS, _LABEL), pa.array([], pa.string()))
            return Table(str(self.path), empty, np.zeros(0, int))
        table = read_table(self.path, PAIR_COLUMNS)
        if table.find(_LABEL) or len(table.columns) > len(PAIR_COLUMNS):
            return table
        return Table(table.source, table.columns | {_LABEL: pa.repeat(_WRITTEN["right"], len(table))}, table.lines)

    def _write(self, table: Table) -> None:
        original = self.path.with_name(f"{self.path.name}.original")
        # Writing drops a title above the header, and changes the separator and the encoding.
        if self.path.exists() and not original.exists() and not self.path.read_bytes().startswith(b"left_id,right_id,"):
            shutil.copy2(self.path, original)
        rows = zip(*(column.to_pylist() for column in table.columns.values()), strict=True)
        write_rows(self.path, list(table.columns), rows)

    def _take(self, table: Table) -> None:
        self._labels = labels = read_labels(table, self.task.ids, self.task.sources, self.task.sides)
        said = ("right" if value else "wrong" for value in labels.values)
        self._verdicts = dict.fromkeys(self._pairs(table).tolist(), "unsure")
        self._verdicts.update(zip(labels.pairs.codes().tolist(), said, strict=True))

    def _pairs(self, table: Table) -> lists.Array:
        return read_pairs(table, self.task.ids, self.task.sources, self.task.sides).codes()
