from datetime import date

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from records.column_kinds import Kind, infer_columns, role_of, without_placeholders
from records.numbers import metres_between, parse_degrees, parse_durations, parse_numbers, parse_phones, parse_points
from records.tables import from_frame
from records.written_dates import DAY_FIRST, MONTH_FIRST, parse_dates
from runtime.errors import CatalinkError


def dates(*texts, order=None):
    return parse_dates(pa.array(texts, pa.string()), "the column Born", order).to_pylist()


@given(st.dates(date(1000, 1, 1), date(2100, 1, 1)))
def test_a_date_reads_the_same_in_every_spelling(day):
    forms = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d.%m.%Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%A, %d-%b-%Y",
        "%Y-%m-%dT10:00:00Z",
    ]
    assert set(dates(*map(day.strftime, forms))) == {day.isoformat()}
    assert dates(day.strftime("%m/%d/%Y"), "12/31/2000")[0] == dates(day.strftime("%d/%m/%Y"), "31/12/2000")[0]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("1952", "1952"),
        ("03/1952", "1952-03"),
        ("März 1952", "1952-03"),
        ("1er février 1952", "1952-02-01"),
        ("31-Mar-15", "2015-03-31"),
        ("30330", "1983-01-14"),
        ("1952-00-00", "1952"),
        ("1952-02-30", None),
        ("March 15", None),
        ("soon", None),
        (None, None),
    ],
)
def test_partial_and_impossible_dates(text, read):
    assert dates(text) == [read]


def test_a_doubtful_order_of_day_and_month_is_never_guessed():
    with pytest.raises(CatalinkError, match="the column Born could be day-first or month-first, as in 01/02/2000"):
        dates("01/02/2000", "1999-12-31")
    with pytest.raises(CatalinkError, match="mixes"):
        dates("13/02/2000", "02/13/2000")
    assert dates("01/02/2000", order=DAY_FIRST) == ["2000-02-01"]
    assert dates("01/02/2000", order=MONTH_FIRST) == ["2000-01-02"]


@pytest.mark.parametrize(
    "texts",
    [
        ["1,234.5", "$ 0.25", "-3"],
        ["1.234,5", "0,25 €", "−3"],
        ["1 234,50", "0,250", "-3,000"],
        ["1234.5", "2.5e-1", "-3 kg"],
    ],
)
def test_the_decimal_mark_is_the_columns(texts):
    assert parse_numbers(pa.array([*texts, "many", None])).to_pylist() == [1234.5, 0.25, -3, None, None]


@given(st.lists(st.text("0123456789.,-+e:/ °'NSm(", max_size=12)))
def test_no_text_breaks_a_parser(texts):
    column = pa.array(texts, pa.string())
    parsed = [parse_numbers(column), parse_durations(column), *parse_points(column), parse_phones(column)]
    assert {len(each) for each in [*parsed, parse_dates(column, "", DAY_FIRST)]} == {len(texts)}


def test_coordinates_durations_and_phones():
    assert parse_degrees(pa.array(["-33,5", "33°30′S", "S 33.5", "91"]), 90).to_pylist() == [-33.5] * 3 + [None]
    points = parse_points(pa.array(["48.5, -2.25", "POINT(-2.25 48.5)", "48°30'N 2°15'W", "48,5; -2,25"]))
    assert [set(each.to_pylist()) for each in points] == [{48.5}, {-2.25}]
    assert parse_durations(pa.array(["3:25", "0:03:25", "3m 25sec", "long"])).to_pylist() == [205] * 3 + [None]
    phones = parse_phones(pa.array(["+44 (0)20 7946 0018", "020-7946-0018 ext. 4", "12"]))
    assert phones.to_pylist() == ["442079460018", "2079460018", None]


def test_distance_crosses_the_date_line():
    assert metres_between(0, 179.9995, 0, -179.9995) == pytest.approx(111.2, abs=0.1)


def test_columns_are_told_by_their_values_where_headers_say_nothing():
    columns = {
        "person": ["John Smith", "Mary Jones"],
        "title": ["Blue Train", "Kind of Blue"],
        "date": ["11 March 1952", "1960-01-02"],
        "address": ["12 High Street", "4 Mill Rd"],
        "phone": ["+44 20 7946 0018", "(312) 555-0100"],
        "url": ["https://example.org/a", "www.example.com"],
        "email": ["a@example.org", "b@example.org"],
        "coordinate": ["48.5, 2.25", "-33.9, 151.2"],
        "number": ["1,5", "20"],
        "code": ["00123", "04567"],
        "text": ["so many words " * 8, "and even more " * 8],
        "empty": [None, None],
    }
    table = from_frame(pd.DataFrame({f"c{at}": values for at, values in enumerate(columns.values())}))
    assert [column.kind for column in infer_columns(table)] == list(columns)
    assert infer_columns(table, {"C0": "Title"})[0].kind == Kind.TITLE
    with pytest.raises(CatalinkError, match="no kind of column"):
        infer_columns(table, {"c0": "human"})


def test_headers_suggest_roles():
    headers = ["First Name", "placeOfBirth", "DATE_OF_BIRTH", "addresses.locality", "Site name", "colour"]
    assert list(map(role_of, headers)) == ["given_name", "birth_place", "born", "city", "name", ""]


def test_a_person_named_null_is_no_placeholder():
    column = pa.array(["NULL"] * 5 + ["Null", "Na"])
    assert without_placeholders(column, Kind.PERSON).to_pylist() == [None] * 5 + ["Null", "Na"]
