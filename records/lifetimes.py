"""When a record began and ended: its stated dates, or else the years in its description, if possible ones."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import dates, lists
from records.lists import Array

# Catalogs list films and albums well before their release.
_YEARS_ANNOUNCED_AHEAD = 10

_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY_AND_MONTH = r"(?:\d{1,2}(?:st|nd|rd|th|\.)? )?(?:\pL+\.? )?(?:\d{1,2}(?:st|nd|rd|th)?,? )?"
_BORN = r"(?:\b(?:born|formed|founded|geboren|née?|b\.|geb\.)|\(\*)"
_BEGAN = [
    rf"(?i){_BORN}:? ?(?:on |in |le |en )?{_DAY_AND_MONTH}(?P<year>{_YEAR})\b",
    rf"(?i)\b(?:born|formed|founded) in [^.;\d]{{1,50}}?[ ,](?:on |in )?{_DAY_AND_MONTH}(?P<year>{_YEAR})\b",
]
_BEGAN_FOR_PEOPLE = [rf"\((?P<year>{_YEAR}) ?[-–] ?(?:{_YEAR})?\)"]
_BEGAN_FOR_WORKS = [rf"(?:^|\()(?P<year>{_YEAR}) [\pL -]*(?:film|album|single|series|EP)\b"]
_ENDED = [rf"(?i)\b(?:died|disbanded|gestorben|d\.):? ?(?:on |in )?{_DAY_AND_MONTH}(?P<year>{_YEAR})\b"]
_ENDED_FOR_PEOPLE = [rf"\({_YEAR} ?[-–] ?(?P<year>{_YEAR})\)"]


@dataclass(frozen=True)
class Lifetimes:
    """`born` and `died` are lists of `dates.PARSED`; `impossible` marks the rows that lost a date."""

    born: pa.Array
    died: pa.Array
    impossible: Array


def lifetimes(born: pa.Array, died: pa.Array, descriptions: pa.Array, *, are_works: bool) -> Lifetimes:
    began = _BEGAN_FOR_WORKS if are_works else _BEGAN + _BEGAN_FOR_PEOPLE
    ended = [] if are_works else _ENDED + _ENDED_FOR_PEOPLE
    stated = [
        dates.parse(_or_described(born, descriptions, began)),
        dates.parse(_or_described(died, descriptions, ended)),
    ]
    latest = date.today().year + (_YEARS_ANNOUNCED_AHEAD if are_works else 0)
    born, died = (lists.keep(each, _years(each, "first_year") <= latest) for each in stated)
    first_birth = lists.reduce_rows(np.minimum, _years(born, "first_year"), lists.lengths(born), -10_000)
    last_death = lists.reduce_rows(np.maximum, _years(died, "last_year"), lists.lengths(died), 10_000)
    # Nothing says which of the two is the wrong one.
    in_order = first_birth <= last_death
    born, died = (lists.keep(each, np.repeat(in_order, lists.lengths(each))) for each in (born, died))
    lost = lists.lengths(stated[0]) + lists.lengths(stated[1]) > lists.lengths(born) + lists.lengths(died)
    return Lifetimes(born, died, lost)


def first_years(parsed: pa.Array) -> Array:
    """Each row's first date's year, or 0 where it has none that precise."""
    years = _years(parsed, "first_year")
    exact = lists.replace_values(parsed, pa.array(years, mask=years != _years(parsed, "last_year")))
    return lists.to_numpy(lists.firsts(exact).fill_null(0))


def _years(parsed: pa.Array, end: str) -> Array:
    return lists.to_numpy(pc.struct_field(lists.whole(parsed).flatten(), end))


def _or_described(stated: pa.Array, descriptions: pa.Array, patterns: list[str]) -> pa.Array:
    wanted = lists.keep(descriptions, np.repeat(lists.lengths(stated) == 0, lists.lengths(descriptions)))
    if not patterns or not len(wanted.flatten()):
        return stated

    def first_year(texts: pa.Array) -> pa.Array:
        dated = pc.match_substring_regex(texts, _YEAR)
        found = [pc.struct_field(pc.extract_regex(texts.filter(dated), pattern), 0) for pattern in patterns]
        return pc.replace_with_mask(pa.nulls(len(texts), pa.string()), dated, pc.coalesce(*found))

    described = lists.replace_values(wanted, lists.on_distinct(first_year, wanted.flatten()))
    return lists.concatenate(stated, lists.singletons(lists.firsts(described)))
