import json
import re
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from ingester import bot, history, sending, settling
from store.database import DEMO
from store.models import now
from store.parts import holdings_of, records_of
from tests.ingester.fake_wikibase import LOST_REPLIES, PASSWORD, TOKEN, error
from tests.ingester.loopback import Reply
from tests.ingester.scenes import (
    ACTOR,
    COLLECT,
    UPLOAD,
    batches,
    known,
    once,
    pair,
    put,
    put_links,
    set_up,
    states,
    tid,
)
from tests.wikidata.entities import NO_VALUE, SOME_VALUE, deprecated, item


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


def added_and_dropped(comment, later_edits=0):
    def act(wiki):
        wiki.add("Q1", "P345", tid(1), comment="/* wbeditentity-update:0| */")
        wiki.remove("Q1", comment=comment)
        for number in range(later_edits):
            wiki.add("Q1", "P214", str(number))

    return act


def dropped_before_two_merges(wiki):
    wiki.create(item("Q8", P345=tid(1)), item("Q9"))
    wiki.remove("Q8", comment="/* undo:0||3|Someone */")
    wiki.merge("Q8", "Q9")
    wiki.merge("Q9", "Q1")


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda wiki: wiki.merge("Q1", "Q2"), "merged"),
        (lambda wiki: wiki.delete("Q1"), "deleted"),
        (lambda wiki: wiki.add("Q1", "P345", tid(9)), "gained"),
        (lambda wiki: wiki.add("Q1", "P345", SOME_VALUE), "gained"),
        (lambda wiki: wiki.add("Q1", "P345", tid(1)), "holds this value already"),
        (lambda wiki: wiki.add("Q1", "P345", deprecated(tid(1))), "as deprecated"),
        (lambda wiki: wiki.add("Q1", "P345", NO_VALUE), "has no such value"),
        (lambda wiki: wiki.create(item("Q9", P345=tid(1))), "another item holds"),
        (added_and_dropped(None), "removed this value before"),
        (dropped_before_two_merges, "removed this value before"),
        (added_and_dropped(None, later_edits=45), "removed this value before"),
        (added_and_dropped("/* undo:0||3|Someone */"), "removed this value before"),
        (added_and_dropped("Reverted edits by Someone"), "removed this value before"),
        (
            added_and_dropped("/* wbsetclaim-update:2||1 */ [[Property:P345]]: nm9"),
            "removed this value before",
        ),
    ],
)
def test_an_item_is_read_again_before_the_write(store, wiki, run, meanwhile, reason):
    set_up(store, wiki, 2)
    meanwhile(wiki)
    assert reason in run(*UPLOAD).stdout
    assert [edit["qid"] for edit in wiki.edits] == ["Q2"]
    assert known(store, "wrong") == ({pair(1)} if "removed" in reason or "deprecated" in reason else set())


def test_other_identifiers_that_were_removed_or_deprecated_are_no_obstacle(store, wiki, run):
    set_up(store, wiki, 1)
    wiki.add("Q1", "P345", tid(1) + "0")
    wiki.remove("Q1")
    wiki.add("Q1", "P345", deprecated(tid(8)))
    wiki.create(item("Q9", P345=deprecated(tid(1))))
    run(*UPLOAD)
    assert wiki.values("Q1") == [tid(8), tid(1)]


def test_a_history_too_long_to_read_is_a_skip(store, wiki, run, monkeypatch):
    monkeypatch.setattr(history, "_MOST_REVISIONS_READ", 1)
    set_up(store, wiki, 1)
    for value in "12":
        wiki.add("Q1", "P214", value, comment="/* wbeditentity-update:0| */")
    assert "too long" in run(*UPLOAD).stdout and wiki.writes == []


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
    assert "stale dump" in run(*UPLOAD, code=1).stderr
    put_links(store, [pair(1)])
    put(store, records_of(ACTOR.collection), [{"id": tid(2)}])
    assert "a later import has replaced" in run(*UPLOAD, code=1).stderr
    run("ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", tmp_path, code=1)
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


