"""`importer import NAME --dump TABLE`."""

import csv
import json

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from linker.links_file import write_links
from records.catalogs import get_entity
from records.tables import read_rows
from tests.wikidata.entities import item, position, write_dump

PEOPLE = """\
id,Title,Name,Father's name,AKA,Date of birth,Died,Last updated,Sex,Birthplace,Occupation,Website,P214
007,Dr,"Vale, Ada",Tom Vale,A. Vale; Ada V,13/05/1901,1980,2020-01-01,F,"Leeds, England",painter; Q1028181,vale.org,12
aB,Mr,Na,Li Na,,about then,,2020-01-02,m,,,https://example.org/Na,
Ab,Mr,,Jo Null,,4 May 1950,,2020-01-03,,,,,
"""


@pytest.fixture
def load(run, tmp_path):
    def load_table(text, *options, kind="person", code=0):
        (tmp_path / "table.csv").write_text(text)
        return run("importer", "import", "mine", "--dump", tmp_path / "table.csv", "--kind", kind, *options, code=code)

    return load_table


@pytest.fixture
def show(run):
    def filled(identifier, catalog="mine"):
        record = json.loads(run("importer", "show", catalog, identifier).stdout)
        return {key: value for key, value in record.items() if value and key != "collection"}

    return filled


def test_columns_are_told_from_their_headers_and_values(any_store, load, show):
    result = load(PEOPLE)

    assert show("007") == {
        "id": "007",
        "kind": "person",
        "names": ["Vale, Ada", "A. Vale", "Ada V", "Ada Vale"],
        "born": ["1901-05-13"],
        "died": ["1980"],
        "gender": "female",
        "birth_places": ["Leeds", "England"],
        "urls": ["http://vale.org"],
        "identifiers": ["P214:12"],
        "occupations": ["Q1028181"],
        "descriptions": ["painter"],
    }
    assert show("aB")["names"] == ["Na"] and show("aB")["urls"] == ["https://example.org/Na"]
    assert "2 rows" in result.stdout and "no name: 1" in result.stdout
    assert "unreadable value in the column Date of birth: 1" in result.stdout


@pytest.mark.parametrize(
    ("kind", "header", "names", "born"),
    [
        ("person", "Name,Director,Other,Start date", ["a"], None),
        ("person", "Vorname,Name,Title,Year of birth", ["a b"], ["1950"]),
        ("work", "Label,Title,Original title,Year", ["b", "c"], ["1950"]),
        ("place", "Place,Site name,Alt,Opened", ["b"], ["1950"]),
    ],
)
def test_a_doubtful_column_is_no_name_and_no_date(load, show, kind, header, names, born):
    load(f"id,{header}\n1,a,b,c,1950\n", kind=kind)

    assert (show("1")["names"], show("1").get("born")) == (names, born)


def test_values_as_they_are_typed(load, show):
    result = load('id,name,sex,born,lat,lon\n1,"Vale,\xa0Ada",F.,soon,"５３,８",1°30′W\n2,Müller,m,,north,2\n')

    found = show("1")
    assert (found["names"][1], found["gender"], found["latitude"], found["longitude"]) == (
        "Ada Vale",
        "female",
        53.8,
        -1.5,
    )
    assert show("2") == {"id": "2", "kind": "person", "names": ["Müller"], "gender": "male"}
    assert "column born: 1" in result.stdout and "column lat: 1" in result.stdout


def test_the_path_and_the_options_are_remembered(run, load, show, tmp_path):
    load("Nr,Who,Born\n1,Ada,01/02/1950\n", "--column", "id=nr", "--column", "Name=who", "--dates", "month-first")
    assert run("importer", "import", "mine").stdout == "mine is up to date\n"

    (tmp_path / "table.csv").write_text("Nr,Who,Born,Gender\n1,Eve,01/03/1950,f\n")
    run("importer", "import", "Mine")
    assert show("1") == {"id": "1", "kind": "person", "names": ["Eve"], "born": ["1950-01-03"], "gender": "female"}
    assert "mine" in run("importer", "status").stdout

    run("importer", "import", "mine", "--column", "born=", "--property", "p650", "--occupation", "q1, wd:Q2")
    entity = get_entity("mine", "person")
    assert "born" not in show("1") and (entity.collection.property, entity.occupations) == ("P650", ("Q1", "Q2"))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,name\n1,Ada\n1,Eve\n", [], "line 3: the identifier id repeats '1' of line 2"),
        ("id,name\n1,Ada\n,Eve\n", [], "line 3: the identifier id is empty"),
        ("id,name\n1.23457E+15,Ada\n", [], "rounded by a spreadsheet"),
        ('id,name\n"1\n2",Ada\n', [], "line break"),
        ("id,name\n", [], "holds no rows"),
        ("id,who\n1,Ada\n", [], "no column named name; it has id, who; give another with --column name=HEADER"),
        ("id,name,born\n1,Ada,01/02/1950\n", [], "the column born of"),
        ("id,name,lat\n1,Ada,50.1\n", [], "half of a position"),
        ("id,name\n1,Ada\n", ["--column", "colour=name"], "'colour' is no field"),
        ("id,name\n1,Ada\n", ["--property", "P569"], "P569 holds none"),
        ("id,name\n1,Ada\n", ["--class", "church"], "--class takes an identifier like Q123"),
        ("id,name\n1,Ada\n", ["--url", "example.org"], "--url takes an address"),
    ],
)
def test_a_bad_table_is_named_and_changes_nothing(load, show, home, text, options, message):
    load("id,name\n1,Old\n")
    declared = (home / "catalogs" / "mine.json").read_text()

    assert message in load(text, *options, code=1).stderr
    assert show("1")["names"] == ["Old"] and (home / "catalogs" / "mine.json").read_text() == declared


