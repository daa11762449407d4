"""The row of totals under a spreadsheet's table, told from a record that is named Total."""

import math
import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from records.declared import declared
from records.numbers import parse_numbers


def ends_in_totals(columns: Collection[pa.Array]) -> bool:
    """The last row has such a label and otherwise only numbers, and does not look like the rows above."""
    filled = [(column[-1].as_py(), column[:-1]) for column in columns if len(column) > 1 and column[-1].is_valid]
    labels = "|".join(declared("columns")["values"]["totals"])
    if not filled or not (label := re.fullmatch(rf"(?i)(?:{labels})(?P<colon>(?: \w+)? ?:(?: ?\d.*)?)?", filled[0][0])):
        return False
    numbers = [(parse_numbers(pa.array([cell]))[0].as_py(), above) for cell, above in filled[1:]]
    if any(number is None for number, _ in numbers):
        return False
    has_gap = any(column.null_count == 1 and not column[-1].is_valid for column in columns)
    return bool(label["colon"]) or has_gap or any(_adds_up(*each) for each in numbers)


def _adds_up(number: float, above: pa.Array) -> bool:
    total = pc.sum(parse_numbers(above)).as_py()
    return number == len(above) or (total is not None and math.isclose(number, total, rel_tol=1e-4))
