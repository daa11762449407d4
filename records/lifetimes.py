"""When a record began and ended: its stated dates, or else the years in its description, if possible ones."""

from dataclasses import dataclass
from datetime import date
from functools import partial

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
_BEGAN_FOR_WORKS = [rf"(?:^|\()(?P<year>{_YEAR}) [\pL -]*(?:film|album|single|series|EP)\b"]
_ENDED = [rf"(?i)\b(?:died|disbanded|gestorben|d\.):? ?(?:on |in )?{_DAY_AND_MONTH}(?P<year>{_YEAR})\b"]
# "(1933-2008)" is taken for a life. A shorter span is more likely someone's years in a band.
_SPAN, _SHORTEST_LIFE = rf"^[^.]{{0,80}}\((?P<first>{_YEAR}) ?[-–] ?(?P<last>{_YEAR})\)", 20


@dataclass(frozen=True)
class Lifetimes:
    """`born` and `died` are lists of `dates.PARSED`; `impossible` marks the rows that lost a date."""

    born: pa.Array
    died: pa.Array
    impossible: Array


def lifetimes(born: pa.Array, died: pa.Array, descriptions: pa.Array, *, are_works: bool) -> Lifetimes:
    born = _or_described(born, descriptions, partial(_began, are_works=are_works))
    died = died if are_works else _or_described(died, descriptions, _ended)
    stated = [dates.parse(born), dates.parse(died)]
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


def _or_described(stated: pa.Array, descriptions: pa.Array, find_year: lists.Kernel) -> pa.Array:
    wanted = lists.keep(descriptions, np.repeat(lists.lengths(stated) == 0, lists.lengths(descriptions)))
    wanted = lists.keep(wanted, pc.match_substring_regex(wanted.flatten(), _YEAR))
    if not len(wanted.flatten()):
        return stated
    return lists.concatenate(stated, lists.singletons(lists.firsts(lists.map_values(find_year, wanted))))


def _began(texts: pa.Array, *, are_works: bool) -> pa.Array:
    if are_works:
        return _first_found(texts, _BEGAN_FOR_WORKS)
    return pc.coalesce(_first_found(texts, _BEGAN), _life_span(texts)[0])


def _ended(texts: pa.Array) -> pa.Array:
    return pc.coalesce(_first_found(texts, _ENDED), _life_span(texts)[1])


def _first_found(texts: pa.Array, patterns: list[str]) -> pa.Array:
    return pc.coalesce(*(pc.struct_field(pc.extract_regex(texts, pattern), 0) for pattern in patterns))


def _life_span(texts: pa.Array) -> list[pa.Array]:
    first, last = pc.extract_regex(texts, _SPAN).flatten()
    is_life = pc.greater_equal(pc.subtract(last.cast(pa.int32()), first.cast(pa.int32())), _SHORTEST_LIFE)
    return [pc.if_else(is_life, year, None) for year in (first, last)]
