"""The text page: its requests, and the page itself in real headless Chromium."""

import pytest
from playwright.sync_api import expect

from catalink.web import text
from catalink.web.app import make_app
from corpus.text.news.extracting import MOST_CHARACTERS
from tests.catalink.web.test_browser import running
from tests.corpus.text.news_site import HOSTILE, article, news_site, rss
from tests.corpus.text.samples import PAGES, add_tagger, import_dictionary
from wikidata.summaries import ItemSummary

IMAGE = "https://commons.wikimedia.org/wiki/Special:FilePath/Ada.svg?width=250"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


@pytest.fixture
def app(store, tmp_path):
    import_dictionary(store, tmp_path)
    return make_app(store)


@pytest.fixture
def page(browser):
    """Nothing leaves the machine: the picture is served from here, and any other site is an error."""
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        page, faults = context.new_page(), []

        def stand_in(route):
            faults.extend({route.request.url} - {IMAGE})
            route.fulfill(body=PICTURE, content_type="image/svg+xml")

        context.route(lambda url: not url.startswith("http://127.0.0.1:"), stand_in)
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        assert faults == []


def titles(client, words):
    reply = client.post("/text/mentions", json={"language": "en", "text": words})
    return [(each["type"], each["title"]) for each in reply.json["mentions"]]


def test_an_import_and_a_training_are_followed_without_a_restart(app, store, home, tmp_path):
    client, words = app.test_client(), "The mayor met Kim."
    assert titles(client, words) == []
    import_dictionary(store, tmp_path, pages=PAGES | {"Kim": "{{Infobox settlement}}A town."})
    assert titles(client, words) == [("LOC", "Kim")]
    add_tagger(home)
    assert [kind for kind, _ in titles(client, words)] == ["NOM-PER", "NAM-PER"]


def test_a_bad_request_is_refused_with_its_reason(app):
    def refusal(path, headers=None, **question):
        reply = app.test_client().post(f"/text/{path}", json={"language": "en"} | question, headers=headers)
        return f"{reply.status_code} {reply.json['error']}"

    assert refusal("mentions", text="a", language="es").startswith("409 no Wikipedia is imported for es")
    assert refusal("mentions", text="a", language="../en").startswith("409 '../en' is not the code")
    assert refusal("mentions", text="a" * (MOST_CHARACTERS + 1)).startswith("413 the page takes 100,000")
    assert refusal("mentions", text="\ud83d").startswith("400 cannot read the text")
    assert refusal("card", title="Oslo", qid="Q1 }").startswith("400 cannot read the entity")
    assert refusal("articles", url="file:///notes.txt").startswith("422 cannot get")
    assert refusal("articles", {"Origin": "https://other.example"}, url="").startswith("403")


def test_only_this_page_may_show_wikimedias_images(app):
    own, other = (app.test_client().get(path).headers["Content-Security-Policy"] for path in ("/text", "/"))
    assert own.replace(" https://*.wikimedia.org", "") == other != own


def test_the_page_waits_for_a_dictionary_and_then_annotates_as_one_types(store, tmp_path, page):
    with running(make_app(store)) as address:
        page.clock.install()
        page.goto(address)
        page.get_by_role("link", name="Text").click()
        expect(page.get_by_text("importer import wikipedia --language en")).to_be_visible()
        import_dictionary(store, tmp_path)
        page.clock.run_for(3000)
        words = f"👩🏽‍🚀 e\u0301 {HOSTILE}\nAda King saw "
        page.get_by_role("textbox", name="Text").fill(words)
        page.keyboard.type("Oslo.")
        expect(page.locator("#annotated a")).to_have_text(["Ada King", "Oslo"])
        assert page.locator("#annotated").text_content() == words + "Oslo."
        assert page.get_attribute("#annotated a", "href") == "https://en.wikipedia.org/wiki/Ada_King"
        assert page.locator("#annotated img").count() == 0
        expect(page.get_by_role("status")).to_contain_text("2 mentions, 2 linked")

        page.get_by_role("link", name="Oslo").hover()  # No contact is set, so this is the dictionary's own summary.
        expect(page.get_by_role("tooltip")).to_contain_text("Capital of Norway")
    page.get_by_role("textbox", name="Text").fill("Oslo")
    expect(page.get_by_role("status")).to_contain_text("Not annotated")


