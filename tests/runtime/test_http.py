import gzip
import time
from email.utils import formatdate

import httpx
import pytest

from runtime.errors import CatalinkError
from runtime.http import open_client, request, user_agent


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


def get(*replies):
    remaining = list(replies)

    def reply(_request):
        if isinstance(found := remaining.pop(0), Exception):
            raise found
        return found

    with open_client(transport=httpx.MockTransport(reply)) as client:
        return request(client, "GET", "https://service.test/")


def busy(retry_after):
    return httpx.Response(429, headers={"Retry-After": retry_after})


def test_passing_failures_are_tried_again_after_the_wait_asked_for(waits):
    replies = [httpx.ReadError("reset"), httpx.Response(503), busy("3359"), busy("soon")]
    assert get(*replies, httpx.Response(200, text="done")).text == "done"
    assert waits == [2, 4, 3359, 16]


def test_retry_after_may_be_a_date(waits):
    get(busy(formatdate(time.time() + 1000, usegmt=True)), busy(formatdate(0)), httpx.Response(200))
    assert waits == [pytest.approx(1000, abs=100), 0]


@pytest.mark.parametrize(
    ("replies", "cause", "wait_count"),
    [
        ([httpx.Response(503)] * 6, "HTTP 503, after 6 attempts", 5),
        ([httpx.Response(404)], "HTTP 404", 0),
        ([busy("86400")], "asks to wait 86400 s", 0),
        ([httpx.UnsupportedProtocol("no such protocol")], "no such protocol", 0),
    ],
)
def test_trying_again_has_an_end(waits, replies, cause, wait_count):
    with pytest.raises(CatalinkError, match=f"cannot get https://service.test/: .*{cause}"):
        get(*replies)
    assert len(waits) == wait_count


def test_the_contact_is_asked_for_and_stays_one_header(monkeypatch):
    with pytest.raises(CatalinkError, match="CATALINK_CONTACT"):
        user_agent(needs_contact=True)
    monkeypatch.setenv("CATALINK_CONTACT", "Zoë\r\nCookie: x")
    assert user_agent(needs_contact=True).endswith(" (Zo%C3%AB%0D%0ACookie: x)")


def test_a_compressed_reply_is_read_up_to_a_limit(monkeypatch):
    def packed(size):
        return httpx.Response(200, headers={"Content-Encoding": "gzip"}, content=iter([gzip.compress(b"a" * size)]))

    monkeypatch.setattr("runtime.http.LARGEST_REPLY", 1000)
    assert get(packed(1000)).text == "a" * 1000
    with pytest.raises(CatalinkError, match="over the limit"):
        get(packed(1001))
