"""`importer check-urls`. The guard is tested with a mock transport, so nothing is sent even if it fails."""

import csv
import io
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from ipaddress import ip_address
from xml.sax.saxutils import escape

import httpx
import pytest

from importer.importing import import_catalog
from importer.settings import UrlCheckSettings
from importer.url_check import catalog, schedule
from importer.url_check.probe import ALIVE, Outcome
from runtime import public_web
from runtime.http import open_client
from tests.importer.dump_server import serving
from tests.importer.samples import artist, discogs_dump, error_of

PUBLIC, PRIVATE = "93.184.216.34", "10.0.0.1"


@pytest.fixture
def check(store, run, tmp_path, monkeypatch):
    """Gives each URL to an artist, and returns the report's rows by URL."""
    monkeypatch.setenv("CATALINK_CHECK_URLS_HOST_DELAY", "0")

    def check_these(urls, *options):
        artists = [artist(n, inner=f"<urls><url>{escape(url)}</url></urls>") for n, url in enumerate(urls, 1)]
        import_catalog(store, "discogs", [discogs_dump(tmp_path / "a", "artists", *artists)])
        rows = csv.DictReader(io.StringIO(run("importer", "check-urls", "discogs", *options).stdout))
        return {row["url"]: (row["verdict"], row["detail"]) for row in rows}

    return check_these