def test_typing_sends_few_requests_and_a_late_answer_is_dropped(app, page):
    held = []
    with running(app) as address:
        page.goto(f"{address}/text")
        expect(page.get_by_role("status")).to_contain_text("as you type")
        page.route("**/mentions", lambda route: held.append(route))
        page.clock.install(time=0)
        page.clock.pause_at(1000)
        page.get_by_role("textbox", name="Text").press_sequentially("Oslo")
        with page.expect_request("**/mentions"):
            page.clock.run_for(200)
        page.get_by_role("textbox", name="Text").fill("Ada King")
        with page.expect_request("**/mentions"):
            held[0].continue_()
        assert page.locator("#annotated").text_content() == ""
        held[1].continue_()
        expect(page.locator("#annotated a")).to_have_text(["Ada King"])
    assert [each.request.post_data_json["text"] for each in held] == ["Oslo", "Ada King"]


def test_the_keyboard_opens_a_card_with_label_description_and_image(app, page, monkeypatch):
    summary = ItemSummary("Ada Lovelace", HOSTILE, IMAGE, "https://commons.wikimedia.org/wiki/File:Ada.svg")
    monkeypatch.setattr(text.Summaries, "of", lambda self, qid, language: {"Q7259": summary}[qid])
    with running(app) as address:
        page.goto(f"{address}/text")
        page.get_by_role("textbox", name="Text").fill("Ada King")
        expect(page.locator("#annotated a")).to_have_count(1)
        page.keyboard.press("Tab")
        card = page.get_by_role("tooltip")
        expect(card).to_contain_text(f"Ada Lovelace {HOSTILE} Wikidata Q7259 IMDb nm0000007")
        expect(card.locator("img")).to_have_js_property("naturalWidth", 9)
        page.keyboard.press("Tab")
        expect(card.get_by_role("link").first).to_be_focused()
        page.keyboard.press("Escape")
        expect(card).to_have_count(0)
        expect(page.locator("#annotated a")).to_be_focused()


def test_a_feed_and_an_article_are_fetched_and_stay_text(app, page, monkeypatch):
    def fetch(url):
        page.get_by_label("Address").fill(url)
        page.keyboard.press("Enter")

    escaped = HOSTILE.replace("<", "&lt;")
    feed = rss(("😀 Oslo", "/one", f"{HOSTILE}<p>{escaped} Ada King</p>"), ("Two", "javascript:alert(1)", "AT&amp;T"))
    with running(app) as address, news_site(monkeypatch) as site:
        page.goto(f"{address}/text")
        page.get_by_role("button", name="Article or feed").click()
        fetch(site.put("/feed", feed, "application/rss+xml"))
        expect(page.locator("#articles .mention")).to_have_text(["Oslo", "Ada King", "AT&T"])
        expect(page.locator("#articles .prose")).to_have_text([f"{HOSTILE} Ada King", "AT&T"])
        assert (page.locator("#articles img").count(), page.locator("#articles .source").count()) == (0, 1)

        fetch(site.put("/one", article("Ada King came to New York.")))
        expect(page.locator("#articles .mention")).to_have_text(["Ada King", "New York"])
        fetch(site.url("/one", "inside.test"))
        expect(page.get_by_role("status")).to_contain_text("private address")
        assert len(site.requests) == 2


def test_the_page_says_why_a_first_answer_is_slow(app, page):
    page.clock.install()
    held = []
    page.route("**/text/mentions", lambda route: held.append(route))
    with running(app) as address, page.expect_request("**/text/mentions") as asked:
        page.goto(f"{address.rstrip('/')}/text")
        assert asked.value
        page.clock.fast_forward(5000)
        expect(page.locator("#status")).to_contain_text("fits the ranker")
        held[0].continue_()
        expect(page.locator("#status")).to_contain_text("linked as you type", timeout=120_000)
