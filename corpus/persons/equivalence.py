"""When two values of a field count as the same: by q-grams, edit distance or Soundex."""

from collections import Counter
from dataclasses import dataclass

import jellyfish
import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist
from scipy import sparse

from corpus.persons.language import FIELDS
from corpus.persons.pairs import codes_of, counted, pairs_sharing, shared
from linker.blocking.candidates import Candidates
from records import lists
from records.lists import Array
from runtime.errors import CatalinkError

Q = 3
DISTANCES = {"exact": 0.0, "edit": 0.2, "qgram": 0.5, "soundex": 0.0}  # the largest that is equivalent, by default

_MOST_PAIRS = 1_000_000  # of values, for each of three ways to sort them


@dataclass(frozen=True)
class Equivalence:
    measure: str
    largest_distance: float = 0.0

    def matrix(self, values: Array) -> sparse.csr_array:
        """Which of these distinct values are equivalent. Past 1,400 values, each meets those that sort near it."""
        same = sparse.eye_array(len(values), format="csr")
        if self.measure == "exact" or len(values) < 2:
            return same
        sounds = codes_of(np.array([jellyfish.soundex(value) for value in values]))
        if self.measure == "soundex":
            pairs = pairs_sharing([sounds], np.argsort(values), _MOST_PAIRS)
        else:
            orders = values, np.array([value[::-1] for value in values], object), sounds
            found = [pairs_sharing([np.zeros(len(values))], np.argsort(each), _MOST_PAIRS).codes() for each in orders]
            pairs = Candidates.from_codes(np.concatenate(found))
            distances = (edit_distances if self.measure == "edit" else qgram_distances)(values, pairs)
            pairs = pairs.where(distances <= self.largest_distance + 1e-6)
        half = sparse.csr_array((np.ones(len(pairs.item)), (pairs.item, pairs.row)), shape=same.shape)
        return (same + half + half.T).sign().tocsr()


def parse_equivalence(text: str) -> tuple[str, Equivalence]:
    """Of "surname=qgram:0.4"."""
    field, _, rest = text.lower().replace(" ", "").partition("=")
    measure, _, distance = rest.partition(":")
    try:
        largest = float(distance or DISTANCES[measure])
    except (KeyError, ValueError):
        largest = -1
    if field not in FIELDS or measure not in DISTANCES or not 0 <= largest < 1:
        raise CatalinkError(
            f"cannot compare by {text!r}: write FIELD=MEASURE[:DISTANCE], with a field of {', '.join(FIELDS)}, "
            f"a measure of {', '.join(DISTANCES)} and a distance from 0 to under 1"
        )
    return field, Equivalence(measure, largest)


def edit_distances(values: Array, pairs: Candidates) -> Array:
    return cpdist(values[pairs.item], values[pairs.row], scorer=Levenshtein.normalized_distance)


def qgram_distances(values: Array, pairs: Candidates) -> Array:
    """One less the Jaccard similarity of the multisets of q-grams. A shorter value is its own q-gram."""
    grams = [Counter(value[at : at + Q] for at in range(max(len(value) - Q, 0) + 1)) for value in values]
    numbered = [f"{gram} {copy}" for each in grams for gram, copies in each.items() for copy in range(copies)]
    sizes = np.array([each.total() for each in grams])
    matrix = counted(lists.owners_of(sizes), codes_of(np.array(numbered)), len(values))
    common = shared(matrix, matrix, pairs)
    return 1 - common / (sizes[pairs.item] + sizes[pairs.row] - common)
