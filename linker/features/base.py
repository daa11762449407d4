"""What every comparator is: a recordlinkage compare feature whose kernel works on whole columns."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
from rapidfuzz.process import cpdist
from recordlinkage.base import BaseCompareFeature

from records import lists
from records.lists import Array

Side = dict[str, pa.Array]


class Comparator(BaseCompareFeature):
    columns: ClassVar[list[str]]  # of the profiles
    features: ClassVar[dict[str, str]]  # each feature's name, and what it says in plain words

    def __init__(self) -> None:
        super().__init__(self.columns, self.columns, label=list(self.features))

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        """One value of each feature for each pair. Row n of both sides belongs to pair n."""
        raise NotImplementedError

    def _compute_vectorized(self, *series: pd.Series) -> Array:
        arrays, half = [lists.whole(pa.array(each)) for each in series], len(self.columns)
        item, record = (dict(zip(self.columns, side, strict=True)) for side in (arrays[:half], arrays[half:]))
        return self.table(item, record)

    def table(self, item: Side, record: Side) -> Array:
        found = self.measure(item, record)
        return np.array([found[name] for name in self.features], np.float32).T


def known(values: Array, mask: Array) -> Array:
    return np.where(mask, values, np.nan)


def best(values: Array, sizes: Array) -> Array:
    """Each pair's largest value; NaN for a pair that has none."""
    return lists.reduce_rows(np.fmax, values.astype(np.float32), sizes, np.nan)


def least(values: Array, sizes: Array) -> Array:
    return -best(-values.astype(np.float32), sizes)


def total(values: Array, sizes: Array) -> Array:
    return lists.reduce_rows(np.add, values.astype(np.float32), sizes, np.nan)


def similarities(measure: Any, texts: pa.Array, left: Array, right: Array) -> Array:
    """A rapidfuzz measure, from 0 to 1, of the texts at each pair of positions."""
    objects = lists.to_numpy(texts)
    return cpdist(objects[left].tolist(), objects[right].tolist(), scorer=measure.normalized_similarity).ravel()
