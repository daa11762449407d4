"""Times, sitelinks, genders and slices."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikidata.genders import gender_of
from wikidata.sitelinks import sitelink_url
from wikidata.slices import Slice
from wikidata.times import read_time


@pytest.mark.parametrize(
    ("stamp", "precision", "julian", "expected"),
    [
        ("+1952-03-11T00:00:00Z", 11, False, "1952-03-11"),
        ("+1952-03-11T10:30:00Z", 14, False, "1952-03-11"),
        ("1952-03-10T20:00:00-04:00", 11, False, "1952-03-11"),
        ("1952-03-11T00:00:00+02:00", 11, False, "1952-03-11"),
        ("+1952-03-11T00:00:00Z", 10, False, "1952-03"),
        ("+1952-00-00T00:00:00Z", 11, False, "1952"),
        ("+00000001952-01-01T00:00:00Z", 9, False, "1952"),
        ("+1952-00-00T00:00:00Z", 8, False, "195X"),
        ("+2000-00-00T00:00:00Z", 7, False, "19XX"),
        ("+2000-00-00T00:00:00Z", 6, False, None),
        ("-13798000000-00-00T00:00:00Z", 3, False, None),
        ("+1952-02-30T00:00:00Z", 11, False, "1952-02-30"),
        ("-0100-07-00T00:00:00Z", 10, True, "-0100-07"),
        ("+1582-10-05T00:00:00Z", 11, True, "1582-10-15"),
        ("+1700-02-29T00:00:00Z", 11, True, "1700-03-11"),
        ("+1642-12-25T00:00:00Z", 11, True, "1643-01-04"),
        ("+1642-12-25T00:00:00Z", 9, True, "1642"),
        ("+0001-01-01T00:00:00Z", 11, True, "-0001-12-30"),
    ],
)
def test_times(stamp, precision, julian, expected):
    assert read_time(stamp, precision, julian=julian) == expected


@pytest.mark.parametrize("stamp", ["", "soon", "01/02/1952", "11-03-52", "19520311", "1952-13-01", "52"])
def test_what_is_no_date_is_not_guessed_at(stamp):
    with pytest.raises(ValueError, match="not a date"):
        read_time(stamp)


@given(st.dates(datetime.date(1900, 3, 1), datetime.date(2099, 12, 31)))
def test_the_julian_calendar_is_now_thirteen_days_behind(day):
    assert read_time(f"+{day}T00:00:00Z", julian=True) == str(day + datetime.timedelta(13))


@pytest.mark.parametrize(
    ("site", "url"),
    [
        ("zh_min_nanwiki", "https://zh-min-nan.wikipedia.org/wiki/AC/DC_%231"),
        ("frwikiquote", "https://fr.wikiquote.org/wiki/AC/DC_%231"),
        ("specieswiki", "https://species.wikimedia.org/wiki/AC/DC_%231"),
        ("elsewhere", None),
    ],
)
def test_sitelinks(site, url):
    assert sitelink_url(site, "AC/DC #1") == url


@pytest.mark.parametrize(
    ("qids", "gender"),
    [
        (["Q1052281", "Q6581072"], "female"),
        (["Q48270"], "other"),
        (["Q6581072", "Q6581097"], None),
        ([], None),
    ],
)
def test_genders(qids, gender):
    assert gender_of(qids) == gender


@given(st.one_of(st.integers(1, 120), st.integers(1, 10**9)))
def test_every_item_falls_in_exactly_one_of_the_smaller_slices(number):
    holding = Slice(("item",), "")
    while smaller := holding.split():
        (holding,) = [each for each in smaller if f"Q{number}".endswith(each.ending)]
