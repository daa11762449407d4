"""The text page. Its questions are all posted, so that no other site can make this server fetch or query."""

import threading
from collections import defaultdict
from dataclasses import asdict
from typing import Annotated, Any

import msgspec
from flask import Blueprint, Response, render_template
from werkzeug.exceptions import RequestEntityTooLarge, TooManyRequests, UnprocessableEntity

from catalink.web import guard
from catalink.web.views import item_url, posted, record_url
from corpus.text.annotating import Annotator
from corpus.text.news.extracting import MOST_CHARACTERS, Article, Reading
from corpus.text.news.fetching import read_url
from records.catalogs import get_catalog
from runtime.errors import CatalinkError
from store.anchors import imported_languages, language_code
from store.database import Store
from wikidata.sitelinks import sitelink_url
from wikidata.summaries import Summaries

_FETCHES_AT_ONCE = 3
# Commons sends a thumbnail's reader on to another of Wikimedia's hosts.
_IMAGES = "https://*.wikimedia.org"
_AFTER_TITLE = "\n\n"

_Short = Annotated[str, msgspec.Meta(max_length=2000)]


class _Typed(msgspec.Struct):
    language: _Short
    text: str


class _Address(msgspec.Struct):
    language: _Short
    url: _Short


class _Entity(msgspec.Struct):
    language: _Short
    title: _Short
    qid: Annotated[str, msgspec.Meta(pattern=r"^Q[1-9][0-9]{0,17}\Z")] | None = None


class _Annotators:
    """Each language's is loaded on first use, and again after an import or a training."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: dict[str, Annotator] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def of(self, language: str) -> Annotator:
        with self._locks[code := language_code(language)]:
            if code not in self._loaded or not self._loaded[code].is_current():
                self._loaded[code] = Annotator(self._store, code)
            return self._loaded[code]


def text_pages(store: Store) -> Blueprint:
    pages, annotators, summaries = Blueprint("text", __name__, url_prefix="/text"), _Annotators(store), Summaries()
    fetches = threading.Semaphore(_FETCHES_AT_ONCE)

    @pages.get("")
    def page() -> Response:
        html = render_template("text.html", languages=imported_languages(store))
        return Response(html, headers={"Content-Security-Policy": guard.page_policy(_IMAGES)})

    @pages.get("/languages")
    def languages() -> dict[str, Any]:
        return {"languages": imported_languages(store)}

    @pages.post("/mentions")
    def mentions() -> dict[str, Any]:
        asked = posted(_Typed, "text")
        if len(asked.text) > MOST_CHARACTERS:
            raise RequestEntityTooLarge(
                f"the page takes {MOST_CHARACTERS:,} characters; for more, use `catalink text annotate`"
            )
        annotator = annotators.of(asked.language)
        return {"mentions": _mentions(annotator, asked.text), "has_tagger": annotator.has_tagger}

    @pages.post("/articles")
    def articles() -> dict[str, Any]:
        asked = posted(_Address, "address")
        annotator, reading = annotators.of(asked.language), _read_in_turn(asked.url, fetches)
        found = [_article(annotator, each) for each in reading.articles]
        return {"articles": found, "is_cut": reading.is_cut, "has_tagger": annotator.has_tagger}

    @pages.post("/card")
    def card() -> dict[str, Any]:
        asked = posted(_Entity, "entity")
        annotator = annotators.of(asked.language)
        item = summaries.of(asked.qid, annotator.language) if asked.qid else None
        description = (item and item.description) or annotator.linker.summary(asked.title)
        links = _links(annotator, asked.qid) if asked.qid else []
        html = render_template("text_card.html", title=asked.title, item=item, description=description, links=links)
        return {"html": html}

    return pages


def _read_in_turn(url: str, fetches: threading.Semaphore) -> Reading:
    if not fetches.acquire(blocking=False):
        raise TooManyRequests(f"{_FETCHES_AT_ONCE} addresses are being fetched already; try again shortly")
    try:
        return read_url(url)
    except CatalinkError as error:
        raise UnprocessableEntity(str(error)) from None
    finally:
        fetches.release()


def _mentions(annotator: Annotator, text: str) -> list[dict[str, Any]]:
    language = annotator.language
    site = f"{language.replace('-', '_')}wiki"
    return [
        asdict(each) | {"language": language, "url": each.title and sitelink_url(site, each.title)}
        for each in annotator.annotate(text)
    ]


def _article(annotator: Annotator, article: Article) -> dict[str, Any]:
    """The title is annotated with its text, since it often has only the short form of a name."""
    head = article.title and article.title + _AFTER_TITLE
    text = head + article.text
    spans = {"title_end": len(article.title), "body_start": len(head)}
    return {"text": text, **spans, "url": article.url, "mentions": _mentions(annotator, text)}


def _links(annotator: Annotator, qid: str) -> list[tuple[str, str, str | None]]:
    records = annotator.item_links.of([qid]).get(qid, [])
    in_catalogs = [(get_catalog(each.catalog).label, tid, record_url(each, tid)) for each, tid in records]
    return [("Wikidata", qid, item_url(qid)), *in_catalogs]
