"""A MediaWiki export, of any version of its schema, as blocks of whole pages."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from lxml import etree

from importer.wikipedia.site import WORDS, Site, Target
from records import lists
from runtime.errors import CatalinkError
from runtime.files import open_dump

LONGEST_PAGE = 8 << 20  # MediaWiki allows 2 MB of wikitext, before it is escaped.
# It must stay below what would hold 2 ** SPARE_BITS pages.
BLOCK_SIZE = 2 << 20

_START, _END = b"<page>", b"</page>"
_TAGS = ("page", "title", "ns", "id", "redirect", "revision", "text")
_REDIRECT = re.compile(r"\s*#(\w+)\s*(?::\s*)?\[\[([^\[\]|\n]{1,255})[]|]")
_REDIRECT_WORD = re.compile(WORDS["redirect"], re.IGNORECASE)
_PAGE = pa.schema(
    {"title": pa.string(), "id": pa.int64(), "revision": pa.int64(), "redirect": pa.string(), "text": pa.string()}
)


def blocks_of(path: Path, language: str) -> Iterator[tuple[Site, bytes]]:
    with open_dump(path) as stream:
        rest = stream.read(BLOCK_SIZE)
        header = rest.partition(_START)[0]
        site, rest = _site(header, language, path), rest[len(header) :]
        while True:
            pages, end, rest = rest.rpartition(_END)
            if end:
                yield site, pages + end
            if len(rest) > LONGEST_PAGE:
                raise CatalinkError(
                    f"cannot import {path}: a page is over the limit of {LONGEST_PAGE >> 20} MB; "
                    "take the dump pages-articles, which has no history"
                )
            if not (more := stream.read(BLOCK_SIZE)):
                break
            rest += more
    # Pages that were cut out of a dump by hand have no root.
    is_closed = b"</mediawiki>" in header + rest if b"<mediawiki" in header else not rest.strip()
    if _START in rest or not is_closed:
        raise CatalinkError(f"cannot read {path}: the file is cut off")


def pages_of(block: bytes, site: Site, path: Path, skipped: Counter[str]) -> pa.Table:
    """The articles and redirects, each in its last revision. `redirect` is null for an article."""
    found: list[dict[str, Any]] = []
    page: dict[str, Any] = {}
    next_id = "id"
    for element in _parsed(b"<pages>%b</pages>" % block, path).iter(*_TAGS):
        if (tag := element.tag) == "page":
            found.append(page := {})
            next_id = "id"
        elif tag == "revision":
            next_id = "revision"
        elif tag == "id":
            page[next_id], next_id = element.text, "contributor"
        elif tag == "redirect":
            page[tag] = element.get("title", "")
        elif element.text or element.get("bytes", "0") == "0":  # A stub dump gives only the text's size.
            page[tag] = element.text or ""
    articles = [page for page in found if page.get("ns", "0").strip() == "0" and _is_sound(page, skipped)]
    for page in articles:
        _find_redirect(page)
        page["id"], page["revision"] = _number(page.get("id")), _number(page.get("revision"))
    pages = pa.Table.from_pylist(articles, _PAGE)
    # Before version 0.6, only the title tells the namespace.
    has_namespace = pa.array(["ns" in page for page in articles], pa.bool_())
    return pages.filter(
        lists.to_numpy(has_namespace) | (site.targets(lists.whole(pages["title"]))[1] == Target.ARTICLE)
    )


def _is_sound(page: dict[str, Any], skipped: Counter[str]) -> bool:
    page["title"] = title = page.get("title", "").strip()
    fault = "no title" if not title or "\n" in title or len(title) > 255 else "no text" if "text" not in page else None
    if fault:
        skipped[fault] += 1
    return not fault


def _find_redirect(page: dict[str, Any]) -> None:
    """Older versions mark a redirect without its target, or not at all."""
    found = None if page.get("redirect") else _REDIRECT.match(page["text"])
    if found and ("redirect" in page or _REDIRECT_WORD.fullmatch(found[1])):
        page["redirect"] = found[2]
    if "redirect" in page:
        page["redirect"], page["text"] = page["redirect"].replace("\n", " "), ""


def _number(text: str | None) -> int:
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 19 else 0


def _site(header: bytes, language: str, path: Path) -> Site:
    if b"<!DOCTYPE" in header:
        raise CatalinkError(f"cannot import {path}: it has a DOCTYPE, which no dump of Wikipedia has")
    start, end = header.find(b"<siteinfo>"), header.rfind(b"</siteinfo>")
    if not 0 <= start < end:
        return Site(language)
    info = _parsed(header[start:end] + b"</siteinfo>", path)
    namespaces = {each.text: each.get("key", "") for each in info.iter("namespace") if each.text}
    return Site(language, namespaces, info.findtext("case") != "case-sensitive", info.findtext("dbname"))


def _parsed(xml: bytes, path: Path) -> Any:
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, collect_ids=False))
    except etree.XMLSyntaxError as error:
        # The line and column would count from the start of the block.
        cause = re.sub(r",? line \d+(, column \d+)?", "", error.msg)
        raise CatalinkError(f"cannot import {path}: its XML is broken ({cause.strip()})") from error
