"""The lines of an item file as a column for each key."""

import codecs
from collections import Counter
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from records import lists
from records.schema import TEXTS

DATE_KEYS = ("born", "died")
TEXT_KEYS = (
    *("tid", "name", "birth_name", "pseudonym", "given_name", "family_name", "sex_or_gender", "description"),
    *("place_of_birth", "place_of_death", "url", "occupations", "genres", "related"),
)
DEGREE_LIMITS = {"latitude": 90, "longitude": 180}
# A date is a list of one text, which joins its stamp and its precision: ["1952-03-11|11"].
_LAYOUT = pa.schema(
    [
        ("qid", pa.string()),
        *((key, TEXTS) for key in TEXT_KEYS),
        *((key, pa.list_(TEXTS)) for key in DATE_KEYS),
        *((key, pa.float64()) for key in DEGREE_LIMITS),
    ]
)

_KEYS = frozenset(_LAYOUT.names)
# A quote inside a JSON string is escaped, so this matches the end of a real pair only.
_END_OF_DATE = r'T00:00:00Z", ?"?(\d+)"?\]'


class _BadRow(Exception):
    pass


def read_lines(block: bytes, skipped: Counter[str], ignored: Counter[str]) -> dict[str, pa.Array]:
    """`qid` as texts, the degrees as numbers, and every other key as lists of texts.

    Counts bad rows by reason in `skipped`, and the values of unknown keys in `ignored`.
    """
    try:
        table = _read_regular(block)
    except pa.ArrowInvalid:
        table = _read_irregular(block, skipped, ignored)
    columns = {key: lists.whole(table[key]) for key in _LAYOUT.names}
    return columns | {key: lists.replace_values(columns[key], columns[key].flatten().flatten()) for key in DATE_KEYS}


def _read_irregular(block: bytes, skipped: Counter[str], ignored: Counter[str]) -> pa.Table:
    rows = []
    for line in block.splitlines():
        # Brackets and commas are what is left of a JSON list with one item to a line.
        if line := line.removeprefix(codecs.BOM_UTF8).strip(b" \t,[]"):
            try:
                rows.append(_regular_row(line, ignored))
            except _BadRow as reason:
                skipped[str(reason)] += 1
            except RecursionError:
                skipped["nested too deeply"] += 1
    return pa.Table.from_pylist(rows, _LAYOUT)


def _read_regular(block: bytes) -> pa.Table:
    """Arrow reads the exact layout, once the pairs of a text and a number have become texts."""
    text = pc.replace_substring_regex(pa.array([block]), _END_OF_DATE, r'|\1"]')[0].as_buffer()
    table = pa.json.read_json(
        pa.BufferReader(text),
        pa.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
        pa.json.ParseOptions(explicit_schema=_LAYOUT, unexpected_field_behavior="error"),
    )
    table.validate(full=True)
    if any(np.any(lists.lengths(lists.whole(table[key]).flatten()) != 1) for key in DATE_KEYS):
        raise pa.ArrowInvalid
    return table


def _regular_row(line: bytes, ignored: Counter[str]) -> dict[str, Any]:
    try:
        item = orjson.loads(line)
    except orjson.JSONDecodeError:
        item = None
    if not isinstance(item, dict):
        raise _BadRow("not one JSON object in UTF-8")
    row: dict[str, Any] = {}
    for spelling, value in item.items():
        key = spelling.strip().lower().replace(" ", "_").replace("-", "_")
        if key not in _KEYS:
            ignored[f"unknown key {spelling[:40]!r}"] += 1
        elif key == "qid":
            row[key] = value if isinstance(value, str) else None
        elif key in DEGREE_LIMITS:
            row[key] = _degrees(key, value)
        else:
            row[key] = [*row.get(key, ()), *_values(key, value)]
    return row


def _values(key: str, value: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if key in DATE_KEYS:
        values = [_joined_pair(values)] if _is_pair(values) else list(map(_joined_pair, values))
    if not all(each is None or type(each) in (str, int) for each in values):
        raise _BadRow(f"{key} is not a list of {'dates' if key in DATE_KEYS else 'texts'}")
    return [[str(each)] if key in DATE_KEYS else str(each) for each in values if each is not None]


def _degrees(key: str, value: Any) -> float | None:
    first = next(iter(value), None) if isinstance(value, list) else value
    try:
        return None if first in (None, "") else float(str(first).replace(",", "."))
    except ValueError:
        raise _BadRow(f"{key} is not a number") from None


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and str(value[1]).isdigit() and len(str(value[1])) <= 2


def _joined_pair(value: Any) -> Any:
    if _is_pair(value):
        return f"{value[0]}|{value[1]}"
    return value[0] if isinstance(value, list) and len(value) == 1 else value
