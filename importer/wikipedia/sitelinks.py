"""Which item has which article, by the sitelinks of the items in the store or in a JSON dump of Wikidata."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia.site import LANGUAGE, database_of
from records import lists
from records.lists import Array
from records.wiki_titles import tidy_titles, title_keys
from runtime.errors import explained
from store.database import Store
from store.models import Import
from store.parts import WIKIDATA
from store.reading import open_columns
from store.row_models import Record
from wikidata.dump_lines import blocks_of
from wikidata.entity_json import Sitelink
from wikidata.sitelinks import sitelink_url

# The titles' keys, the items' numbers, and how many other Wikipedias have each.
Sitelinks = tuple[Array, Array, Array]

_ITEMS_AT_ONCE = 20_000


class _Item(msgspec.Struct, gc=False):
    id: str = ""
    sitelinks: dict[str, Sitelink] | tuple[()] = ()


def stored_items(store: Store) -> list[Import]:
    return [
        each for each in store.imports(WIKIDATA) if each.row_model == Record.__tablename__ and "urls" in each.columns
    ]


def of_store(store: Store, language: str) -> Iterator[Sitelinks]:
    for stored in stored_items(store):
        for batch in open_columns(store, stored).batches(["id", "urls"]):
            yield _sitelinks(lists.whole(batch["id"]), lists.whole(batch["urls"]), language)


def of_dump(path: Path, language: str) -> Iterator[Sitelinks]:
    decode, site = msgspec.json.Decoder(_Item).decode, f'"{database_of(language)}"'.encode()
    items: list[_Item] = []
    for block in blocks_of(path):
        with explained(f"cannot read {path}", msgspec.DecodeError, RecursionError):
            items += [decode(line) for line in map(block.line, range(len(block.ids()))) if site in line]
        if len(items) >= _ITEMS_AT_ONCE:
            yield _of_items(items, language)
            items = []
    yield _of_items(items, language)


def _of_items(items: list[_Item], language: str) -> Sitelinks:
    urls = [[sitelink_url(site, link.title) or "" for site, link in dict(item.sitelinks).items()] for item in items]
    return _sitelinks(
        pa.array([item.id for item in items], pa.string()), pa.array(urls, pa.list_(pa.string())), language
    )


def _sitelinks(qids: pa.Array, urls: pa.Array, language: str) -> Sitelinks:
    """An item's sitelinks come before the addresses in its statements, so its first article is its own."""
    articles = lists.keep(
        urls, pc.match_substring_regex(urls.flatten(), rf"^https?://{LANGUAGE}\.wikipedia\.org/wiki/[^#]+$")
    )
    own = lists.firsts(lists.keep(articles, pc.match_substring(articles.flatten(), f"//{language}.wikipedia.org/")))
    found = pc.and_(own.is_valid(), pc.match_substring_regex(qids, r"^Q\d{1,9}$"))
    titles = tidy_titles(pc.replace_substring_regex(own.filter(found), r"^https?://[^/]+/wiki/|\n", ""))
    numbers = lists.to_numpy(pc.utf8_slice_codeunits(qids.filter(found), 1).cast(pa.uint32()))
    return title_keys(titles, language), numbers, np.minimum(lists.lengths(articles.filter(found)) - 1, 1000)
