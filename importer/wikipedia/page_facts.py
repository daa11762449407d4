"""What a page's own templates, categories and first lines say about it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia.site import WORDS, Target
from importer.wikipedia.wikitext import Wikitext
from records import lists
from records.lists import Array
from store.anchors import OTHER_TYPE, TYPES

_LEAD, _LONGEST_SUMMARY = 3000, 240
# A line of prose, up to a full stop that follows no initial or short abbreviation.
_SENTENCE = re.compile(r"^ *([^\s*#:;|!_].{8,}?(?:(?<=[^\sA-Z.]{3})\.(?= |$)|。|$))", re.MULTILINE)
# What pronunciations and dates leave behind when their templates go.
_LEFTOVERS = re.compile(r" ?[(（][ ,;，；]*[)）]|(?<=[(（])[ ,;，；]+| +(?=,)")


def facts_of(titles: pa.Array, parsed: Wikitext) -> dict[str, pa.Array | Array]:
    count, templates = len(titles), parsed.templates
    names = pc.dictionary_encode(lists.whole(templates["name"]))
    tidy = pc.utf8_trim_whitespace(pc.replace_substring(pc.utf8_lower(names.dictionary), "_", " "))
    codes, pages = lists.to_numpy(names.indices), lists.to_numpy(templates["page"])
    link_pages, kinds = lists.to_numpy(parsed.links["page"]), lists.to_numpy(parsed.links["kind"])

    disambiguates = (_fit(tidy, WORDS["disambiguation"]) & ~_fit(tidy, WORDS["not_disambiguation"]))[codes]
    is_box = _fit(tidy, WORDS["infobox"])
    box_types = _types(tidy, WORDS["infoboxes"]) * ~_fit(tidy, WORDS["undecided_infobox"])
    types = _firsts(box_types[codes][is_box[codes]], pages[is_box[codes]], count)
    types = np.where(types > 0, types, _category_types(parsed.links.filter(kinds == Target.CATEGORY), count))

    describes = np.flatnonzero(_fit(tidy, WORDS["description"])[codes])
    descriptions = dict(zip(pages[describes].tolist(), templates["argument"].take(describes).to_pylist(), strict=True))
    leads = pc.utf8_slice_codeunits(parsed.prose, 0, _LEAD).to_pylist()
    summaries = pa.array([_summary(descriptions.get(row, ""), lead) for row, lead in enumerate(leads)], pa.string())
    is_common = np.array(list(map(_is_common_noun, titles.to_pylist(), leads)), bool)
    return {
        "disambiguates": (np.bincount(pages[disambiguates], minlength=count) > 0)
        | _fit(pc.utf8_lower(titles), WORDS["disambiguation_title"]),
        "type": np.where((types > 0) | is_common, types, _summary_types(summaries)),
        "languages": np.bincount(link_pages[kinds == Target.LANGUAGE], minlength=count),
        "summary": summaries,
        "is_common": is_common,
    }


def _fit(texts: pa.Array, pattern: str) -> Array:
    return lists.to_numpy(pc.match_substring_regex(texts, pattern))


def _types(texts: pa.Array, patterns: dict[str, str]) -> Array:
    codes = [TYPES.index(name) if name in TYPES else OTHER_TYPE for name in patterns]
    return np.select([_fit(texts, pattern) for pattern in patterns.values()], codes, 0)


def _firsts(values: Array, pages: Array, count: int) -> Array:
    found, (rows, firsts) = np.zeros(count, np.uint8), np.unique(pages, return_index=True)
    found[rows] = values[firsts]
    return found


def _category_types(categories: pa.Table, count: int) -> Array:
    """The type that most of a page's categories show."""
    names = pc.replace_substring_regex(lists.whole(categories["title"]), "^[^:]*:", "")
    votes = np.zeros((count, len(TYPES)), np.int32)
    types = _types(pc.utf8_trim_whitespace(pc.utf8_lower(names)), WORDS["categories_of"])
    np.add.at(votes, (lists.to_numpy(categories["page"]), types), types > 0)
    return votes.argmax(axis=1)


def _summary_types(summaries: pa.Array) -> Array:
    summaries = pc.utf8_lower(summaries)
    phrases = pc.replace_substring_regex(summaries, WORDS["before_noun"], "", max_replacements=1)
    phrases = pc.replace_substring_regex(phrases, WORDS["after_noun"], "", max_replacements=1)
    return _types(phrases, WORDS["nouns"]) * (
        _fit(summaries, WORDS["before_noun"]) & ~_fit(summaries, WORDS["indefinite"])
    )


def _summary(description: str, lead: str) -> str:
    if description.strip().lower() in ("", "none"):
        found = _SENTENCE.search(lead) if lead else None
        description = _LEFTOVERS.sub("", found[1][: 2 * _LONGEST_SUMMARY]) if found else ""
    summary = " ".join(description.split())
    return summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[: _LONGEST_SUMMARY - 1]}…"


def _is_common_noun(title: str, lead: str) -> bool:
    name = title.partition(" (")[0]
    return lead.count(f" {name.lower()}") > lead.count(f" {name}")
