"""An upload while Wikidata lags, refuses or loses requests."""

import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from ingester import sending, settling
from store.models import now
from tests.ingester.fake_wikibase import LOST_REPLIES
from tests.ingester.loopback import Reply
from tests.ingester.scenes import (
    COLLECT,
    UPLOAD,
    known,
    once,
    pair,
    set_up,
    states,
    tid,
)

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


@pytest.mark.parametrize(("fault", "said"), [("modification-failed", "Malformed input"), ("protected", "permission")])
def test_a_refused_edit_is_logged_and_not_tried_again(store, wiki, run, fault, said):
    set_up(store, wiki, 2)
    wiki.fault = once(fault)
    assert said in run(*UPLOAD, code=1).stdout
    run(*UPLOAD)
    assert len(wiki.writes) == 2 and states(run) == {"refused": 1, "done": 1}


@pytest.mark.parametrize(
    ("fault", "writes"), [("blocked", 1), ("blockedtext", 1), ("permissiondenied", 1), ("modification-failed", 10)]
)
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
