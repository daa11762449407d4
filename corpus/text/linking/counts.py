"""The dictionary's counts, as they are or as they would be without one page of the sample.

The ranker learns from pages that were counted. Were their own links left in, the right answer would always be among
the candidates, and have a link more than it has for a new text.
"""

from dataclasses import dataclass

import numpy as np

from records import lists
from records.lists import Array
from records.sorted_keys import counted, find, pick
from store.anchors import Dictionary, Naming, Trait

MOST_CANDIDATES = 20


@dataclass(frozen=True)
class Candidates:
    """Of several names in a row, the most linked first. `sizes` says how many each name has."""

    sizes: Array
    pages: Array
    links: Array
    namings: Array

    @property
    def owners(self) -> Array:
        return lists.owners_of(self.sizes)

    def of(self, wanted: Array) -> "Candidates":
        """Of the names that the mask picks."""
        rows = np.repeat(wanted, self.sizes)
        return Candidates(self.sizes[wanted], self.pages[rows], self.links[rows], self.namings[rows])

    def only(self, wanted: Array) -> "Candidates":
        """The candidates that the mask picks."""
        sizes = np.bincount(self.owners[wanted], minlength=len(self.sizes))
        return Candidates(sizes, self.pages[wanted], self.links[wanted], self.namings[wanted])

    def firsts(self, values: Array, missing: float) -> Array:
        return pick(values, np.where(self.sizes > 0, lists.offsets_of(self.sizes)[:-1], -1), missing)


class Counts:
    """Names are rows of the dictionary, or -1 where `candidates` takes them. `without` is a row of its sample."""

    def __init__(self, dictionary: Dictionary, without: int | None = None) -> None:
        self.dictionary = dictionary
        self.own_page = -1 if without is None else int(dictionary["sample_pages"][without])
        own = slice(0) if without is None else dictionary.span("sample_names", without)
        names, targets = find(dictionary["names"], dictionary["sample_names"][own]), dictionary["sample_targets"][own]
        self._names, self._pairs = counted(names), counted(names << 32 | targets.astype(np.uint32))
        self._targets, self._lower = counted(targets), counted(targets[dictionary["sample_lower"][own] > 0])

    def links(self, names: Array) -> Array:
        return self.dictionary["links"][names] - _own(self._names, names)

    def link_probability(self, names: Array, is_title: Array) -> Array:
        """A title counts as one more page that links, so that a name has a chance in a dump of a few pages."""
        linking = self.dictionary["linking_pages"][names] - (_own(self._names, names) > 0)
        holding = np.maximum(self.dictionary["holding_pages"][names].astype(np.int64) - (self.own_page >= 0), linking)
        return (linking + is_title) / (holding + 1)

    def incoming(self, pages: Array) -> Array:
        return self.dictionary["incoming"][pages] - _own(self._targets, pages)

    def lower_case_share(self, pages: Array) -> Array:
        """Of the links to each page, with the page's own way of writing its title as one of them."""
        is_common = (self.dictionary["traits"][pages] & Trait.COMMON_NOUN) > 0
        lower = self.dictionary["incoming_lower"][pages] - _own(self._lower, pages)
        return (lower + is_common) / (self.incoming(pages) + 1)

    def priors(self, names: Array, candidates: Candidates) -> Array:
        """Each candidate's share of the name's links, with some left for a page that no link has shown yet."""
        weights = np.where(candidates.namings & (Naming.TITLE | Naming.REDIRECT), 1, 0.5)
        totals = self.links(names) + np.bincount(candidates.owners, weights, len(names)) + 0.25
        return (candidates.links + weights) / totals[candidates.owners]

    def are_known(self, pages: Array) -> Array:
        return (self.incoming(pages) > 0) | (self.dictionary["traits"][pages] & Trait.IN_DUMP > 0)

    def candidates(self, names: Array, most: int = MOST_CANDIDATES) -> Candidates:
        places, sizes = self.dictionary.spans("candidates", names[names >= 0])
        owners, pages = np.repeat(np.flatnonzero(names >= 0), sizes), self.dictionary["candidates"][places]
        links = self.dictionary["candidate_links"][places] - _own(self._pairs, names[owners] << 32 | pages)
        namings, incoming = self.dictionary["candidate_namings"][places], self.incoming(pages)
        is_known = self.are_known(pages) | (namings & (Naming.REDIRECT | Naming.LISTED) > 0)
        kept = np.flatnonzero(is_known & ((links > 0) | (namings > 0)) & (pages != self.own_page))
        is_title = namings & (Naming.TITLE | Naming.REDIRECT) > 0
        # The stored order must not break ties, for it tells of the links that are left out.
        kept = kept[np.lexsort([each[kept] for each in (pages, -incoming, ~is_title, -links, owners)])]
        sizes = np.bincount(owners[kept], minlength=len(names))
        kept = kept[lists.ranks_of(sizes) < most]
        return Candidates(np.minimum(sizes, most), pages[kept], links[kept], namings[kept])


def _own(counts: tuple[Array, Array], keys: Array) -> Array:
    return pick(counts[1], find(counts[0], keys))