PASSING = ["maxlag", "throttled", "ratelimited", "readonly", "editconflict", "429", "503", "request_lost"]


@pytest.mark.parametrize("fault", [*PASSING, *LOST_REPLIES])
def test_a_passing_fault_neither_loses_nor_repeats_an_edit(store, wiki, run, fault):
    set_up(store, wiki, 2)
    wiki.fault = once(fault)
    run(*UPLOAD)
    assert [edit["qid"] for edit in wiki.edits] == ["Q1", "Q2"]
    assert states(run) == {"done": 2}


@pytest.mark.parametrize("asked", ["tokens", "userinfo", "revisions", "search"])
def test_a_reply_that_lacks_the_answer_is_an_error_and_no_edit(store, wiki, run, monkeypatch, asked):
    set_up(store, wiki, 1)
    answer, lacking = wiki.answer, Reply({"warnings": {"query": {"*": "Unrecognized value"}}})
    monkeypatch.setattr(wiki, "answer", lambda sent: lacking if asked in sent.parameters.values() else answer(sent))
    assert "out of its reply" in run(*UPLOAD, code=1).stderr and wiki.writes == []


def test_lag_is_waited_out_and_the_item_is_read_again_after_it(store, wiki, run):
    set_up(store, wiki, 2)

    def lag(parameters):
        if len(wiki.writes) == 10:
            wiki.add("Q1", "P345", tid(9))
        return "maxlag" if len(wiki.writes) <= 10 else None

    wiki.fault = lag
    run(*UPLOAD)
    assert wiki.values("Q1") == [tid(9)] and wiki.values("Q2") == [tid(2)]


def test_an_item_is_read_again_if_its_checks_were_slow(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)

    def slow_history(*arguments):
        later = time.monotonic() + 100
        monkeypatch.setattr(sending, "time", SimpleNamespace(monotonic=lambda: later))
        wiki.add("Q1", "P345", tid(9))
        return False

    monkeypatch.setattr("ingester.checks.once_held", slow_history)
    assert "gained" in run(*UPLOAD).stdout and wiki.writes == []


def test_endless_lag_ends_the_run(store, wiki, run, monkeypatch):
    monkeypatch.setenv("CATALINK_BOT_PATIENCE", "0")
    set_up(store, wiki, 2)
    wiki.fault = lambda parameters: "maxlag"
    assert "still too busy" in run(*UPLOAD, code=1).stderr


@pytest.mark.parametrize("oauth", [False, True])
@pytest.mark.parametrize("expire", ["expire_tokens", "expire_sessions"])
def test_an_expired_token_or_session_is_renewed(store, wiki, run, monkeypatch, oauth, expire):
    if oauth:
        monkeypatch.delenv("CATALINK_BOT_PASSWORD")
        monkeypatch.setenv("CATALINK_BOT_TOKEN", TOKEN)
    set_up(store, wiki, 3)
    wiki.fault = lambda parameters: getattr(wiki, expire)() if len(wiki.writes) == 2 else None
    run(*UPLOAD)
    assert (len(wiki.writes), len(wiki.edits)) == (4, 3)
    assert any(request["action"] == "login" for request in wiki.requests) != oauth


def test_a_refused_edit_is_logged_and_not_tried_again(store, wiki, run):
    set_up(store, wiki, 2)
    wiki.fault = once("modification-failed")
    assert "Malformed input" in run(*UPLOAD, code=1).stdout
    run(*UPLOAD)
    assert len(wiki.writes) == 2 and states(run) == {"refused": 1, "done": 1}


