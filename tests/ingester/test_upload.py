"""What an upload sends, and what limits or stops it."""

import json
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from ingester import bot
from store.database import DEMO
from store.models import now
from store.parts import holdings_of, records_of
from tests.ingester.scenes import (
    ACTOR,
    COLLECT,
    UPLOAD,
    batches,
    known,
    pair,
    put,
    put_links,
    set_up,
    tid,
)
from tests.wikidata.entities import item


def test_without_commit_the_plan_is_shown_and_no_request_is_sent(store, wiki, run):
    set_up(store, wiki, 3)
    shown = run(*UPLOAD[:-1], "--limit", 2).stdout
    assert tid(1) in shown and tid(2) in shown and tid(3) not in shown
    assert "1 more wait" in shown
    assert wiki.requests == [] and batches(run) == []


def test_each_link_is_one_edit_with_its_reference_and_batch(any_store, wiki, run):
    set_up(any_store, wiki, 2)
    run(*UPLOAD)
    (batch,) = batches(run)
    assert [edit["qid"] for edit in wiki.edits] == ["Q1", "Q2"]
    for edit in wiki.edits:
        assert edit["summary"].endswith(f"([[:toolforge:editgroups/b/CB/{batch['id']}|details]])")
        assert (edit["maxlag"], edit["bot"], edit["assert"]) == ("5", "1", "bot")
    (reference,) = wiki.statements("Q1")[0]["references"]
    assert reference["snaks"]["P887"][0]["datavalue"]["value"]["id"] == "Q11660"
    assert reference["snaks"]["P813"][0]["datavalue"]["value"]["time"] == f"+{now().date()}T00:00:00Z"
    assert re.fullmatch("[0-9a-f]{12}", batch["id"]) and batch["edits"] == {"done": 2}
    logged = json.loads(run("ingester", "log", batch["id"], "--json").stdout)
    assert [edit["revision"] for edit in logged] == [3, 4]

    assert "2 left out: made already" in run(*UPLOAD).stdout
    assert len(wiki.writes) == 2 and len(batches(run)) == 1


def test_a_link_that_the_catalog_states_names_record_linkage(store, wiki, run):
    set_up(store, wiki, 1, method="rule")
    run(*UPLOAD)
    assert '"Q1266546"' in wiki.edits[0]["claim"]


@pytest.mark.parametrize("decision", ["uncertain", "no_match"])
def test_only_confident_links_go(store, wiki, run, decision):
    set_up(store, wiki, 1, decision=decision)
    run(*UPLOAD)
    assert wiki.writes == []


def test_the_plan_leaves_out_what_the_store_speaks_against(store, wiki, run):
    set_up(store, wiki, 5)
    holdings = [("Q77", tid(2), "normal"), ("Q3", tid(3), "deprecated")]
    put(store, holdings_of(ACTOR.collection), [{"qid": q, "tid": t, "rank": r} for q, t, r in holdings])
    put_links(store, [("Q1", "tt0000001"), pair(2), pair(3), pair(4), ("Q5", tid(4)), ("Q6|Q7", tid(6))])
    shown = run(*UPLOAD).stdout
    assert [edit["qid"] for edit in wiki.edits] == ["Q4"]
    for line in ("1 left out: malformed identifier", "2 left out: another item", "1 left out: rejected"):
        assert line in shown


def test_the_cap_counts_edits_and_the_next_run_goes_on(store, wiki, run, monkeypatch):
    monkeypatch.setenv("CATALINK_BOT_EDITS_PER_RUN", "2")
    set_up(store, wiki, 7)
    wiki.delete("Q1")
    assert "1 skipped, 4 waiting" in run(*UPLOAD).stdout
    run(*UPLOAD, "--limit", 3)
    assert [edit["qid"] for edit in wiki.edits] == ["Q2", "Q3", "Q4", "Q5", "Q6"]


def test_edits_keep_to_the_pace(store, wiki, run, monkeypatch):
    pauses = []
    monkeypatch.setenv("CATALINK_BOT_EDITS_PER_MINUTE", "0.01")
    monkeypatch.setattr(bot.time, "sleep", pauses.append)
    set_up(store, wiki, 3)
    run(*UPLOAD)
    assert [round(pause, -3) for pause in pauses] == [0, 6000, 6000]


