"""The pages in real headless Chromium."""

import json
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from catalink.web.app import make_app
from scripts.browser import serving
from store.known_links import known_links
from store.pairs import as_tuples
from store.verdicts import all_verdicts
from tests.catalink.web.conftest import ARABIC, HOSTILE
from tests.catalink.web.pages import DOUBTFUL, UNSURE, judge

expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


@contextmanager
def running(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


def shown(page):
    return page.get_attribute(".card", "data-left"), page.get_attribute("[data-right]", "data-right")


def press(page, key):
    page.evaluate("document.getElementById('status').textContent = ''")
    page.keyboard.press(key)
    expect(page.get_by_role("status")).not_to_be_empty()


def test_ten_links_reviewed_by_keyboard_outlast_a_restart_and_are_obeyed(world, store, page, run):
    said = {}
    with serving() as (address, _):
        page.goto(address)
        page.get_by_role("link", name="doubtful").click()
        first = shown(page)
        press(page, "d")
        press(page, "z")
        assert shown(page) == first
        for key in "sdSdsdsdus":
            said[shown(page)] = key.lower()
            press(page, key)
        waiting = shown(page)
    by_key = {key: {pair for pair in said if said[pair] == key} for key in "sdu"}
    assert len(said) == 10

    press(page, "s")
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    with serving() as (address, _):
        page.goto(address + DOUBTFUL)
        assert shown(page) == waiting
        page.get_by_role("link", name="Unsure").click()
        assert {shown(page)} == by_key["u"]

    run("linker", "link", "imdb", "person", "--precision", "0.95")
    links = {(qid, row["tid"]) for qid, row in world.links(store).items()}
    assert not links & by_key["d"] and links >= by_key["u"]
    assert not any(qid in pair or tid in pair for qid, tid in by_key["s"] for pair in links)
    assert set(as_tuples(known_links(store, world.entity).approved)) == by_key["s"]


def test_a_card_marks_its_fields_and_keeps_text_as_text(client, cases, page):
    judge(client, cases["odd"], "unsure")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with running(client.application) as address:
        page.goto(address + UNSURE)
        press(page, "u")  # The same card again, this time put in by the script.
        row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="gender", exact=True))
        expect(row.locator("td").nth(1)).to_have_class("conflicts")
        expect(page.locator(".lead td").nth(1)).to_have_class("agrees")
        expect(page.locator(".why li").first).to_be_visible()
        for text in (HOSTILE, "javascript:alert(1)", "A Shared Work"):
            expect(page.get_by_text(text, exact=True).first).to_be_visible()
        assert page.get_by_text(ARABIC).first.evaluate("name => getComputedStyle(name).direction") == "rtl"
        assert page.locator("#stage img, #stage script").count() == 0
        qid, tid = cases["odd"]
        targets = page.locator(".card a").evaluate_all("links => links.map(link => link.href)")
        assert targets == [f"https://www.wikidata.org/wiki/{qid}", f"https://www.imdb.com/name/{tid}/"]
        assert all(url.startswith(address) for url in requests)


def test_a_number_chooses_another_candidate(client, cases, store, page):
    qid, *twins = cases["tie"]
    judge(client, (qid, twins[0]), "unsure")
    with running(client.application) as address:
        page.goto(address + UNSURE)
        page.keyboard.press("2")
        press(page, "s")
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert [(each.qid, each.tid, each.verdict) for each in all_verdicts(store)] == [(qid, twins[1], "right")]


def test_another_site_can_reconcile_but_not_record_a_verdict(client, cases, store, page):
    def blank(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [b"<p>Another site"]

    send = "([url, options]) => fetch(url, options).then(reply => reply.text(), () => 'blocked')"
    verdict = json.dumps({"left": cases["plain"][0], "right": cases["plain"][1], "verdict": "wrong"})
    with running(make_app(store)) as address, running(blank) as other:
        page.goto(other)
        for options in ({"mode": "no-cors"}, {"headers": {"Content-Type": "application/json"}}):
            page.evaluate(send, [address + DOUBTFUL, {"method": "POST", "body": verdict, **options}])
        assert page.evaluate(send, [address, {}]) == "blocked"
        assert json.loads(page.evaluate(send, [f"{address}/reconcile/imdb/person", {}]))["versions"] == ["0.2"]
    assert all_verdicts(store) == []
