"""The first pass, over a block of XML: its pages, the names that its links give, and its running text."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia.page_facts import facts_of
from importer.wikipedia.site import WORDS, Site, Target
from importer.wikipedia.spans import Block
from importer.wikipedia.wikitext import parse
from importer.wikipedia.xml_pages import pages_of
from records import lists
from records.lists import Array
from records.sorted_keys import counted, runs
from records.text_keys import name_keys
from records.wiki_titles import tidy_titles, title_keys
from store.anchors import Naming


class Role(IntEnum):
    WANTED = 0  # a link or a redirect leads to the title
    ARTICLE = 1
    REDIRECT = 2
    DISAMBIGUATION = 3


TITLES = pa.schema(
    {
        "key": pa.uint64(),
        "title": pa.string(),
        "role": pa.uint8(),
        "number": pa.int32(),  # the page's place in the dumps; for a wanted title, how many links lead to it
        "id": pa.int64(),
        "revision": pa.int64(),
        "redirect": pa.uint64(),
        "type": pa.uint8(),
        "languages": pa.uint16(),
        "is_common": pa.bool_(),
        "summary": pa.string(),
    }
)
# A row is a link if `naming` is 0.
NAMES = pa.schema(
    {
        "key": pa.uint64(),
        "loose": pa.uint64(),
        "target": pa.uint64(),
        "number": pa.int32(),  # of the page that says so, or -1
        "naming": pa.uint8(),
        "is_lower": pa.bool_(),
    }
)


@dataclass(frozen=True)
class Reading:
    """Pages are numbered from 0 within the block. `texts` has a row for each article, with its links as lists."""

    pages: pa.Table
    wanted: pa.Table
    names: pa.Table
    beginnings: Array
    texts: pa.Table
    skipped: Counter[str]


def read_block(path: Path, block: tuple[Site, bytes]) -> Reading:
    site, skipped = block[0], Counter[str]()
    pages = pages_of(block[1], site, path, skipped)
    titles, parsed = lists.whole(pages["title"]), parse(lists.whole(pages["text"]), site)
    keys, facts = title_keys(tidy_titles(titles, site.capitalises), site.language), facts_of(titles, parsed)
    is_redirect = lists.to_numpy(pages["redirect"].is_valid())
    roles = np.select([is_redirect, facts.pop("disambiguates")], [Role.REDIRECT, Role.DISAMBIGUATION], Role.ARTICLE)
    aims, aim_kinds = site.targets(lists.whole(pages["redirect"].fill_null("")))
    redirects = np.where(aim_kinds == Target.ARTICLE, title_keys(aims, site.language), np.uint64(0))

    links = parsed.links.filter(pc.equal(parsed.links["kind"], Target.ARTICLE.value))
    sources, targets = lists.to_numpy(links["page"]), title_keys(lists.whole(links["title"]), site.language)
    labels, beginnings = names_of(lists.whole(links["label"]))
    is_counted = (roles[sources] == Role.ARTICLE) & (labels["key"] > 0) & (targets != keys[sources])
    is_listed = _are_entries(parsed.prose, links, roles[sources] == Role.DISAMBIGUATION)
    listing, listing_of = np.unique(sources[is_listed], return_inverse=True)
    listed, listed_beginnings = names_of(short_titles(titles.take(listing), r" ?\(.*\)$"))
    listed = {name: column[listing_of] for name, column in listed.items()}
    anchors = table_of(NAMES, **labels, target=targets, number=sources).filter(is_counted)
    entries = table_of(NAMES, **listed, target=targets[is_listed], number=sources[is_listed], naming=Naming.LISTED)

    sizes = np.bincount(sources[is_counted], minlength=len(keys))
    columns = {"names": anchors["key"], "targets": anchors["target"], "lower": anchors["is_lower"]}
    columns |= {f"{name}s": links[name].filter(is_counted) for name in ("start", "stop")}
    texts = {"key": keys, "number": np.arange(len(keys)), "text": parsed.prose}
    texts |= {name: lists.from_sizes(column, sizes) for name, column in columns.items()}
    own = {"key": keys, "title": titles, "role": roles, "number": np.arange(len(keys)), "redirect": redirects}
    is_wanted = is_counted | is_listed
    return Reading(
        table_of(TITLES, **own, **facts, **{name: pages[name].fill_null(0) for name in ("id", "revision")}),
        pa.concat_tables(
            [
                _wanted(targets[is_wanted], lists.whole(links["title"]).filter(is_wanted)),
                _wanted(redirects[redirects > 0], aims.filter(redirects > 0)),
            ]
        ),
        pa.concat_tables([anchors, entries]),
        counted(np.concatenate([beginnings, listed_beginnings]))[0],
        pa.table(texts).filter(roles == Role.ARTICLE),
        skipped,
    )


def names_of(texts: pa.Array) -> tuple[dict[str, Array], Array]:
    """Columns of `NAMES`, and the keys of the names' beginnings."""
    keys, beginnings = name_keys(texts)
    is_lower = lists.to_numpy(pc.utf8_is_lower(texts))
    return {"key": keys, "loose": name_keys(texts, loose=True)[0], "is_lower": is_lower}, beginnings


def short_titles(titles: pa.Array, ending: str) -> pa.Array:
    return pc.replace_substring_regex(titles, ending, "")


def table_of(schema: pa.Schema, **columns: Any) -> pa.Table:
    """A number stands for a whole column of it, and a column that is left out is 0 or empty."""
    count = len(columns["key"])

    def column(field: pa.Field) -> pa.Array:
        given = columns.get(field.name, "" if field.type == pa.string() else 0)
        if isinstance(given, int | str):
            return pa.repeat(pa.scalar(given).cast(field.type), count)
        return pc.cast(given, field.type, safe=False)

    return pa.table([column(field) for field in schema], schema=schema)


def _wanted(keys: Array, titles: pa.Array) -> pa.Table:
    order = np.argsort(keys)
    order = order[~lists.to_numpy(pc.match_substring_regex(titles, WORDS["disambiguation_title"]))[order]]
    firsts, counts = runs(keys[order])
    return table_of(TITLES, key=keys[order[firsts]], title=titles.take(order[firsts]), number=counts)


def _are_entries(prose: pa.Array, links: pa.Table, on_disambiguation: Array) -> Array:
    """An entry is the first link in a line of a list; the others only describe it."""
    block, starts = Block.of(prose), lists.to_numpy(links["start"])
    rows = np.flatnonzero(on_disambiguation & (starts >= 0))
    line_starts = np.append(0, block.where(b"\n") + 1)
    positions = block.bounds[lists.to_numpy(links["page"])[rows]] + starts[rows]
    lines = line_starts[line_starts.searchsorted(positions, "right") - 1]
    firsts = runs(lines)[0]
    found = np.zeros(len(links), bool)
    found[rows[firsts]] = np.isin(block.data[lines[firsts]], list(b"*#"))
    return found
