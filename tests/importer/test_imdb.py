import gzip
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalink.demo.formats import tab_separated
from importer import tsv
from importer.importing import import_catalog
from runtime.errors import CatalinkError
from tests.importer.samples import (
    AKAS,
    CREW,
    PEOPLE,
    PRINCIPALS,
    TITLES,
    imdb_dump,
    imported,
    person,
    records,
)

FILM = ["tt0000001", "movie", "The Quill", "La Plume", 0, 1999, None, 90, "Drama,Short"]


@pytest.fixture
def people(store, tmp_path):
    return lambda *rows: imported(store, "imdb", "people", imdb_dump(tmp_path / "people", PEOPLE, *rows))


def test_a_person(people):
    row = person(1, "Ada Quill", 1899, 1987, "actress,soundtrack,music_artist", "tt0000001,tt10000002")
    record = people(row)["nm0000001"]
    assert {key: value for key, value in record.items() if value} == {
        "id": "nm0000001",
        "kind": "person",
        "names": ["Ada Quill"],
        "born": ["1899"],
        "died": ["1987"],
        "gender": "female",
        "occupations": ["Q33999", "Q639669"],
        "related": ["tt0000001", "tt10000002"],
    }


@pytest.mark.parametrize(
    ("professions", "occupations", "gender"),
    [
        (None, [], None),
        ("", [], None),
        ("miscellaneous,a_new_trade", [], None),
        ("writer,actor", ["Q28389", "Q33999"], "male"),
        ("actor,actress", ["Q33999"], None),
    ],
)
def test_nobody_is_dropped_for_their_professions(people, professions, occupations, gender):
    record = people(person(1, professions=professions))["nm0000001"]
    assert (record["occupations"], record["gender"]) == (occupations, gender)


def test_an_unclosed_quote_mark_swallows_no_row(people):
    found = people(person(1, '"Big Ada'), person(2, "Bo"), person(3, 'Cy "Three" "'))
    assert [record["names"] for record in found.values()] == [['"Big Ada'], ["Bo"], ['Cy "Three" "']]


def test_odd_rows_are_kept_as_they_are(people):
    found = people(person(12345678, "NA"), person(2, None), person(3, "\u200eLi Na", 2999, 1800))
    assert found["nm12345678"]["names"] == ["NA"]
    assert found["nm0000002"]["names"] == []
    assert [found["nm0000003"][key] for key in ("names", "born", "died")] == [["\u200eLi Na"], ["2999"], ["1800"]]


def test_bad_rows_are_skipped_counted_and_shown(store, run, tmp_path):
    good = [person(number) for number in range(1, 8)]
    bad = [["nm0000010", "Short"], person(11, born="19x5"), ["12", *person(12)[1:]], person(1, "Again")]
    dump = tmp_path / "people"
    dump.write_bytes(tab_separated([PEOPLE, *good, *bad]).encode() + b"nm0000013\tM\xfcller\t\t\t\t\n")

    assert "7 rows; 5 skipped" in run("importer", "import", "imdb", "--dump", dump).stdout
    assert store.imports()[0].skipped == {
        "wrong number of columns": 1,
        "birthYear is not a number": 1,
        "malformed identifier": 1,
        "repeated identifier": 1,
        "not UTF-8": 1,
    }
    assert records(store, "imdb", "people")["nm0000001"]["names"] == ["Ada Quill"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([PEOPLE], "holds no rows"),
        ([[*PEOPLE, "height"], [*person(1), 2]], "7 columns .* has 6 .*height"),
        ([PEOPLE[:-1], person(1)[:-1]], "no column knownForTitles"),
        ([PEOPLE, person(1), [*person(2), 2], [*person(3), 2]], "2 of 3 rows are bad .wrong number"),
        ([person(1), person(2)], "header"),
        ([PEOPLE, person(1, "x" * (17 << 20))], "over the limit"),
    ],
)
def test_an_unusable_dump_is_refused(store, tmp_path, rows, cause):
    with pytest.raises(CatalinkError, match=cause):
        import_catalog(store, "imdb", [imdb_dump(tmp_path / "people", *rows)])
    assert not store.imports()


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n"),
        lambda text: "\ufeff\n" + text,
        lambda text: text.replace("\n", "\n\t\t\t\t\t\n"),
        lambda text: text.replace("primaryName", "PRIMARYNAME "),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("1950", " 1950.0"),
        lambda text: tab_separated(line.split("\t")[::-1] for line in text.splitlines()),
    ],
)
def test_a_resaved_dump_gives_the_same_records(store, people, tmp_path, resave):
    rows = [person(1, "Ada", 1950, None, "actor", "tt0000001"), person(2, "Bo")]
    expected = people(*rows)
    (tmp_path / "resaved").write_bytes(gzip.compress(resave(tab_separated([PEOPLE, *rows])).encode()))
    assert imported(store, "imdb", "people", tmp_path / "resaved") == expected
    assert not store.imports()[0].skipped


