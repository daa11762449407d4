"""Dates as people write them in a table, turned into the form of `records.dates`."""

import calendar
import re
from datetime import date, timedelta
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from records import lists
from records.dates import format_date
from records.declared import declared
from runtime.errors import CatalinkError

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
DATE_ORDERS = (DAY_FIRST, MONTH_FIRST)

# What is left of a date in a spreadsheet whose cell has lost its format.
DAY_NUMBER = r"^[1-6]\d{4}(?:[.,]\d+)?$"

_DAY_ZERO = date(1899, 12, 30)
_TIME = r"(?i)(?:T|,? +)\d{1,2}:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:Z|UTC|[+-][\d:]+))?$"
_YEAR_FIRST = re.compile(r"(-?\d{4})(?:[-/. ](\d\d?)(?:[-/. ](\d\d?))?|(\d\d)(\d\d)|[.,]0)?\.?")
_YEAR_LAST = re.compile(r"(\d\d?) ?([-/. ]) ?(\d\d?) ?[-/. ] ?(\d{4}|\d\d)")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_LONGEST = 40  # characters
# In a column with this share of dates against its order, they are not slips of typing.
_MIXED = 0.1


def parse_dates(column: pa.Array, name: str, order: str | None = None) -> pa.Array:
    """Null for what is no date. `name` is the column's in a message; `order` is one of `DATE_ORDERS`."""

    def parse(distinct: pa.Array) -> pa.Array:
        texts = pc.utf8_normalize(distinct, "NFKC").to_pylist()
        if 2 * sum(bool(re.fullmatch(DAY_NUMBER, text)) for text in texts) > len(texts):
            return pa.array(map(_from_day_number, texts), pa.string())
        day_first = (order or _order(texts, name)) == DAY_FIRST
        return pa.array([parse_date(text, day_first=day_first) for text in texts], pa.string())

    return lists.on_distinct(parse, without_time(column))


def parse_short_years(column: pa.Array) -> pa.Array:
    """The year that "98" or "'98" most likely stands for, or null."""
    digits = pc.struct_field(pc.extract_regex(column, r"^['’]?(?P<year>\d\d)$"), 0)
    return pa.array([str(_full_year(f"{year:02d}")) for year in range(100)]).take(digits.cast(pa.int8()))


def without_time(column: pa.Array) -> pa.Array:
    timed = pc.match_substring(column, ":").fill_null(False)
    return lists.apply_where(lambda few: pc.replace_substring_regex(few, _TIME, ""), column, timed)


def parse_date(text: str, *, day_first: bool) -> str | None:
    if len(text) > _LONGEST:
        return None
    if found := _YEAR_FIRST.fullmatch(text):
        return _checked(*(int(part) for part in found.groups() if part))
    if found := _YEAR_LAST.fullmatch(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        return _checked(_full_year(found[4]), int(month), int(day))
    if found := _MONTH_AND_YEAR.fullmatch(text):
        return _checked(int(found[2]), int(found[1]))
    return _with_month_name(text)


def _from_day_number(text: str) -> str | None:
    found = re.fullmatch(r"(\d{3,5})(?:[.,]\d+)?", text)
    return (_DAY_ZERO + timedelta(int(found[1]))).isoformat() if found else None


def _order(texts: list[str], name: str) -> str:
    found = [each for each in map(_YEAR_LAST.fullmatch, texts) if each]
    day_first = [each[0] for each in found if int(each[1]) > 12 >= int(each[3])]
    month_first = [each[0] for each in found if int(each[3]) > 12 >= int(each[1])]
    fewer, more = sorted((len(day_first), len(month_first)))
    if fewer > _MIXED * more:
        raise CatalinkError(
            f"{name} mixes day-first dates ({day_first[0]}) with month-first ones ({month_first[0]}): "
            f"write them one way, or give --dates {DAY_FIRST} or --dates {MONTH_FIRST} to take the others for faults"
        )
    if more:
        return DAY_FIRST if len(day_first) == more else MONTH_FIRST
    # No country writes the month first with dots.
    if doubtful := [each[0] for each in found if each[2] != "." and int(each[1]) != int(each[3])]:
        raise CatalinkError(
            f"{name} could be day-first or month-first, as in {doubtful[0]}: "
            f"give --dates {DAY_FIRST} or --dates {MONTH_FIRST}"
        )
    return DAY_FIRST


def _with_month_name(text: str) -> str | None:
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th|er)\b", "", anyascii(text).lower())
    numbers, meanings = re.findall(r"\d+", plain), [_date_words().get(word) for word in re.findall("[a-z]+", plain)]
    months = [meaning for meaning in meanings if meaning != 0]
    if len(months) != 1 or months[0] is None or not 1 <= len(numbers) <= 2:
        return None
    *day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    # "March 15" may be a day of any year.
    if len(year) != 4 and not (day and len(year) == 2):
        return None
    return _checked(_full_year(year), months[0], *map(int, day))


@cache
def _date_words() -> dict[str, int]:
    """A month's number, or 0 for a word that adds nothing."""
    words = declared("columns")["dates"]
    months = {word: number for number, line in enumerate(words["months"], 1) for word in line.split()}
    return dict.fromkeys(words["fillers"].split(), 0) | months


def _full_year(digits: str) -> int:
    """Two digits are the latest such year that has begun."""
    now = date.today().year
    return int(digits) if len(digits) > 2 else now - (now - int(digits)) % 100


def _checked(year: int, month: int = 0, day: int = 0) -> str | None:
    # Any fourth year has a 29 February in the Julian calendar.
    if month > 12 or (month and day > calendar.monthrange(2000 + year % 4, month)[1]):
        return None
    return format_date(year, month, day)
