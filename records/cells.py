"""Typed and nested values as text cells, so that every format of table gives the same columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.cell_text import as_cell
from runtime.errors import CatalinkError

MOST_COLUMNS, MOST_ROWS, MOST_CELLS = 1000, 20_000_000, 200_000_000
DEEPEST_NESTING = 10
JOINER = "; "  # between the members of a list


def check_size(source: object, rows: int, columns: int) -> None:
    """Empty cells count, since they take memory too."""
    limits = {"columns": (columns, MOST_COLUMNS), "rows": (rows, MOST_ROWS), "cells": (rows * columns, MOST_CELLS)}
    for name, (count, most) in limits.items():
        if count > most:
            raise CatalinkError(f"{source} is too large: a table may have {most:,} {name} at most")


def text_columns(table: pa.Table) -> dict[str, pa.Array]:
    found: dict[str, pa.Array] = {}
    for name, column in zip(table.column_names, map(lists.whole, table.columns), strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_nested(column.type):
            found |= columns_of_objects(name, column.to_pylist())
        elif column.type in (pa.string(), pa.large_string()) or pa.types.is_integer(column.type):
            found[name] = column.cast(pa.string())
        else:
            found[name] = lists.on_distinct(lambda few: pa.array(map(as_cell, few.to_pylist()), pa.string()), column)
    return found


def unnested(name: str, column: pa.Array) -> dict[str, pa.Array]:
    """A column whose cells are all JSON objects or lists becomes what it would be in JSON Lines."""
    if not pc.all(pc.match_substring_regex(column, r'^[{\[]\s*(?:["{}\]]|null)')).as_py():
        return {name: column}
    try:
        return columns_of_objects(name, (cell and orjson.loads(cell) for cell in column.to_pylist()))
    except orjson.JSONDecodeError:
        return {name: column}


def columns_of_objects(name: str, values: Iterable[object]) -> dict[str, pa.Array]:
    """{"address": {"city": "Rome"}} gives the column "address.city", and a list's members share a cell."""
    cells: dict[str, list[str]] = defaultdict(list)
    owners: dict[str, list[int]] = defaultdict(list)
    rows = 0
    for value in values:
        for header, cell in _leaves(name, value, 0):
            cells[header].append(cell)
            owners[header].append(rows)
        rows += 1
        if len(cells) > MOST_COLUMNS or rows * len(cells) > MOST_CELLS:
            check_size(f"the column {name}" if name else "the JSON", rows, len(cells))
    return {
        header: pc.binary_join(lists.group(pa.array(texts), np.array(owners[header]), rows), JOINER)
        for header, texts in cells.items()
    }


def _leaves(name: str, value: object, depth: int) -> Iterator[tuple[str, str]]:
    if depth > DEEPEST_NESTING:
        raise CatalinkError(f"the column {name} is nested more than {DEEPEST_NESTING} deep")
    if isinstance(value, dict):
        for key, member in value.items():
            header = f"{name}.{key}" if name else str(key)
            if type(member) is not str:
                yield from _leaves(header, member, depth + 1)
            elif member:  # Most cells are such, and a call for each would double the time.
                yield header, member
    elif isinstance(value, list | tuple | set | np.ndarray):
        for member in value:
            yield from _leaves(name, member, depth + 1)
    elif cell := as_cell(value):
        yield name, cell