def test_requests_keep_to_the_rate_limit_and_never_wait_between_reading_and_editing(store, wiki, run, monkeypatch):
    clock, sent, answer = SimpleNamespace(now=0.0), [], wiki.answer
    clock.monotonic, clock.sleep = lambda: clock.now, lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr("wikidata.api.time", clock)
    monkeypatch.setattr(wiki, "answer", lambda request: sent.append(clock.now) or answer(request))
    monkeypatch.setenv("CATALINK_WIKIDATA_REQUESTS_PER_MINUTE", "17")
    set_up(store, wiki, 8)
    run(*UPLOAD)
    assert len(sent) > 34 and max(Counter(sent).values()) <= 17 and set(sent) >= {0, 60, 120}
    moments = {
        action: [at for at, each in zip(sent, wiki.requests, strict=True) if each["action"] == action]
        for action in ("wbgetentities", "wbsetclaim")
    }
    assert moments["wbgetentities"] == moments["wbsetclaim"]


def test_the_stop_file_ends_a_run_between_edits(store, wiki, run, home):
    set_up(store, wiki, 3)
    wiki.fault = lambda parameters: (home / "STOP").touch()
    assert "stop file" in run(*UPLOAD, code=3).stderr
    run(*UPLOAD, code=3)
    assert len(wiki.writes) == 1


def test_a_message_on_the_talk_page_ends_a_run(store, wiki, run):
    set_up(store, wiki, 3)
    wiki.fault = lambda parameters: setattr(wiki, "has_message", True)
    assert "talk page" in run(*UPLOAD, code=3).stderr
    assert len(wiki.writes) == 1


def test_links_from_a_stale_dump_are_refused(store, wiki, run, tmp_path):
    set_up(store, wiki, 1, days_old=46)
    assert "Held back: the links came from a stale dump" in run(*UPLOAD, code=3).stderr
    put_links(store, [pair(1)])
    put(store, records_of(ACTOR.collection), [{"id": tid(2)}])
    assert "a later import has replaced" in run(*UPLOAD, code=3).stderr
    run("ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", tmp_path, code=3)
    assert wiki.requests == []


def test_the_demo_reaches_nobody(store, wiki, mixnmatch, run, tmp_path, monkeypatch):
    set_up(store, wiki, 1)
    store.set_fact(DEMO, True)
    monkeypatch.setenv("CATALINK_MIXNMATCH_CATALOGS", '{"imdb actor": 77}')
    (tmp_path / "links.json").write_text(json.dumps(dict([pair(1)])))
    for command, *options in (
        ("upload", "--commit"),
        ("upload", "--commit", "--sandbox"),
        ("mnm", "--commit"),
        ("identifiers", tmp_path / "links.json", "--commit"),
        ("export", "--to", "quickstatements", "--output", tmp_path / "out"),
        ("export", "--to", "mixnmatch", "--output", tmp_path / "out"),
    ):
        assert "demo" in run("ingester", command, "imdb", "actor", *options, code=1).stderr
    assert tid(1) in run(*UPLOAD[:-1]).stdout
    assert wiki.requests == mixnmatch.requests == [] and not (tmp_path / "out").exists()


def test_the_sandbox_takes_the_edits_and_they_count_for_nothing(store, wiki, run, monkeypatch):
    set_up(store, wiki, 7)
    wiki.create(item("Q4115189"))
    monkeypatch.setenv("CATALINK_BOT_SANDBOX_IDS", '{"P345": "P95", "P887": "P96", "Q11660": "Q97"}')
    run(*UPLOAD, "--sandbox")
    assert wiki.values("Q4115189", "P95") == [tid(n) for n in range(1, 6)]
    (snak,) = wiki.statements("Q4115189", "P95")[0]["references"][0]["snaks"]["P96"]
    assert snak["datavalue"]["value"]["id"] == "Q97"
    run(*COLLECT)
    assert known(store, "taken") == known(store, "wrong") == set()

    run("ingester", "undo", batches(run)[0]["id"], "--commit")
    assert wiki.entities["Q4115189"]["claims"] == {}
    assert "7 made" in run(*UPLOAD).stdout


def test_only_one_command_edits_at_a_time(store, wiki, run):
    set_up(store, wiki, 1)
    with store.lock("edits_imdb", "testing"):
        assert "another command" in run(*UPLOAD, code=1).stderr
    assert wiki.requests == []
