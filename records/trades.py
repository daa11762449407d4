"""Trades, as one bit each, from occupations and from descriptions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.declared import declared
from records.lists import Array


def stated_trades(occupations: pa.Array) -> Array:
    """For each row of a list column of QIDs."""
    encoded = pc.dictionary_encode(lists.whole(occupations).flatten())
    found = [pc.is_in(encoded.dictionary, pa.array(each["occupations"])) for each in declared("trades").values()]
    return _bits(found, encoded, lists.lengths(occupations))


def described_trades(descriptions: pa.Array) -> Array:
    """For each row of a list column of descriptions."""
    encoded = pc.dictionary_encode(lists.whole(descriptions).flatten())
    texts = pc.utf8_lower(encoded.dictionary)
    patterns = ["|".join(each["words"].split()) for each in declared("trades").values()]
    return _bits([pc.match_substring_regex(texts, each) for each in patterns], encoded, lists.lengths(descriptions))


def _bits(found: list[pa.Array], encoded: pa.DictionaryArray, sizes: Array) -> Array:
    bits = np.sum([lists.to_numpy(mask).astype(np.int32) << bit for bit, mask in enumerate(found)], axis=0)
    return lists.reduce_rows(np.bitwise_or, bits[lists.to_numpy(encoded.indices)], sizes, 0)
