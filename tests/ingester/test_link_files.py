import json
import time
from types import SimpleNamespace

import pytest

from ingester.collecting import collect_verdicts
from records.catalogs import get_catalog
from store.models import now
from store.parts import items_of
from tests.ingester.scenes import ACTOR, COLLECT, known, pair, put, put_links, set_up, tid
from tests.wikidata.entities import item
from tests.wikidata.servers import serve_wikidata
from wikidata import notebook
from wikidata.items import fetch_items


def export(run, folder):
    run("ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", folder)
    return (folder / "quickstatements.tsv").read_text().splitlines()


def from_file(run, path, text, command="identifiers", *options, code=0):
    path.write_text(text, encoding="utf-8", newline="")
    return run("ingester", command, "imdb", "actor", path, *options, code=code)


def test_quickstatements_holds_the_confident_links_with_references(store, wiki, run, tmp_path):
    set_up(store, wiki, 2)
    put_links(store, [pair(1), ("Q2", 'nm0000002"\tP31\tQ5'), ("Q3", "=1|2")])
    assert export(run, tmp_path) == [f'Q1\tP345\t"{tid(1)}"\tS887\tQ11660\tS813\t+{now().date()}T00:00:00Z/11']
    assert wiki.requests == []


def test_exported_links_are_watched_like_uploaded_ones(store, wiki, run, tmp_path, monkeypatch):
    set_up(store, wiki, 4)
    export(run, tmp_path)
    for number in (1, 2, 3):
        wiki.add(f"Q{number}", "P345", tid(number))
    wiki.remove("Q1")
    run(*COLLECT)
    wiki.remove("Q2")
    run(*COLLECT)
    assert known(store, "wrong") == {pair(1), pair(2)}

    put(store, items_of(ACTOR), [{"id": "Q3", "identifiers": [f"P345:{tid(3)}"]}])
    assert [line.split()[0] for line in export(run, tmp_path)] == ["Q4"]
    assert known(store, "right") == set()
    monkeypatch.setenv("CATALINK_VERDICTS_WAITING_DAYS", "0")
    assert known(store, "right") == {pair(3)}


def test_a_second_export_does_not_bring_a_removed_link_back(store, wiki, run, tmp_path):
    set_up(store, wiki, 2)
    export(run, tmp_path)
    wiki.add("Q1", "P345", tid(1))
    wiki.remove("Q1")
    result = run("ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", tmp_path)
    assert "verdicts collect" in result.stderr and wiki.requests == []
    put(store, items_of(ACTOR), [{"id": "Q1"}, {"id": "Q2"}], live=True)
    assert [line.split()[0] for line in export(run, tmp_path)] == ["Q2"]


def test_after_a_fetch_only_the_exported_items_that_changed_are_read(store, wiki, run, tmp_path, monkeypatch):
    set_up(store, wiki, 3)
    wiki.create(*(item(f"Q{n}", f"Person {n}", P106="Q33999") for n in (1, 2, 3)))
    with serve_wikidata(wiki.entities.values()) as query_service:
        monkeypatch.setenv("CATALINK_WIKIDATA_SPARQL_URL", f"{query_service.url}/sparql")
        with monkeypatch.context() as last_month:
            last_month.setattr(notebook, "time", SimpleNamespace(time=lambda: time.time() - 30 * 86_400))
            fetch_items(store, [ACTOR])
        export(run, tmp_path)
        for number in (1, 2):
            wiki.add(f"Q{number}", "P345", tid(number))
            wiki.remove(f"Q{number}")
        wiki.create(item("Q20"))
        wiki.merge("Q2", "Q20")
        query_service.load(wiki.entities.values())
        fetch_items(store, [ACTOR])
    wiki.requests.clear()
    collect_verdicts(store, get_catalog("imdb"), refreshed=[ACTOR])
    assert [set(each["ids"].split("|")) for each in wiki.requests if "ids" in each] == [{"Q1", "Q2"}]
    assert known(store, "wrong") == {pair(1), pair(2), ("Q20", tid(2))}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("links.json", json.dumps({"Q1": tid(1), "Q2": [tid(2), tid(3)], "Q3": "nm3"})),
        ("links.csv", f"qid,tid,score,decision\nQ1,{tid(1)},1,confident\nQ2,{tid(2)},0.5,uncertain\n"),
        ("links.txt", f"\ufeffMy links\r\n\r\nTID;QID\r\n {tid(1)} ;q1\r\n;\r\n{tid(2)};Q2\r\n{tid(2)};Q3\r\n"),
    ],
)
def test_links_are_added_from_a_file(wiki, run, tmp_path, name, text):
    wiki.create(item("Q1"), item("Q2"), item("Q3"))
    assert "left out" in from_file(run, tmp_path / name, text).stdout and wiki.requests == []
    for _ in range(2):
        from_file(run, tmp_path / name, text, "identifiers", "--commit")
    assert [edit["qid"] for edit in wiki.edits] == ["Q1"] and wiki.values("Q1") == [tid(1)]


