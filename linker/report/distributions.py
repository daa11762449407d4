"""How each feature is distributed among right, wrong and unlinked pairs, and where unlinked items differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.classifiers.encoding import CATEGORICAL
from linker.features.compare import FEATURES
from linker.learning.examples import Examples
from records import lists
from records.lists import Array
from records.scripts import scripts_of

BINS = 10

_TRAITS = {
    "born": "a date of birth or release",
    "died": "a date of death",
    "gender": "a gender",
    "occupations": "an occupation",
    "descriptions": "a description",
    "birth_places": "a place of birth",
    "genres": "a genre",
    "urls": "a URL",
    "related": "a related record",
}
# A difference is shown if it is both large and beyond chance.
_LEAST_GAP, _STANDARD_ERRORS = 0.1, 3
_SHIFTED = 0.2  # the share of the pairs that would have to change bins


@dataclass(frozen=True)
class Strip:
    shares: list[float]  # of the pairs, in each bin
    missing: float
    mean: float | None


@dataclass(frozen=True)
class Distribution:
    name: str
    meaning: str
    edges: list[float]
    strips: list[Strip]  # right, wrong, unlinked
    shifted: bool  # the unlinked pairs are unlike the training ones


@dataclass(frozen=True)
class Difference:
    trait: str
    linked: float
    unlinked: float


def distributions(examples: Examples, unlinked: pd.DataFrame) -> list[Distribution]:
    """Of the features that vary. Training pairs are weighted as in evaluation."""
    weight, found = examples.weight[examples.pairs.candidates.item], []
    for name, meaning in FEATURES.items():
        ours, theirs = examples.pairs.features[name].to_numpy(), unlinked[name].to_numpy()
        if pd.Series(both := np.append(ours, theirs)).nunique(dropna=False) < 2:
            continue
        if name in CATEGORICAL:
            both = np.where(np.isnan(both), np.nan, _ranks_by_frequency(both))
            ours, theirs, meaning = both[: len(ours)], both[len(ours) :], f"{meaning}, from the commonest down"
        edges = _edges(both[~np.isnan(both)])
        right, wrong, trained = (_strip(ours, weight * mask, edges) for mask in (examples.label, ~examples.label, True))
        new = _strip(theirs, np.ones(len(theirs)), edges)
        distance = np.abs(np.subtract([*trained.shares, trained.missing], [*new.shares, new.missing])).sum() / 2
        shifted = bool(len(theirs) and distance > _SHIFTED + _STANDARD_ERRORS / np.sqrt(len(theirs)))
        found.append(Distribution(name, meaning, edges.tolist(), [right, wrong, new], shifted))
    return found


def differences(linked: pa.Table, unlinked: pa.Table) -> list[Difference]:
    """What the two sets of items have to a different extent, the largest gap first."""
    if not len(unlinked):
        return []
    found = []
    for (trait, ours), theirs in zip(_traits(linked).items(), _traits(unlinked).values(), strict=True):
        error = np.append(ours, theirs).std() * np.sqrt(1 / len(ours) + 1 / len(theirs))
        if abs(ours.mean() - theirs.mean()) > max(_LEAST_GAP, _STANDARD_ERRORS * error):
            found.append(Difference(trait, float(ours.mean()), float(theirs.mean())))
    return sorted(found, key=lambda each: -abs(each.linked - each.unlinked))


def _traits(items: pa.Table) -> dict[str, Array]:
    def has(column: pa.ChunkedArray) -> Array:
        return lists.lengths(column) > 0 if pa.types.is_list(column.type) else lists.to_numpy(column.is_valid())

    names, owners = lists.flatten(items["names"])
    return {trait: has(items[field]) for field, trait in _TRAITS.items()} | {
        "more than one name": lists.lengths(items["names"]) > 1,
        "a name in the Latin script": np.bincount(owners[scripts_of(names) == 0], minlength=len(items)) > 0,
    }


def _ranks_by_frequency(codes: Array) -> Array:
    _, position, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return (-counts).argsort().argsort()[position] + 1


def _edges(values: Array) -> Array:
    """The outer bins also take the one value in a hundred that lies beyond them."""
    low, high = np.percentile(values, [1, 99], method="nearest")
    if low == high or 0 <= values.min() <= values.max() <= 1:
        low, high = min(values.min(), 0), max(values.max(), 1)
    return np.linspace(low, high, BINS + 1, dtype=float)


def _strip(values: Array, weight: Array, edges: Array) -> Strip:
    known, total = ~np.isnan(values), weight.sum() or 1
    counts = np.bincount(edges[1:-1].searchsorted(values[known], "right"), weight[known], BINS)
    mean = float(np.average(values[known], weights=weight[known])) if counts.any() else None
    return Strip((counts / total).tolist(), float(weight[~known].sum() / total), mean)
