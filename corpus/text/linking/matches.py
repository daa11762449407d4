"""Every run of a text's tokens that is a name in the dictionary."""

from dataclasses import dataclass

import numpy as np

from corpus.text.linking.counts import Counts
from records.lists import Array
from records.sorted_keys import find
from records.text_keys import LONGEST_NAME, Tokens, extended
from store.anchors import Naming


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
    firsts, lasts, rows = runs_among(tokens, counts.dictionary["names"])
    names, name_of = np.unique(rows, return_inverse=True)
    best = counts.candidates(names, most=1)
    is_title = best.firsts(best.namings, 0) & (Naming.TITLE | Naming.SHORT_TITLE | Naming.REDIRECT) > 0
    priors = (best.firsts(best.links, 0) + 1) / (counts.links(names) + 1)
    of_names = names, best.firsts(best.pages, -1), priors, counts.link_probability(names, is_title)
    kept = best.sizes[name_of] > 0
    return Matches(firsts[kept], lasts[kept], *(values[name_of[kept]] for values in of_names))


def runs_among(tokens: Tokens, names: Array) -> Array:
    """Three rows: the first and last token of each run that is among the sorted names, and its place there."""
    keys, found = np.zeros(len(tokens.keys) + 1, np.uint64), [np.zeros((3, 0), np.int64)]
    for extra in range(min(LONGEST_NAME, len(tokens.keys))):
        keys = extended(keys[:-1], tokens.keys[extra:])
        rows = find(names, keys)
        places = np.flatnonzero(rows >= 0)
        found.append(np.array([places, places + extra, rows[places]]))
    return np.concatenate(found, axis=1)
