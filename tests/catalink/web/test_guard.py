"""The token, other origins, and bad requests."""

import socket

import pytest

from catalink.web.app import make_app
from store.verdicts import all_verdicts
from tests.catalink.web.pages import DOUBTFUL, judge, parsed

TOKEN = "a token of some length"


def test_any_address_but_loopback_needs_a_token(run, monkeypatch):
    assert "needs a token" in run("serve", "--host", "0.0.0.0", code=1).stderr
    monkeypatch.setenv("CATALINK_SERVE_TOKEN", "too short")
    message = run("serve", code=1).stderr
    assert "at least 16" in message and "too short" not in message


def test_a_port_in_use_is_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on 127.0.0.1" in run("serve", "--port", taken.getsockname()[1], code=1).stderr


def test_the_token_opens_everything_and_the_key_only_reconciliation(world, store, cases):
    client = make_app(store, TOKEN).test_client()
    for path in ("/", DOUBTFUL, "/reconcile/imdb/person", f"/key/{'0' * 32}/reconcile/imdb/person"):
        assert [client.get(path, auth=auth).status_code for auth in (None, ("me", "wrong é"))] == [401, 401]
    judge(client, cases["plain"], "wrong", code=401)
    assert client.get("/", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200

    overview = client.get("/", auth=("me", TOKEN)).text
    keyed = parsed(overview).select_one(".address").text
    assert TOKEN not in overview and client.get(keyed).json["preview"]["url"].startswith(keyed)
    judge(client, cases["plain"], "wrong", keyed.partition("/reconcile")[0] + DOUBTFUL, code=401)
    assert all_verdicts(store) == []


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:3333"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 400),
    ],
)
def test_another_origin_records_nothing(client, store, cases, headers, code):
    judge(client, cases["plain"], "wrong", code=code, headers=headers)
    assert all_verdicts(store) == []


def test_pages_allow_no_other_origin_and_no_frame(client):
    for reply in (client.get("/"), client.options(DOUBTFUL)):
        assert "Access-Control-Allow-Origin" not in reply.headers
        assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]


def test_a_bad_verdict_is_refused_with_its_reason(client, store):
    assert "QID" in judge(client, ("Berlin", "nm0000001"), "right", code=400)["error"]
    assert "identifier" in judge(client, ("Q1", "tt0000001"), "right", code=400)["error"]
    assert "verdict" in judge(client, ("Q1", "nm0000001"), "maybe", code=400)["error"]
    assert "at most" in judge(client, ("Q1", "1" * 1_000_000), "right", code=413)["error"]
    assert "choose from" in judge(client, ("Q1", "nm0000001"), "right", "/review/imdb/cat/audit", code=404)["error"]
    assert client.post(DOUBTFUL, data={"left": "Q1"}).status_code == 415
    assert client.post(DOUBTFUL, data=b'{"left": "\xff"', content_type="application/json").status_code == 400
    assert all_verdicts(store) == []
