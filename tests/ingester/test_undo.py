import json

import pytest

from tests.ingester.scenes import COLLECT, UPLOAD, batches, known, once, pair, set_up, states, tid
from tests.wikidata.entities import item


def undo(run, *options, code=0):
    (batch,) = (each for each in batches(run) if not each["undoes"])
    return run("ingester", "undo", batch["id"], *options, code=code)


def test_undo_restores_the_items_and_the_links_stay_away(any_store, wiki, run):
    set_up(any_store, wiki, 3)
    before = wiki.claims()
    run(*UPLOAD)
    assert tid(3) in undo(run).stdout and len(wiki.writes) == 3
    wiki.fault = once("reply_lost", "maxlag")
    undo(run, "--commit")
    assert wiki.claims() == before and states(run) == {"undone": 3, "done": 3}

    undo(run, "--commit")
    run(*COLLECT)
    assert "3 left out: made and undone" in run(*UPLOAD).stdout
    assert len(wiki.edits) == 6
    assert known(any_store, "wrong") == known(any_store, "taken") == set()


def test_undo_leaves_alone_what_a_person_has_changed(store, wiki, run):
    set_up(store, wiki, 8)
    run(*UPLOAD)
    snak = {"snaktype": "somevalue", "property": "P1810"}
    wiki.change("Q1", rank="deprecated")
    wiki.change("Q2", qualifiers={"P1810": [snak]})
    wiki.change("Q3", references=[*wiki.statements("Q3")[0]["references"], {"snaks": {"P1810": [snak]}}])
    wiki.change("Q4", mainsnak=item("Q4", P345=tid(99))["claims"]["P345"][0]["mainsnak"])
    wiki.remove("Q5")
    wiki.add("Q5", "P345", tid(5))
    wiki.delete("Q6")
    wiki.create(item("Q70"))
    wiki.merge("Q7", "Q70")
    wiki.add("Q8", "P214", "8")
    assert "2 made" in undo(run, "--commit").stdout
    assert {qid for qid in wiki.entities if wiki.statements(qid)} == {"Q1", "Q2", "Q3", "Q4", "Q5"}


def test_a_change_between_the_reading_and_the_write_is_kept(store, wiki, run):
    set_up(store, wiki, 1)
    run(*UPLOAD)
    wiki.fault = lambda parameters: wiki.change("Q1", rank="preferred")
    assert "changed the statement" in undo(run, "--commit").stdout
    assert wiki.values("Q1") == [tid(1)]


@pytest.mark.parametrize("command", ["deprecate", "delete"])
def test_a_deprecation_or_removal_can_be_undone(store, wiki, run, tmp_path, command):
    wiki.create(item("Q1", P345=tid(1)))
    before = wiki.claims()
    (tmp_path / "wrong.json").write_text(json.dumps({tid(1): ["Q1"]}))
    run("ingester", command, "imdb", "actor", tmp_path / "wrong.json", "--commit")
    assert [each["rank"] for each in wiki.statements("Q1")] == ["deprecated"] * (command == "deprecate")
    assert known(store, "wrong") == {pair(1)}
    undo(run, "--commit")
    assert wiki.claims() == before and known(store, "wrong") == set()


def test_undo_passes_an_emergency_stop_only_when_told_to(store, wiki, run, home):
    set_up(store, wiki, 1)
    run(*UPLOAD)
    (home / "STOP").touch()
    undo(run, "--commit", code=3)
    assert wiki.values("Q1") == [tid(1)]
    undo(run, "--commit", "--despite-stop")
    assert wiki.values("Q1") == []


def test_an_unknown_batch_is_named(run):
    assert "no batch 'abc'" in run("ingester", "undo", "abc", code=1).stderr
