from urllib.parse import quote

import pytest

from corpus.text.news import fetching
from corpus.text.news.extracting import MOST_CHARACTERS, MOST_ENTRIES, Article, extract
from corpus.text.news.fetching import LARGEST_PAGE, read_url
from runtime.errors import CatalinkError
from tests.corpus.text.news_site import FILLER, article, news_site, rss

URL = "http://news.test/world/feed"


@pytest.fixture
def site(monkeypatch):
    with news_site(monkeypatch) as running:
        yield running


def failure(url):
    with pytest.raises(CatalinkError) as caught:
        read_url(url)
    return str(caught.value)


def test_an_article_is_fetched_through_redirects_and_loses_its_surroundings(site):
    target = site.put("/a", article("Zoë Vale came to Málaga.").encode("cp1252"), "text/html; charset=cp1252", True)
    [found] = read_url(site.url("/to/" + quote("/to//a")).removeprefix("http://")).articles
    assert (found.title, found.url) == ("A visit", target)
    assert found.text.split("\n") == ["Zoë Vale came to Málaga.", FILLER, f"Later, {FILLER}", f"Even so, {FILLER}"]
    assert {each.headers["Host"] for each in site.requests} == {f"news.test:{site.port}"}


def test_loopback_is_refused_before_anything_is_sent(monkeypatch):
    with news_site(monkeypatch, counts_as_public=False) as site:
        assert "private address" in failure(site.put("/a", article("Secret")))
        assert site.requests == []


@pytest.mark.parametrize("host", ["inside.test", "both.test"])
def test_a_redirect_to_a_private_address_is_not_followed(site, host):
    assert "private address" in failure(site.url("/to/" + quote(site.url("/a", host))))
    assert len(site.requests) == 1


def test_each_failure_names_its_cause(site):
    causes = {
        site.url("/missing"): "HTTP 404",
        site.url("/", "absent.test"): "no such host",
        site.url("/to/" * 9): "redirects more than 5 times",
        site.url("/to/file:///notes.txt"): "redirects to no web address",
        "file:///notes.txt": "no http or https address",
        "": "no http or https address",
        site.put("/pdf", b"%PDF-1.4", "application/pdf"): "application/pdf",
        site.put("/large", b" " * (LARGEST_PAGE + 1)): "limit of 5 MB",
        site.put("/bomb", b" " * (4 * LARGEST_PAGE), zipped=True): "limit of 5 MB",
        site.put("/broken", b"abc", **{"Content-Encoding": "br"}): "no sound gzip",
        site.put("/cut", b"abc", **{"Content-Length": "9"}): "complete message body",
    }
    assert {url: cause for url, cause in causes.items() if cause not in failure(url)} == {}


def test_a_page_that_drips_is_cut_off(site, monkeypatch):
    monkeypatch.setattr(fetching, "FETCH_SECONDS", 0.2)
    assert "timed out" in failure(site.put("/drip", None))


def test_parsing_that_takes_too_long_is_stopped(site, monkeypatch):
    monkeypatch.setattr(fetching, "READ_SECONDS", 0.001)
    assert "too tangled" in failure(site.put("/a", article("Hello")))


def test_a_feeds_entries_become_plain_text():
    feed = rss(
        ("AT&amp;T in 北京", "../one", "<p>Ada <b>Vale</b>\nspoke.</p><p>1 &lt; 2</p><script>alert(1)</script>"),
        ("Second", "javascript:alert(1)", ""),
    )
    assert extract(feed.encode(), URL).articles == [
        Article("AT&T in 北京", "Ada Vale spoke.\n1 < 2", "http://news.test/one"),
        Article("Second", "", None),
    ]


def test_atom_is_read_and_its_plain_text_stays_as_it_is():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="text">a &lt;b&gt;</title>
        <link href="https://news.test/1"/><content type="html">&lt;p&gt;Zoë&lt;/p&gt;</content></entry></feed>"""
    assert extract(feed.encode("utf-16"), URL).articles == [Article("a <b>", "Zoë", "https://news.test/1")]


def test_a_page_never_brings_a_local_file_in(tmp_path):
    (secret := tmp_path / "secret.xml").write_text(rss(("Secret", "", "Secret")))
    doctype = f'<!DOCTYPE rss [<!ENTITY secret SYSTEM "{secret.as_uri()}">]><rss '
    for content in (str(secret), rss(("&secret;", "", "Hi")).replace("<rss ", doctype)):
        assert "Secret" not in repr(extract(content.encode(), URL))


def test_what_is_over_the_limits_is_cut_and_said_to_be():
    many = extract(rss(*[("Title", "", "Text")] * (MOST_ENTRIES + 1)).encode(), URL)
    assert (len(many.articles), many.is_cut) == (MOST_ENTRIES, True)
    long = extract(b"word " * MOST_CHARACTERS, URL)
    assert (len(long.articles[0].text), long.is_cut) == (MOST_CHARACTERS, True)
    assert extract(b"<html><body><script>start()</script></body></html>", URL).articles == []