def test_rows_keep_their_order_across_blocks(people, monkeypatch):
    monkeypatch.setattr(tsv, "_BLOCK_SIZE", 500)
    assert list(people(*map(person, range(300, 0, -1)))) == [f"nm{n:07d}" for n in range(300, 0, -1)]


def test_each_dump_replaces_only_its_own_part(any_store, tmp_path):
    dumps = [
        imdb_dump(tmp_path / "a", PEOPLE, person(1, titles="tt0000009"), person(2)),
        imdb_dump(tmp_path / "b", TITLES, FILM),
        imdb_dump(tmp_path / "c", AKAS, ["tt0000001", 1, "Die Feder", "DE", None, None, None, 0]),
        imdb_dump(tmp_path / "d", PRINCIPALS, ["tt0000001", 1, "nm0000001", "actress", None, '["Self']),
        imdb_dump(tmp_path / "e", CREW, ["tt0000001", "nm0000002,nm0000001", None]),
    ]
    for dump in dumps:
        import_catalog(any_store, "imdb", [dump])

    film = records(any_store, "imdb", "works")["tt0000001"]
    assert film["names"] == ["The Quill", "La Plume", "Die Feder"]
    assert (film["born"], film["genres"], film["extras"]) == (["1999"], ["Drama", "Short"], ["type:movie"])
    assert film["related"] == ["nm0000002", "nm0000001"]
    assert records(any_store, "imdb", "people")["nm0000001"]["related"] == ["tt0000009", "tt0000001"]


def test_a_much_smaller_dump_is_remarked_on(people, capsys):
    people(person(1), person(2), person(3))
    people(person(1))
    assert "imdb people had 3 rows and now has 1" in capsys.readouterr().err


def test_a_fresh_copy_of_an_old_dump_is_old(store, tmp_path):
    (tmp_path / "copy").write_bytes(gzip.compress(tab_separated([PEOPLE, person(1)]).encode(), mtime=1e9))
    assert import_catalog(store, "imdb", [tmp_path / "copy"])[0].source_date == datetime(2001, 9, 9, 1, 46, 40)


FIELDS = st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r"), min_size=1)


@given(st.lists(FIELDS.filter(lambda text: text != "\\N"), min_size=1))
def test_any_text_comes_back_unchanged(names):
    block = tab_separated(enumerate(names)).encode()
    assert tsv.parse_rows(block, ["number", "name"], ["name"], ["number"], {})["name"].to_pylist() == names


def test_a_dump_of_bad_rows_is_given_up_before_its_end(store, tmp_path, monkeypatch):
    monkeypatch.setattr("importer.loading._BAD_ROWS_TO_GIVE_UP", 10)
    monkeypatch.setattr("importer.tsv._BLOCK_SIZE", 1000)
    dump = imdb_dump(tmp_path / "people.gz", PEOPLE, *[["x", *person(1)[1:]]] * 5000)
    with pytest.raises(CatalinkError, match=r" \d\d of \d\d rows are bad"):
        import_catalog(store, "imdb", [dump])
