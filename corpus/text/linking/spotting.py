"""Finding the dictionary's names in a text, and choosing those that are likely to be people, bodies or places."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from corpus.text.linking.counts import Counts
from corpus.text.linking.short_forms import sure_short_forms
from corpus.text.mentions import Mention
from records.lists import Array
from records.sorted_keys import find
from records.text_keys import LONGEST_NAME, Tokens, extended, name_keys, tokens_of, words_of
from store.anchors import OTHER_TYPE, TYPES, Naming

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
    firsts, lasts, rows = _runs_among(tokens, counts.dictionary["names"])
    names, name_of = np.unique(rows, return_inverse=True)
    best = counts.candidates(names, most=1)
    is_title = best.firsts(best.namings, 0) & (Naming.TITLE | Naming.SHORT_TITLE | Naming.REDIRECT) > 0
    priors = (best.firsts(best.links, 0) + 1) / (counts.links(names) + 1)
    of_names = names, best.firsts(best.pages, -1), priors, counts.link_probability(names, is_title)
    kept = best.sizes[name_of] > 0
    return Matches(firsts[kept], lasts[kept], *(values[name_of[kept]] for values in of_names))


def spot(text: str, counts: Counts) -> list[Mention]:
    """Of two names that overlap the longer wins. `score` is the link probability."""
    tokens = tokens_of(text)
    found = matches_in(tokens, counts)
    types = counts.dictionary["types"][found.pages]
    is_common = (types == 0) & (counts.lower_case_share(found.pages) > _MOST_LOWER_CASE)
    likely = np.flatnonzero((found.link_probabilities >= LEAST_LINK_PROBABILITY) & ~is_common)
    likely = likely[np.lexsort((-found.link_probabilities[likely], (found.firsts - found.lasts)[likely]))]
    is_taken, spotted = bytearray(len(tokens.keys)), []
    forms: dict[str, float] = {}

    def take(first: int, last: int, is_typed: bool, score: float) -> Mention | None:
        start, end = int(tokens.starts[first]), int(tokens.ends[last])
        if any(is_taken[first : last + 1]) or not _may_be_name(text[start:end], is_typed):
            return None
        is_taken[first : last + 1] = b"\1" * (last + 1 - first)
        return Mention(start, end, text[start:end], score=score)

    columns = found.firsts, found.lasts, types, found.link_probabilities
    for first, last, kind, score in zip(*(column[likely].tolist() for column in columns), strict=True):
        # A film's title is no mention, and neither is a name within it.
        if (mention := take(first, last, kind > 0, score)) and kind != OTHER_TYPE:
            spotted.append(mention)
            forms |= dict.fromkeys(sure_short_forms(mention.text, TYPES[kind]), score)

    keys = name_keys(pa.array(list(forms), pa.string()))[0]
    scores = np.array(list(forms.values()))[np.argsort(keys)]
    for first, last, row in _runs_among(tokens, np.sort(keys)).T.tolist():
        if _stands_alone(text, tokens, first, last, counts) and (
            mention := take(first, last, True, float(scores[row]))
        ):
            spotted.append(mention)
    return sorted(spotted, key=lambda mention: mention.start)


def _runs_among(tokens: Tokens, names: Array) -> Array:
    """Three rows: the first and last token of each run that is among the sorted names, and its place there."""
    keys, found = np.zeros(len(tokens.keys) + 1, np.uint64), [np.zeros((3, 0), np.int64)]
    for extra in range(min(LONGEST_NAME, len(tokens.keys))):
        keys = extended(keys[:-1], tokens.keys[extra:])
        rows = find(names, keys)
        places = np.flatnonzero(rows >= 0)
        found.append(np.array([places, places + extra, rows[places]]))
    return np.concatenate(found, axis=1)


def _stands_alone(text: str, tokens: Tokens, first: int, last: int, counts: Counts) -> bool:
    """Neither "Mary Lincoln" nor "Lincoln Memorial" is Abraham. "President", also known in lower case, does no harm."""
    end = tokens.ends[last]
    if text[end : end + 1] == " " and text[end + 1 : end + 2].isupper():
        return False
    before = text[tokens.starts[first - 1] : tokens.starts[first]] if first else ""
    if not (before[:1].isupper() and before.endswith(" ")):
        return True
    return bool(find(counts.dictionary["vocabulary"], words_of(tokens_of(before.lower()).keys))[0] >= 0)


def _may_be_name(written: str, is_typed: bool) -> bool:
    letters = [character for character in written if character.isalpha()]
    if len(letters) < 2 - is_typed or written.islower() or _PARAGRAPH_BREAK.search(written):
        return False
    # "Political philosophy" is how a common noun begins a sentence.
    return is_typed or not written.split()[-1].islower()