def test_what_cannot_be_told_is_asked_for(run, load, tmp_path):
    assert "--column id=HEADER" in load("name,zip code\nAda,1\n", code=1).stderr
    assert "--column id=HEADER" in load("No.,name\n1,Ada\n", code=1).stderr
    assert "in staff id or shelf key" in load("staff id,shelf key,name\n1,2,Ada\n", code=1).stderr
    assert "--column name=HEADER" in load("id,employer name\n1,Acme\n", code=1).stderr
    assert "--dump and --kind" in run("importer", "import", "mine", code=1).stderr
    table = ["--dump", tmp_path / "table.csv", "--kind", "work"]
    assert "cannot name a catalog" in run("importer", "import", "wikidata", *table, code=1).stderr
    assert "is built in" in run("importer", "import", "imdb", *table, code=2).stderr
    load("id,name\n1,Ada\n")
    assert "--occupation QID or --class QID" in run("importer", "wikidata", "mine", "person", code=1).stderr


def test_positions_come_from_the_table_a_dump_and_an_item_file(run, load, show, tmp_path):
    table = 'id,name,coordinates\nA,Pier,"48.5, -2.25"\nB,Void,"0.0, 0.0"\n'
    load(table, "--class", "Q9", "--property", "P9", kind="place")
    assert (show("A")["latitude"], show("A")["longitude"]) == (48.5, -2.25) and "latitude" not in show("B")

    pier = item("Q1", "Pier", P31="Q9", P625=position(48.5, 357.75), P131="Q3", P17="Q4")
    crater = item("Q2", "Crater", P31="Q9", P625=position(48.5, 2, globe="Q111"))
    dump = write_dump(tmp_path / "all.json", [pier, crater, item("Q3", "Erquy"), item("Q4", "France")])
    run("importer", "wikidata", "mine", "place", "--dump", dump)
    found = show("Q1", "wikidata")
    assert (found["latitude"], found["longitude"], found["places"]) == (48.5, -2.25, ["Erquy"])
    assert "latitude" not in show("Q2", "wikidata")

    (tmp_path / "items.jsonl").write_text('{"qid":"Q1","name":"Pier","tid":"A/","latitude":"48,5","longitude":-2}\n')
    run("importer", "wikidata", "mine", "place", "--dump", tmp_path / "items.jsonl")
    found = show("Q1", "wikidata")
    assert (found["latitude"], found["longitude"], found["identifiers"]) == (48.5, -2, ["P9:A/"])
    assert "under another name" in run("importer", "import", "mine", "--property", "P10", code=1).stderr


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("aB0=+-@,;'\" é", min_size=1, max_size=6).map(str.strip).filter(bool), min_size=1, max_size=4))
def test_any_identifier_comes_back_from_the_links_file_and_runs_nothing(tmp_path, tids):
    path = tmp_path / "links.csv"
    write_links(pa.table({"qid": ["Q1"] * len(tids), "tid": tids, "score": [0.5] * len(tids)}), path)

    assert [row["tid"] for row in read_rows(path, ["qid", "tid"])] == tids
    assert not any(row[1].startswith(("=", "+", "@", "-a")) for row in csv.reader(path.read_text().splitlines()))


def test_the_address_of_something_else_is_not_the_records(load, show):
    item = "http://www.wikidata.org/entity/Q5582"
    load(f"id,name,Teacher,Employer's website,Home page\n1,Ada Vale,{item},https://example.com,https://example.org\n")

    assert show("1")["urls"] == ["https://example.org"]


def test_a_backup_holds_the_declaration(run, load, show, tmp_path, monkeypatch):
    load("key,name\n007,Ada Vale\n", "--column", "id=key", "--property", "P650")
    run("ingester", "backup", backup := tmp_path / "backup")
    monkeypatch.setenv("CATALINK_HOME", str(tmp_path / "other"))

    assert "the store lacks" in run("ingester", "backup", backup, code=1).stderr
    assert "1 declarations" in run("ingester", "restore", backup).stdout
    assert "nothing" in run("ingester", "restore", backup).stdout
    run("importer", "import", "mine")
    assert show("007")["names"] == ["Ada Vale"]
