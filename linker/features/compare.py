"""Running the comparators on pairs of profiles."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
from recordlinkage import Compare

from linker.features.dates import Dates
from linker.features.facts import Categories, Positions, References, Texts, Trades
from linker.features.foreign import ForeignNames
from linker.features.names import Names
from linker.features.titles import Titles
from linker.foreign.sound_model import SoundModel
from records import lists
from records.lists import Array

_PLAIN_COMPARATORS = (Dates, Trades, Categories, References, Texts, Positions)

# Every feature, in the order of the columns, with what it says in plain words.
FEATURES = {
    name: text for each in (Names, ForeignNames, Titles, *_PLAIN_COMPARATORS) for name, text in each.features.items()
}

THESIS_FEATURES = [
    "name_exact",
    "url_exact",
    "url_tokens_shared",
    "born_similar",
    "died_similar",
    "name_levenshtein",
    "name_bigram_cosine",
    "name_tokens_shared",
    "description_cosine",
    "occupations_shared",
]

# Bounds the memory of one call, however many names the records have.
_NAME_PAIRS_AT_ONCE = 500_000


def make_comparer(rarity: Callable[[pa.Array], Array], sounds: SoundModel, usual_words: Array) -> Compare:
    plain = [comparator() for comparator in _PLAIN_COMPARATORS]
    return Compare([Names(rarity), ForeignNames(sounds, rarity), Titles(usual_words), *plain], n_jobs=1)


def compare(comparer: Compare, items: pa.Table, records: pa.Table, item: Array, record: Array) -> pd.DataFrame:
    """One row of features for each pair of positions in the two tables of profiles."""
    frames = [table.to_pandas(types_mapper=pd.ArrowDtype) for table in (items, records)]
    return _in_batches(
        lambda *pairs: comparer.compute(pd.MultiIndex.from_arrays(pairs), *frames).to_numpy(),
        items,
        records,
        item,
        record,
    )


def compare_few(comparer: Compare, items: pa.Table, records: pa.Table, item: Array, record: Array) -> pd.DataFrame:
    """The same, without the way through pandas, which takes longer than the comparators do for a request's pairs."""

    def measure(*pairs: Array) -> Array:
        sides = [table.take(at) for table, at in zip((items, records), pairs, strict=True)]
        ours, theirs = (dict(zip(side.column_names, map(lists.whole, side.columns), strict=True)) for side in sides)
        return np.hstack([comparator.table(ours, theirs) for comparator in comparer.features])

    return _in_batches(measure, items, records, item, record)


def _in_batches(
    measure: Callable[[Array, Array], Array], items: pa.Table, records: pa.Table, item: Array, record: Array
) -> pd.DataFrame:
    cost = np.cumsum(lists.lengths(items["names"])[item] * lists.lengths(records["names"])[record] + 1)
    cuts = [*np.flatnonzero(np.diff(cost // _NAME_PAIRS_AT_ONCE, prepend=-1)), len(item)]
    found = [measure(item[start:end], record[start:end]) for start, end in pairwise(cuts)]
    return pd.DataFrame(np.concatenate([np.zeros((0, len(FEATURES)), np.float32), *found]), columns=list(FEATURES))