@pytest.fixture
def web(monkeypatch):
    """No network: made-up names, and a transport that records what it is asked. A path names its answer."""
    names = {"inside.test": [PRIVATE], "both.test": [PUBLIC, PRIVATE], "six.test": ["2606:4700::1"]}
    sent = []

    def resolve(host):
        if host == "absent.test":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return list(map(ip_address, names.get(host, [PUBLIC]) if host.endswith(".test") else [host]))

    def answer(request):
        sent.append(request)
        if request.url.path == "/to":
            return httpx.Response(302, headers={"Location": request.url.params["where"]})
        if request.url.path == "/loop":
            return httpx.Response(301, headers={"Location": "loop"})
        if request.url.path == "/slow":
            raise httpx.ReadTimeout("timed out")
        return httpx.Response(int(request.url.path[1:] or 200), headers={"Set-Cookie": "visitor=1"})

    monkeypatch.setattr(public_web, "resolve", resolve)
    transport = httpx.MockTransport(answer)
    monkeypatch.setattr(public_web, "open_client", lambda **options: open_client(**options, transport=transport))
    return sent


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.8.8.8", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1"),
        *("224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not public_web.is_public(ip_address(address))


@pytest.mark.parametrize("address", [PUBLIC, "2606:4700::1", f"64:ff9b::{PUBLIC}"])
def test_addresses_that_are_public(address):
    assert public_web.is_public(ip_address(address))


def test_nothing_is_sent_to_a_private_address_however_it_is_reached(check, web):
    urls = [f"http://{PRIVATE}/", "http://[::1]:8080/", "inside.test", "http://both.test/"]
    urls.append("http://a.test/to?where=http://inside.test/")
    assert check(urls) == dict.fromkeys(urls, ("refused", "not a public address"))
    assert [request.url.host for request in web] == [PUBLIC]


def test_the_request_goes_to_the_checked_address_with_no_secret_or_cookie(check, web):
    check(["https://me:hunter2@a.test:8443/", "https://me:hunter2@a.test:8443/200", "https://six.test/"])
    assert {(each.url.netloc, each.headers["Host"], each.extensions["sni_hostname"]) for each in web} == {
        (f"{PUBLIC}:8443".encode(), "a.test:8443", "a.test"),
        (b"[2606:4700::1]", "six.test", "six.test"),
    }
    assert not any(name in each.headers for each in web for name in ("Authorization", "Cookie"))


def test_only_what_is_surely_gone_is_dead(check, web):
    expected = {
        "www.a.test": ("alive", "HTTP 200"),
        "http://bücher.test/": ("alive", "HTTP 200"),
        "http://a.test/to?where=/410": ("dead", "HTTP 410"),
        "http://a.test/404": ("dead", "HTTP 404"),
        "http://a.test/403": ("unknown", "HTTP 403"),
        "http://a.test/500": ("unknown", "HTTP 500"),
        "http://a.test/slow": ("unknown", "timed out"),
        "http://a.test/loop": ("unknown", "too many redirects"),
        "http://absent.test/": ("unknown", "no such host"),
        "https://www.imdb.com/name/nm1/": ("unknown", "not asked: the host bars scripts"),
        "http://a.test/to?where=ftp://a.test/": ("invalid", "redirects to no web address"),
    }
    invalid = ["file:///notes.txt", "mailto:ada@a.test", "ada@a.test", "see my page", "http://", "http://a.test:0"]
    invalid += ["http://a.test:99999", "http://[bad", "http://xn--.test"]
    expected |= dict.fromkeys(invalid, ("invalid", "no web address"))
    assert check(expected) == expected


def test_a_site_that_asks_for_a_rest_is_asked_no_more(check, web):
    found = check(["http://one.a.test/429", "http://two.a.test/", "http://b.test/"])
    assert found["http://two.a.test/"] == ("unknown", "not asked: the host has asked for a rest")
    assert len(web) == 2


def test_a_check_that_was_stopped_keeps_its_findings_and_goes_on(check, web, tmp_path, monkeypatch):
    urls, output = [f"http://a.test/{path}" for path in ("200", "slow", "404", "201")], tmp_path / "urls.csv"
    asking = catalog.probe

    def stopping(client, url, **options):
        if url.path == "/201":
            raise KeyboardInterrupt
        return asking(client, url, **options)

    output.write_text("an earlier report")
    with monkeypatch.context() as patch, pytest.raises(AssertionError, match="Aborted"):
        patch.setattr(catalog, "probe", stopping)
        check(urls, "--output", output)
    assert output.read_text() == "an earlier report"
    with (tmp_path / "urls.csv.unfinished").open("a") as file:
        file.write("http://a.test/201,artists,4,dead,HT")
    web.clear()
    check(urls, "--output", output)
    assert [request.url.path for request in web] == ["/slow", "/201"]
    with output.open() as file:
        verdicts = sorted((row["id"], row["verdict"]) for row in csv.DictReader(file))
    assert verdicts == [("1", "alive"), ("2", "unknown"), ("3", "dead"), ("4", "alive")]
    assert not (tmp_path / "urls.csv.unfinished").exists()


def test_a_url_is_asked_for_once_and_runs_as_no_formula(check, web, tmp_path):
    check(["a.test", "a.test", "=HYPERLINK(@x)", "b.test"], "--limit", "2", "--output", tmp_path / "urls.csv")
    with (tmp_path / "urls.csv").open() as file:
        rows = sorted((row["url"], row["id"]) for row in csv.DictReader(file))
    assert (rows, len(web)) == ([("'=HYPERLINK(@x)", "3"), ("a.test", "1"), ("a.test", "2")], 1)


def test_requests_are_bounded_and_each_site_gets_one_at_a_time():
    lock, asking, peaks = threading.Lock(), Counter(), []

    def probe(url):
        site = url.host.partition(".")[2]
        with lock:
            asking[site] += 1
            peaks.append((asking.total(), asking[site]))
        time.sleep(0.002)
        with lock:
            asking[site] -= 1
        return Outcome(ALIVE, "")

    urls = [f"http://band{number}.site{number % 9}.co.uk/" for number in range(90)]
    found = dict(schedule.check_all(urls, probe, UrlCheckSettings(connections=4, host_delay=0)))
    assert sorted(found) == sorted(urls)
    assert list(map(max, zip(*peaks, strict=True))) in ([2, 1], [3, 1], [4, 1])


def test_a_host_gets_a_pause_between_requests_and_between_redirects(monkeypatch):
    clock, asked = [100.0], []
    monkeypatch.setattr(schedule.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(schedule.time, "sleep", lambda seconds: clock.__setitem__(0, clock[0] + seconds))

    def probe(url):
        asked.append(clock[0])
        return Outcome(ALIVE, "", redirect="http://a.test/3" if url.path == "/2" else None)

    list(schedule.check_all(["http://a.test/1", "http://a.test/2"], probe, UrlCheckSettings(host_delay=5)))
    assert asked == [100, 105, 110]


def test_a_real_server_when_private_addresses_are_allowed(check):
    replies = {"/old": (301, {"Location": "/new"}, b""), "/new": (200, {}, b"Hello"), "/drop": (None, {}, b"")}
    with serving(lambda request: replies.get(request.path, (404, {}, b""))) as url:
        found = check([f"{url}/old", f"{url}/gone", f"{url}/drop"], "--allow-private")
    assert [found[url + path][0] for path in ("/old", "/gone", "/drop")] == ["alive", "dead", "unknown"]


def test_an_answer_that_never_ends_is_given_up(check, monkeypatch):
    def trickle(server):
        with server.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nEndless: ")
            while True:
                connection.sendall(b"x")
                time.sleep(0.02)

    monkeypatch.setenv("CATALINK_CHECK_URLS_TIMEOUT", "0.2")
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=trickle, args=(server,), daemon=True).start()
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        assert check([url], "--allow-private")[url][0] == "unknown"


def test_checking_before_importing_names_the_command(run):
    assert "run `importer import discogs` first" in error_of(run("importer", "check-urls", "discogs", code=1))