@pytest.mark.parametrize(
    ("entity", "typed", "tid"), [("discogs band", "340.0", "340"), ("imdb actor", "NM0000001", tid(1))]
)
def test_an_identifier_is_read_as_people_and_table_tools_write_it(run, tmp_path, entity, typed, tid):
    (tmp_path / "links.csv").write_text(f"qid,tid\nQ1,{typed}\nQ2,34.000\n")
    shown = run("ingester", "identifiers", *entity.split(), tmp_path / "links.csv").stdout
    assert tid in shown.split() and "1 left out: malformed identifier" in shown


def test_a_deprecation_keeps_the_statement_and_states_its_reason(wiki, run, tmp_path):
    wiki.create(item("Q1", P345=[tid(1), tid(2)]), item("Q2"))
    text = json.dumps({tid(1): ["Q1", "Q2"]})
    shown = from_file(run, tmp_path / "x.json", text, "deprecate", "--commit", "--reason", "conflation").stdout
    first, second = wiki.statements("Q1")
    assert (first["rank"], second["rank"]) == ("deprecated", "normal") and "does not hold" in shown
    assert first["qualifiers"]["P2241"][0]["datavalue"]["value"]["id"] == "Q14946528"


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.json", '{"Q1": ', "as JSON"),
        ("a.json", "[" * 100_000, "as JSON"),
        ("a.json", '["Q1"]', "one JSON object"),
        ("a.json", '{"nm0000001": ["Q1"]}', "not laid out like"),
        ("a.json", '{"Q1": {"tid": "nm0000001"}}', "not laid out like"),
        ("a.csv", "qid,tid\nQ1,1234\n", "no QID with an identifier of imdb actor"),
        ("a.csv", "Q1,nm0000001\n", "no column named qid"),
        ("a.csv", "qid,tid,decision\nQ1,nm0000001,sure\n", "line 2"),
    ],
)
def test_a_bad_file_is_refused_before_any_request(wiki, run, tmp_path, name, text, problem):
    assert problem in from_file(run, tmp_path / name, text, "identifiers", "--commit", code=1).stderr
    assert wiki.requests == []


def test_confirmed_links_can_be_uploaded_from_the_file_of_verdicts(wiki, run, tmp_path):
    wiki.create(item("Q1"), item("Q2"))
    text = f"catalog,qid,tid,verdict\nimdb,Q1,{tid(1)},right\nimdb,Q2,{tid(2)},wrong\n"
    assert "1 left out: its verdict" in from_file(run, tmp_path / "checked.csv", text).stdout
    run("ingester", "verdicts", "import", tmp_path / "checked.csv")
    from_file(run, tmp_path / "checked.csv", text, "identifiers", "--commit")
    assert [edit["qid"] for edit in wiki.edits] == ["Q1"]
