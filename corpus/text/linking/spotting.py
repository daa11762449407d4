"""Finding the dictionary's names in a text, and choosing those that are likely to be people, bodies or places."""

import re
from dataclasses import dataclass

import numpy as np

from corpus.text.linking.counts import Counts
from records.lists import Array
from records.sorted_keys import find
from records.text_keys import LONGEST_NAME, Tokens, extended
from store.anchors import OTHER_TYPE, Naming

LEAST_LINK_PROBABILITY = 0.05

_MOST_LOWER_CASE = 0.3
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|[\f\u2029]")


@dataclass(frozen=True)
class Matches:
    """Every place where a name stands, overlapping or not, with the name's most linked page."""

    firsts: Array  # tokens
    lasts: Array
    names: Array
    pages: Array
    priors: Array
    link_probabilities: Array


def matches_in(tokens: Tokens, counts: Counts) -> Matches:
    keys, found = np.zeros(len(tokens.keys) + 1, np.uint64), [np.zeros((3, 0), np.int64)]
    for extra in range(min(LONGEST_NAME, len(tokens.keys))):
        keys = extended(keys[:-1], tokens.keys[extra:])
        rows = find(counts.dictionary["names"], keys)
        places = np.flatnonzero(rows >= 0)
        found.append(np.array([places, places + extra, rows[places]]))
    firsts, lasts, rows = np.concatenate(found, axis=1)
    names, name_of = np.unique(rows, return_inverse=True)
    best = counts.candidates(names, most=1)
    is_title = best.firsts(best.namings, 0) & (Naming.TITLE | Naming.SHORT_TITLE | Naming.REDIRECT) > 0
    priors = (best.firsts(best.links, 0) + 1) / (counts.links(names) + 1)
    of_names = names, best.firsts(best.pages, -1), priors, counts.link_probability(names, is_title)
    kept = best.sizes[name_of] > 0
    return Matches(firsts[kept], lasts[kept], *(values[name_of[kept]] for values in of_names))


def spot(text: str, tokens: Tokens, counts: Counts) -> list[tuple[int, int, int, float]]:
    """The start, end, most linked page and link probability of each name. Of two that overlap the longer wins."""
    found = matches_in(tokens, counts)
    types = counts.dictionary["types"][found.pages]
    is_common = (types == 0) & (counts.lower_case_share(found.pages) > _MOST_LOWER_CASE)
    likely = np.flatnonzero((found.link_probabilities >= LEAST_LINK_PROBABILITY) & ~is_common)
    likely = likely[np.lexsort((-found.link_probabilities[likely], (found.firsts - found.lasts)[likely]))]
    is_taken, spotted = bytearray(len(tokens.keys)), []
    for row, first, last in zip(
        *(each.tolist() for each in (likely, found.firsts[likely], found.lasts[likely])), strict=True
    ):
        start, end = int(tokens.starts[first]), int(tokens.ends[last])
        if any(is_taken[first : last + 1]) or not _may_be_name(text[start:end], types[row] > 0):
            continue
        # A film's title is no mention, and neither is a name within it.
        is_taken[first : last + 1] = b"\1" * (last + 1 - first)
        if types[row] != OTHER_TYPE:
            spotted.append((start, end, int(found.pages[row]), float(found.link_probabilities[row])))
    return sorted(spotted)


def _may_be_name(written: str, is_typed: bool) -> bool:
    letters = [character for character in written if character.isalpha()]
    if len(letters) < 2 - is_typed or written.islower() or _PARAGRAPH_BREAK.search(written):
        return False
    # "Political philosophy" is how a common noun begins a sentence.
    return is_typed or not written.split()[-1].islower()
