"""Comparing works' titles: "X-Men: Dark Phoenix" is "Dark Phoenix", and "Wo ist Fred?" is "Where Is Fred?"."""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from linker.features import sets
from linker.features.base import Comparator, Side, total
from records import lists
from records.hashing import hash_texts, mix
from records.lists import Array
from records.names import Tokens, split_names


class Titles(Comparator):
    columns: ClassVar = ["titles", "title_heads", "title_tails"]
    features: ClassVar = {
        "title_is_part": "one title is what stands before or after a colon or dash in the other",
        "record_adds_subtitle": "the record's title is the item's with a subtitle",
        "same_series": "the titles are the same up to a colon or dash",
        "other_words_usual": "how usual among items the other words of the record's title are; a translation's are not",
    }

    def __init__(self, usual_words: Array) -> None:
        super().__init__()
        self._usual_words = usual_words

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        if not len(item["titles"].flatten()):
            return dict.fromkeys(self.features, np.full(len(item["titles"]), np.nan))
        ours, theirs = sets.of_texts(item["titles"]), sets.of_texts(record["titles"])
        our_parts, their_parts = ([side["title_heads"], side["title_tails"]] for side in (item, record))
        inside = [sets.shared(ours, part) > 0 for part in their_parts]
        inside += [sets.shared(theirs, part) > 0 for part in our_parts]
        return {
            "title_is_part": np.any(inside, axis=0),
            "record_adds_subtitle": inside[0],
            "same_series": sets.shared(item["title_heads"], record["title_heads"]) > 0,
            "other_words_usual": self._usualness(item["titles"], record["titles"]),
        }

    def _usualness(self, ours: pa.Array, theirs: pa.Array) -> Array:
        """The mean over the words that the item lacks, in whichever of the record's titles has the highest."""
        (_, _, our_keys), (words, hashes, keys) = _words(ours), _words(theirs)
        other = ~np.isin(keys, our_keys)
        counts = self._usual_words.searchsorted(hashes, "right") - self._usual_words.searchsorted(hashes)
        sizes = words.keep(other).sizes
        means = total(np.log2(1 + counts)[words.codes[other]], sizes) / sizes.clip(1)
        return lists.reduce_rows(np.fmax, means, lists.lengths(theirs), np.nan)


def usual_words(names: pa.Array) -> Array:
    """The sorted hashes of the words of some items' names, repeats included."""
    words = split_names(lists.whole(names).flatten())
    return np.sort(hash_texts(words.vocabulary)[words.codes])


def _words(titles: pa.Array) -> tuple[Tokens, Array, Array]:
    """The words, the hash of each distinct one, and a key for each word in each pair."""
    texts, pair = lists.flatten(titles)
    words = Tokens.of_folded(texts)
    hashes = hash_texts(words.vocabulary)
    return words, hashes, hashes[words.codes] + mix(pair[words.owners])
