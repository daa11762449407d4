"""Cleaning URLs. Every function takes and returns a whole column."""

from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.declared import word_list
from records.names import Tokens, split_words

_START = r"(?i)^(?:https?://)?(?:web\.archive\.org/web/\w+/(?:https?://)?)?(?:(?:www\d?|m|mobile)\.)?"
# "#!" starts a path in old Twitter and Facebook addresses; any other fragment names a part of one page.
_TRACKING = r"[?&](?:utm_\w+|fbclid|igshid|si|ref|fref|hl|lang)=[^&#]*"
_END = rf"(?i)(?:/(?:index\.(?:html?|php))?)*(?:{_TRACKING})*(?:#.*)?$"
_WIKIPEDIA = r"(?i)^[a-z-]+\.wikipedia\.org/wiki/(?P<title>.+)"
_WIKIDATA = r"(?i)^wikidata\.org/(?:wiki|entity)/(?:Special:EntityPage/)?(?P<qid>Q\d+)$"


def decoded(urls: pa.Array) -> pa.Array:
    """Without scheme, "www.", tracking, fragment or final slash, and with escapes undone. Case is kept."""
    urls = pc.replace_substring(pc.utf8_trim_whitespace(lists.whole(urls)), "/#!/", "/")
    for pattern in (_START, _END):
        urls = pc.replace_substring_regex(urls, pattern, "", max_replacements=1)
    urls = pc.replace_substring(urls, ".m.wikipedia.org/", ".wikipedia.org/")
    return lists.map_where(unquote, urls, pc.match_substring(urls, "%"))


def canonical(urls: pa.Array) -> pa.Array:
    """One spelling for comparing; not an address to visit."""
    return pc.replace_substring(pc.utf8_lower(decoded(urls)), " ", "_")


def url_words(urls: pa.Array) -> Tokens:
    """The words of host, path and query, less those that any URL may have."""
    words = split_words(decoded(urls))
    return words.keep(~words.are_in(word_list("url_words")))


def wikipedia_titles(urls: pa.Array) -> pa.Array:
    """The article's title, or null for any other URL."""
    return pc.replace_substring(_part(urls, "wikipedia.org", _WIKIPEDIA), "_", " ")


def wikidata_items(urls: pa.Array) -> pa.Array:
    """The QID that a URL points at, or null."""
    return pc.utf8_upper(_part(urls, "wikidata.org", _WIKIDATA))


def _part(urls: pa.Array, host: str, pattern: str) -> pa.Array:
    urls = lists.whole(urls)
    on_host = pc.match_substring(pc.ascii_lower(urls), host)
    found = pc.struct_field(pc.extract_regex(decoded(urls.filter(on_host)), pattern), 0)
    return pc.replace_with_mask(pa.nulls(len(urls), pa.string()), on_host, found)
