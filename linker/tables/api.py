"""`match`, `dedupe` and `score_pairs`, on DataFrames or files."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from linker.classifiers.choice import choose_one
from linker.classifiers.registry import UNSUPERVISED
from linker.options import Options
from linker.tables.labels import PAIR_COLUMNS, Labels, read_labels, read_pairs
from linker.tables.layout import Hints
from linker.tables.results import ScoredPairs
from linker.tables.scoring import Task, score
from linker.tables.showing import describe
from records.tables import Table, from_frame, read_table
from records.written_dates import DATE_ORDERS
from runtime.errors import CatalinkError

Source: TypeAlias = pd.DataFrame | Table | str | PathLike[str]


def match(left: Source, right: Source, **settings: Any) -> pd.DataFrame:
    """`left_id`, `right_id`, `score` and `decision`. The settings are those of `score_pairs`."""
    scored = score_pairs(left, right, **settings)
    found = scored.matches()
    for side, (name, source) in enumerate(zip(PAIR_COLUMNS, (left, right), strict=True)):
        found[name] = _as_given(found[name], source, scored.task, side)
    return found


def dedupe(table: Source, **settings: Any) -> pd.DataFrame:
    """`id` and `cluster` for each row, in the table's order. The settings are those of `score_pairs`."""
    scored = score_pairs(table, **settings)
    found = scored.clusters()
    return found.assign(id=_as_given(found["id"], table, scored.task, 0))


def score_pairs(
    left: Source,
    right: Source | None = None,
    *,
    labels: Source | None = None,
    pairs: Source | None = None,
    classifier: str | None = None,
    params: Sequence[str] = (),
    more_pairs: Sequence[str] = (),
    precision: float = Options.precision,
    threshold: float | None = None,
    floor: float = Options.floor,
    **hints: Any,
) -> ScoredPairs:
    """The candidate pairs between two tables, or within one. The `hints` are those of `prepare`."""
    options = Options(precision, threshold, floor)
    if params and not classifier:
        raise CatalinkError("--param needs --classifier")
    choice = choose_one(classifier, params) if classifier else None
    if params and choice and choice.name == UNSUPERVISED:
        raise CatalinkError(f"on tables, {UNSUPERVISED} takes no --param")
    task = prepare(left, right, **hints)
    wanted = (
        None
        if pairs is None
        else read_pairs(_table(pairs, "the pairs", PAIR_COLUMNS), task.ids, task.sources, task.sides)
    )
    known = labels_of(labels, task)
    if len(known.values) and known.values.all():  # Matches alone teach nothing.
        more_pairs = more_pairs or ("hard", "random")
    return ScoredPairs(task, score(task, known, wanted or Labels.none().pairs, choice, more_pairs), wanted, options)


def prepare(
    left: Source,
    right: Source | None = None,
    *,
    id: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    kinds: Mapping[str, str] | None = None,
    align: Mapping[str, str] | None = None,
    dates: str | None = None,
    sheet: str | Sequence[str] | None = None,
) -> Task:
    """Read and clean the tables, and say on standard error what their columns were taken for."""
    if dates not in (None, *DATE_ORDERS):
        raise CatalinkError(f"dates are {' or '.join(DATE_ORDERS)}, not {dates!r}")
    named = {"the table": left} if right is None else {"the left table": left, "the right table": right}
    ids, ignored, sheets = ([each] if isinstance(each, str) else each for each in (id, ignore, sheet or ()))
    if len(sheets) > len(named):
        raise CatalinkError("give one sheet for each table at most")
    chosen = [*sheets, *sheets, None, None]
    tables = [_table(source, name, sheet=chosen[at]) for at, (name, source) in enumerate(named.items())]
    task = Task.of(tables, Hints(ids, ignored, kinds or {}, align or {}, dates))
    describe(task)
    return task


def labels_of(labels: Source | None, task: Task) -> Labels:
    if labels is None:
        return Labels.none()
    return read_labels(_table(labels, "the labels", PAIR_COLUMNS), task.ids, task.sources, task.sides)


def _table(source: Source, name: str, required: Sequence[str] = (), sheet: str | None = None) -> Table:
    if isinstance(source, pd.DataFrame):
        return from_frame(source, name)
    return source if isinstance(source, Table) else read_table(Path(source), required, sheet)


def _as_given(ids: pd.Series, source: Source, task: Task, side: int) -> pd.Series:
    """A DataFrame's identifiers keep their type, so that the result can be merged with it."""
    if not isinstance(source, pd.DataFrame):
        return ids
    given = [name for name in source.columns if str(name).strip() == task.layout.ids[side]]
    if not given and (task.layout.ids[side] or not source.index.is_unique):
        return ids
    values = source[given[0]] if given else source.index
    return pd.Series(values.take(pd.Index(task.ids[side].to_pandas()).get_indexer(ids)).array)
