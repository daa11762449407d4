from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from records import dates
from records.lifetimes import first_years, lifetimes
from records.schema import TEXTS


def parsed(*texts):
    return [tuple(each.values()) for each in dates.parse(pa.array([texts], TEXTS))[0].as_py()]


def life(born=(), died=(), description=None, are_works=False):
    columns = (pa.array([list(each)], TEXTS) for each in (born, died, [description] if description else []))
    found = lifetimes(*columns, are_works=are_works)
    return first_years(found.born)[0], first_years(found.died)[0], found.impossible[0]


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ((1952, 0, 0, dates.DAY), "1952"),
        ((1952, 3, 0, dates.DAY), "1952-03"),
        ((1952, 3, 11, dates.YEAR), "1952"),
        ((1952, 2, 30, dates.DAY), "1952-02-30"),
        ((1952, 13, 1, dates.DAY), "1952"),
        ((1952, 1, 1, dates.DECADE), "195X"),
        ((2000, 1, 1, dates.CENTURY), "19XX"),
        ((-44, 3, 15, dates.DAY), "-0044-03-15"),
        ((0, 0, 0, dates.YEAR), None),
        ((2000, 0, 0, 6), None),
    ],
)
def test_formatting(parts, text):
    assert dates.format_date(*parts) == text


def test_a_decade_or_century_is_a_span_and_nonsense_is_dropped():
    assert parsed("195X", "19XX", "-004X", "soon", "") == [(1950, 1959, 0, 0), (1900, 2000, 0, 0), (-49, -40, 0, 0)]


@given(st.integers(-9999, 9999).filter(bool), st.integers(0, 12), st.integers(0, 31), st.integers(7, 11))
def test_a_date_lies_in_the_span_that_it_is_read_as(year, month, day, precision):
    ((first, last, found_month, found_day),) = parsed(dates.format_date(year, month, day, precision))
    assert first <= year <= last
    assert found_month == (month if precision >= dates.MONTH else 0)
    assert found_day == (day if precision == dates.DAY and month else 0)


def test_columns_with_unknown_parts():
    found = dates.from_columns(pa.array([1952, 1952, None, 0]), pa.array([0, 3, 3, 0]), pa.array([0, None, 1, 0]))
    assert found.to_pylist() == [["1952"], ["1952-03"], [], []]


def test_impossible_dates_are_no_evidence():
    next_year = date.today().year + 1
    assert life(["1950"], ["1940"]) == (0, 0, True)
    assert life([str(next_year)]) == (0, 0, True)
    assert life([str(next_year)], are_works=True) == (next_year, 0, False)
    assert life(["1950"], ["1950"]) == (1950, 1950, False)


@pytest.mark.parametrize(
    ("description", "born", "died"),
    [
        ("DJ, born April 20, 1970 in Philadelphia", 1970, 0),
        ("Born: 3 May 1921. Died: 7 June 1999.", 1921, 1999),
        ("Amerikaans filmregisseur (1933-2008)", 1933, 2008),
        ("Rock band formed in Leeds, England, in 1977", 1977, 0),
        ("Guitarist of the Examples (1977-1980)", 0, 0),
        ("active since 1994", 0, 0),
    ],
)
def test_years_in_descriptions(description, born, died):
    assert life(description=description)[:2] == (born, died)


def test_a_stated_date_comes_before_a_described_one():
    assert life(["1971"], description="born 1970")[0] == 1971
    assert life(description="1995 American crime film", are_works=True)[0] == 1995
