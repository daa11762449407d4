"""Dates with their precision, written as in EDTF (ISO 8601-2).

"1952-03-11" is a day, "1952-03" a month, "1952" a year, "195X" a decade and "19XX" a century.
A year before Christ has a minus sign and is numbered as historians and Wikidata do: "-0044" is 44 BC.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists

DAY, MONTH, YEAR, DECADE, CENTURY = 11, 10, 9, 8, 7  # Wikidata's codes

PARSED = pa.struct([("first_year", pa.int16()), ("last_year", pa.int16()), ("month", pa.int8()), ("day", pa.int8())])
_PATTERN = r"^(?P<sign>-?)(?P<year>\d\d[\dX][\dX])(?:-(?P<month>\d\d)(?:-(?P<day>\d\d))?)?$"


def format_date(year: int, month: int = 0, day: int = 0, precision: int = DAY) -> str | None:
    """A month or day of 0 is unknown. None where not even the century is known."""
    if not 0 < abs(year) <= 9999 or precision < CENTURY:
        return None
    sign, digits = "-" if year < 0 else "", f"{abs(year):04d}"
    if precision == CENTURY:  # Wikidata's 20th century runs from 1901 to 2000.
        return f"{sign}{(abs(year) - 1) // 100:02d}XX"
    if precision == DECADE:
        return f"{sign}{digits[:3]}X"
    if precision == YEAR or not 1 <= month <= 12:
        return sign + digits
    if precision == MONTH or not 1 <= day <= 31:
        return f"{sign}{digits}-{month:02d}"
    return f"{sign}{digits}-{month:02d}-{day:02d}"


def from_columns(years: pa.Array, months: pa.Array | None = None, days: pa.Array | None = None) -> pa.Array:
    """A date field from integer columns, in which null and 0 are unknown."""
    packed = np.zeros(len(years), np.int64)
    for column, scale in ((years, 10_000), (months, 100), (days, 1)):
        if column is not None:
            numbers = lists.to_numpy(column.fill_null(0)).astype(np.int64)
            packed += scale * (numbers if column is years else numbers.clip(0, 99))
    encoded = pc.dictionary_encode(pa.array(packed, mask=packed == 0))
    texts = [format_date(key // 10_000, key // 100 % 100, key % 100) for key in encoded.dictionary.to_pylist()]
    return lists.singletons(pa.array(texts, pa.string()).take(encoded.indices))


def parse(field: pa.Array) -> pa.Array:
    """A date field as lists of `PARSED`: the span of years, and the month and day or 0."""
    return lists.replace_values(field, lists.on_distinct(_parse_texts, lists.whole(field).flatten()))


def _parse_texts(texts: pa.Array) -> pa.Array:
    parts = pc.extract_regex(texts, _PATTERN)
    sign, year, month, day = (part.fill_null("") for part in parts.flatten())
    factor = np.where(lists.to_numpy(pc.equal(sign, "-")), -1, 1)
    ends = [factor * _numbers(pc.replace_substring(year, "X", digit)) for digit in "09"]
    # Wikidata's centuries end on the round year, so "19XX" reaches 2000.
    ends[1] += factor * lists.to_numpy(pc.ends_with(year, "XX"))
    columns = [np.minimum(*ends), np.maximum(*ends), _numbers(month), _numbers(day)]
    arrays = [pa.array(column, target.type) for column, target in zip(columns, PARSED, strict=True)]
    return pa.StructArray.from_arrays(arrays, fields=list(PARSED), mask=parts.is_null())


def _numbers(digits: pa.Array) -> lists.Array:
    return lists.to_numpy(pc.utf8_lpad(digits, 1, "0").cast(pa.int32()))
