"""How well a page fits a text: by the text's words, and by the other entities in it."""

import numpy as np

from corpus.text.linking.counts import Counts
from corpus.text.linking.matches import matches_in
from records import lists
from records.lists import Array
from records.sorted_keys import counted, find, pick
from records.text_keys import Tokens, tokens_of, tokens_of_column, words_of

_MOST_READ_SOURCES = 12
_LEAST_ENTITY_WEIGHT = 0.02
# A shorter text is weighed as if it had this many rare words, or one word in common would outweigh any prior.
_FEWEST_WORDS = 36
_FAR = 10_000  # tokens


class Context:
    def __init__(self, text: str, counts: Counts) -> None:
        self.counts, self._dictionary = counts, counts.dictionary
        self.tokens: Tokens = tokens_of(text)
        self._words, repeats = counted(words_of(self.tokens.keys))
        spread = pick(self._dictionary["vocabulary_pages"], find(self._dictionary["vocabulary"], self._words))
        is_sampled = int(counts.own_page >= 0)
        rarities = np.log(
            (len(self._dictionary["sample_pages"]) + 2) / (np.maximum(spread, is_sampled) + 1.0 - is_sampled)
        )
        weights = (1 + np.log(repeats)) * rarities * (self._words > 0)
        least = _FEWEST_WORDS**0.5 * np.log(len(self._dictionary["sample_pages"]) + 2)
        self._word_weights = weights / max(float(np.linalg.norm(weights)), least)

        loose = words_of(tokens_of(text, loose=True).keys).astype(np.uint64)
        self._places = np.sort(loose << np.uint64(32) | np.arange(len(loose), dtype=np.uint64))

        found = matches_in(self.tokens, counts)
        _, firsts = np.unique(found.names, return_index=True)
        strengths = found.link_probabilities[firsts] * found.priors[firsts]
        firsts, strengths = firsts[strengths >= _LEAST_ENTITY_WEIGHT], strengths[strengths >= _LEAST_ENTITY_WEIGHT]
        self._names, self._name_pages, self._name_weights = found.names[firsts], found.pages[firsts], strengths
        self._entities, self._entity_weights = _summed(self._name_pages, strengths)

    def of_pages(self, pages: Array) -> dict[str, Array]:
        """What depends on the page alone. The pages are distinct."""
        sources, owners = self._sources(pages)
        sizes = np.bincount(owners, minlength=len(pages))
        is_read = lists.ranks_of(sizes) < _MOST_READ_SOURCES
        distinct, places = np.unique(sources[is_read], return_inverse=True)
        alike, read = self._likeness(distinct)[places], np.minimum(sizes, _MOST_READ_SOURCES)

        # A page that links to many of the text's entities vouches for the others that it links to.
        citers, cited = self._sources(self._entities)
        shares = self._entity_weights / np.maximum(np.bincount(cited, minlength=len(self._entities)), 1)
        citers, citations = _summed(citers, shares[cited])
        vouched = pick(citations, find(citers, sources)) - pick(shares, find(self._entities, pages))[owners]
        vouched = vouched / np.maximum(self._dictionary["word_counts"][sources], 1) ** 0.5
        scale = max(self._entity_weights.sum(), 1) ** 0.5
        return {
            "own_words": self._likeness(pages),
            "best_source_words": lists.reduce_rows(np.maximum, alike, read, 0),
            "mean_source_words": lists.reduce_rows(np.add, alike, read, 0) / np.maximum(read, 1),
            "best_cocitation": lists.reduce_rows(np.maximum, vouched, sizes, 0) / scale,
            "mean_cocitation": lists.reduce_rows(np.add, vouched, sizes, 0) / np.maximum(sizes, 1) / scale,
            "linked_by_entities": np.bincount(
                owners, pick(self._entity_weights, find(self._entities, sources)), len(pages)
            ),
            "links_to_entities": pick(citations, find(citers, pages)) / scale,
        }

    def named_otherwise(self, pages: Array, names: Array) -> Array:
        """How surely the text's other names stand for each page."""
        places = find(self._names, names)
        own = pick(self._name_weights, places) * (pick(self._name_pages, places, -1) == pages)
        return pick(self._entity_weights, find(self._entities, pages)) - own

    def of_titles(self, pages: Array, firsts: Array, lasts: Array) -> dict[str, Array]:
        """How often and how near the text has the words that a title adds to the mention, like "Texas" to "Paris"."""
        distinct, page_of = np.unique(pages, return_inverse=True)
        titles = self._dictionary.texts("titles", distinct)
        tokens, sizes = tokens_of_column(titles, loose=True)
        words = words_of(tokens)[lists.ranges(lists.offsets_of(sizes)[page_of], sizes[page_of])].astype(np.uint64)
        owners, words = lists.owners_of(sizes[page_of])[words > 0], words[words > 0] << np.uint64(32)

        starts, ends = self._places.searchsorted(words), self._places.searchsorted(words | np.uint64(0xFFFFFFFF))
        before = self._places.searchsorted(words | firsts[owners].astype(np.uint64))
        after = self._places.searchsorted(words | (lasts[owners] + 1).astype(np.uint64))
        positions = np.append((self._places & np.uint64(0xFFFFFFFF)).astype(np.int64), 0)
        distances = np.minimum(
            np.where(before > starts, firsts[owners] - positions[before - 1], _FAR),
            np.where(after < ends, positions[after] - lasts[owners], _FAR),
        )
        is_added = before == after
        added = np.bincount(owners[is_added], minlength=len(pages))
        density = (ends - starts)[is_added] / max(len(self._places), 1)
        return {
            "shared_title_words": np.bincount(owners[~is_added], minlength=len(pages))
            / np.maximum(lasts - firsts + 1, 1),
            "added_title_words": added,
            "rarest_added_word": lists.reduce_rows(np.minimum, density, added, np.nan),
            "farthest_added_word": lists.reduce_rows(np.maximum, distances[is_added].astype(float), added, np.nan),
        }

    def _sources(self, pages: Array) -> tuple[Array, Array]:
        places, sizes = self._dictionary.spans("sources", pages)
        sources = self._dictionary["sources"][places]
        return sources[sources != self.counts.own_page], lists.owners_of(sizes)[sources != self.counts.own_page]

    def _likeness(self, pages: Array) -> Array:
        sizes = self._dictionary["word_counts"][pages].astype(np.int64)
        words = self._dictionary["words"][lists.ranges(self._dictionary["word_starts"][pages], sizes)]
        # A look at the low bits rules out most words for less than a search costs.
        likely = np.flatnonzero(np.isin(words.astype(np.uint16), self._words.astype(np.uint16), kind="table"))
        weights = np.zeros(len(words))
        weights[likely] = pick(self._word_weights, find(self._words, words[likely]))
        return lists.reduce_rows(np.add, weights, sizes, 0) / np.maximum(sizes, 1) ** 0.5


def _summed(keys: Array, weights: Array) -> tuple[Array, Array]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, weights, len(distinct)).astype(float)
