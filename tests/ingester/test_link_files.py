import json

import pytest

from store.reviews import record_review
from tests.ingester.scenes import ACTOR, pair, tid
from tests.wikidata.entities import item


def from_file(run, path, text, command="identifiers", *options, code=0):
    path.write_text(text, encoding="utf-8", newline="")
    return run("ingester", command, "imdb", "actor", path, *options, code=code)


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
        ("a.json", '{"Q1": "nm\\ud800"}', "not laid out like"),
        ("a.csv", "qid,tid,score\nQ1,nm0000001,0.02\n", "--all-rows"),
        ("a.csv", "qid,tid,ok?\nQ1,nm0000001,no\n", "--all-rows"),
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


def planned(run, path, text, *options, command="identifiers", entity=("imdb", "actor")):
    path.write_text(text)
    shown = json.loads(run("ingester", command, *entity, path, "--json", *options).stdout)
    return [edit["qid"] for edit in shown["planned"]]


def test_a_table_with_further_columns_is_taken_whole_only_on_request(run, tmp_path):
    path, text = tmp_path / "links.csv", f"qid,tid,score,decision\nQ1,{tid(1)},0.1,no_match\n"
    assert "--all-rows" in from_file(run, path, text, "delete", code=1).stderr
    assert planned(run, path, text, "--all-rows", command="delete") == ["Q1"]
    assert planned(run, path, text, "--all-rows") == []
    assert planned(run, path, f"qid,tid,name\nQ1,{tid(1)},Ada\n", "--all-rows") == ["Q1"]


def test_a_file_of_verdicts_gives_no_link_of_another_collection_and_none_that_was_overruled(run, tmp_path):
    rows = ["artists,Q1,1,right", "works,Q2,2,right", "artists,Q3,3,wrong", "artists,Q3,3,right", "band,Q4,4,wrong"]
    text = "catalog,collection,qid,tid,verdict\nmine,,Q5,5,right\n" + "".join(f"discogs,{row}\n" for row in rows)
    assert planned(run, tmp_path / "v.csv", text, entity=("discogs", "band")) == ["Q1"]
    assert planned(run, tmp_path / "v.csv", text, entity=("discogs", "band"), command="delete") == ["Q4"]


def test_a_link_that_a_reviewer_is_unsure_of_stays_out(store, run, tmp_path):
    record_review(store, ACTOR.collection, pair(1), "unsure")
    assert planned(run, tmp_path / "links.csv", f"qid,tid\nQ1,{tid(1)}\nQ2,{tid(2)}\n") == ["Q2"]


@pytest.mark.parametrize(("options", "heuristic"), [((), "Q11660"), (("--found-by", "RULE"), "Q1266546")])
def test_the_reference_names_the_method_that_the_file_states(wiki, run, tmp_path, options, heuristic):
    wiki.create(item("Q1"))
    text = f"qid,tid,decision,method\nQ1,{tid(1)},confident,model\n"
    from_file(run, tmp_path / "links.csv", text, "identifiers", "--commit", *options)
    assert f'"{heuristic}"' in wiki.edits[0]["claim"]
