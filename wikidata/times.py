"""Wikidata's time values as the dates of `records.dates`."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from records.dates import DAY, format_date

_STAMP = re.compile(r"([+-]?\d{1,16})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?:[T ].*)?", re.ASCII)
_DAYS_IN_400_YEARS = 146_097


def read_time(stamp: str, precision: int = DAY, *, julian: bool = False) -> str | None:
    """None for a time too vague or remote to compare. Raises `ValueError` for what is no time at all.

    A Julian day becomes the Gregorian one. A month or year is the same in both calendars, near enough.
    """
    match = _STAMP.fullmatch(stamp if stamp.endswith("Z") else _as_wikidata_wrote(stamp))
    # Without dashes, 19520311 could be a day or a year.
    if not match or (not match[2] and len(match[1].lstrip("+-")) != 4):
        raise ValueError(f"{stamp!r} is not a date")
    year, month, day = (int(part or 0) for part in match.groups())
    if month > 12 or day > 31 or (match[2] and stamp[0].isdigit() and len(match[1]) < 4):
        raise ValueError(f"{stamp!r} is not a date")
    if julian and precision >= DAY and year and month and day:
        year, month, day = _gregorian(year, month, day)
    return format_date(year, month, day, precision)


def _as_wikidata_wrote(stamp: str) -> str:
    """Its stamps are midnight in UTC, which a tool that writes local time may move to the day before."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(stamp)
        if moment.tzinfo and (utc := moment.astimezone(UTC)).time() == time():
            return utc.date().isoformat()
    return stamp


def _gregorian(year: int, month: int, day: int) -> tuple[int, int, int]:
    # Years start in March here, which puts the leap day last; 1 BC is the year 0.
    years = year + (year < 0) - (month < 3)
    days = 365 * years + years // 4 + (153 * ((month - 3) % 12) + 2) // 5 + day - 3
    cycles, rest = divmod(days, _DAYS_IN_400_YEARS)
    # `date` has no years BC, but the Gregorian calendar repeats every 400 years.
    found = date(400, 3, 1) + timedelta(rest)
    year = found.year + 400 * (cycles - 1)
    return year - (year <= 0), found.month, found.day
