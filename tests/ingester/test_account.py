"""Logging in, and keeping the secrets."""

import pytest

from ingester import bot
from tests.ingester.fake_wikibase import PASSWORD, TOKEN, error
from tests.ingester.scenes import (
    UPLOAD,
    set_up,
)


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


def test_an_account_without_the_flag_edits_only_in_a_trial(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    wiki.flagged = False
    assert "no bot flag" in run(*UPLOAD, code=1).stderr
    monkeypatch.setenv("CATALINK_BOT_FLAGGED", "false")
    run(*UPLOAD)
    assert [write["assert"] for write in wiki.writes] == ["user"]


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
