"""Plain text from the bytes of a page or a feed. As a program, it does that from standard input to standard output."""

import io
import sys
from collections.abc import Iterable
from typing import Any
from urllib.parse import urljoin

import msgspec

MOST_ENTRIES, MOST_CHARACTERS = 50, 100_000

_LONGEST_TITLE = 1000
_MOST_MEMORY = 1 << 30
_BLOCKS = ["p", "div", "br", "li", "tr", "td", "blockquote", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6"]


class Article(msgspec.Struct):
    title: str
    text: str
    url: str | None  # http or https


class Reading(msgspec.Struct):
    articles: list[Article]
    is_cut: bool  # there was more than the limits allow


def extract(content: bytes, url: str, charset: str | None = None) -> Reading:
    import feedparser

    headers = {"content-type": f"application/xml; charset={charset}"} if charset else {}
    # Given bytes, it would take them for the name of a file.
    feed = feedparser.parse(io.BytesIO(content), response_headers=headers, resolve_relative_uris=False)
    if feed.get("version"):
        return _within_limits(_entry(each, url) for each in feed.entries)
    return _within_limits([_main_text(content, url, charset)])


def _main_text(content: bytes, url: str, charset: str | None) -> Article:
    import trafilatura
    from bs4.dammit import UnicodeDammit

    page = UnicodeDammit(content, [charset] if charset else [], is_html=True).unicode_markup or ""
    if "<" not in page:
        return Article("", page.strip(), url)
    title, text = trafilatura.extract_metadata(page).title or "", trafilatura.extract(page, include_comments=False)
    return Article(title, text.removeprefix(f"{title}\n"), url) if text else Article("", "", url)


def _entry(entry: Any, base: str) -> Article:
    body = entry.get("summary_detail") or next(iter(entry.get("content", ())), None)
    return Article(_plain(entry.get("title_detail")), _plain(body), _web_link(base, entry.get("link")))


def _plain(detail: Any) -> str:
    from bs4 import BeautifulSoup

    if not detail or "html" not in detail.type:
        return detail.value.strip() if detail else ""
    tree = BeautifulSoup(f"<div>{' '.join(detail.value.split())}</div>", "lxml")
    for block in tree(_BLOCKS):
        block.insert(0, "\n")
        block.append("\n")
    return "\n".join(filter(None, map(str.strip, tree.get_text().split("\n"))))


def _web_link(base: str, link: str | None) -> str | None:
    try:
        return url if link and (url := urljoin(base, link)).lower().startswith(("http://", "https://")) else None
    except ValueError:
        return None


def _within_limits(articles: Iterable[Article]) -> Reading:
    kept: list[Article] = []
    room = MOST_CHARACTERS
    for article in (each for each in articles if each.title or each.text):
        if len(kept) == MOST_ENTRIES:
            return Reading(kept, True)
        title = " ".join(article.title.split())[:_LONGEST_TITLE]
        room = max(room - len(title), 0)
        kept.append(Article(title, article.text[:room], article.url))
        if (room := room - len(article.text)) < 0:
            return Reading(kept, True)
    return Reading(kept, False)


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    sys.stdout.buffer.write(msgspec.msgpack.encode(extract(*msgspec.msgpack.decode(sys.stdin.buffer.read()))))