@pytest.mark.parametrize(("fault", "writes"), [("blocked", 1), ("permissiondenied", 1), ("modification-failed", 10)])
def test_a_block_or_a_row_of_refusals_ends_the_run(store, wiki, run, fault, writes):
    set_up(store, wiki, 12)
    wiki.fault = lambda parameters: fault
    assert fault in run(*UPLOAD, code=1).stderr
    assert len(wiki.writes) == writes


def interrupted_upload(wiki, run, monkeypatch, fault):
    """An upload that ends with its first edit unanswered."""
    with monkeypatch.context() as patch:
        patch.setenv("CATALINK_HTTP_ATTEMPTS", "1")
        wiki.fault = once(fault)
        run(*UPLOAD, code=1)
    assert states(run) == {"pending": 1}


def test_an_unanswered_edit_that_a_person_reverted_is_neither_forgotten_nor_repeated(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    interrupted_upload(wiki, run, monkeypatch, "reply_lost")
    wiki.remove("Q1")
    run(*UPLOAD)
    assert len(wiki.edits) == 1 and states(run) == {"done": 1} and known(store, "wrong") == {pair(1)}


def test_a_request_that_arrives_after_the_rerun_adds_no_second_statement(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    interrupted_upload(wiki, run, monkeypatch, "request_lost")
    run(*UPLOAD)
    wiki.carry_out(wiki.writes[0])
    assert wiki.values("Q1") == [tid(1)] and states(run) == {"lost": 1, "done": 1}


def test_an_edit_that_never_arrived_is_no_rejection(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    interrupted_upload(wiki, run, monkeypatch, "request_lost")
    monkeypatch.setattr(settling, "now", lambda: now() + timedelta(hours=1))
    run(*COLLECT)
    assert states(run) == {"lost": 1} and known(store, "wrong") == known(store, "taken") == set()


def test_an_account_without_the_flag_edits_only_in_a_trial(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    wiki.flagged = False
    assert "no bot flag" in run(*UPLOAD, code=1).stderr
    monkeypatch.setenv("CATALINK_BOT_FLAGGED", "false")
    run(*UPLOAD)
    assert [write["assert"] for write in wiki.writes] == ["user"]


def test_only_one_command_edits_at_a_time(store, wiki, run):
    set_up(store, wiki, 1)
    with store.lock("edits_imdb", "testing"):
        assert "another command" in run(*UPLOAD, code=1).stderr
    assert wiki.requests == []


@pytest.mark.parametrize(
    ("name", "secret"),
    [("PASSWORD", "wrong-5ecret"), ("TOKEN", "wrong-5ecret"), ("TOKEN", "two\nlines-5ecret")],
)
def test_a_bad_secret_is_not_repeated(store, wiki, run, monkeypatch, name, secret):
    set_up(store, wiki, 1)
    monkeypatch.setenv(f"CATALINK_BOT_{name}", secret)
    assert "5ecret" not in run(*UPLOAD, code=1).output
    assert wiki.writes == []


def test_no_secret_reaches_the_output_or_the_workspace(store, wiki, run, home, monkeypatch):
    set_up(store, wiki, 2)
    carry_out = wiki.carry_out

    def echo(given):
        told = f"{given['token']} {PASSWORD}"
        return error("modification-failed", info=told) if len(wiki.writes) == 1 else carry_out(given)

    monkeypatch.setattr(wiki, "carry_out", echo)
    output = run(*UPLOAD, code=1).output.encode()
    run("ingester", "backup", home / "backup.sqlite")
    everything = output + b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"[hidden]" in output
    assert PASSWORD.encode() not in everything and wiki.writes[0]["token"][:-2].encode() not in everything


def test_a_secret_goes_only_over_https(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    monkeypatch.setattr(bot, "_THIS_MACHINE", ())
    assert "not https" in run(*UPLOAD, code=1).stderr
    assert wiki.requests == []


def test_editing_needs_an_account(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    monkeypatch.delenv("CATALINK_BOT_PASSWORD")
    assert "CATALINK_BOT_TOKEN" in run(*UPLOAD, code=1).stderr
