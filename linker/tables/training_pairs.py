"""More training pairs from the labelled ones, in the three ways of the paper on matching places."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from linker.blocking.candidates import Candidates
from linker.tables.blocking import Sides, are_among, union
from linker.tables.labels import Labels
from records import lists
from records.lists import Array
from runtime.errors import CatalinkError

RANDOM, BALANCED, HARD = WAYS = ("random", "balanced", "hard")

_LARGEST_GROUP = 100  # rows, of which every pair is formed
_BLANKED_SHARE = 0.25


def more_pairs(labels: Labels, ways: Sequence[str], sides: Sides, alike: Candidates, doubted: Array) -> Labels:
    """The labels, and for each way about as many again at most.

    `alike` are the candidates, and `doubted` marks those that the weights take for no match. A row's labelled
    matches may not be all that it has, so only a doubted candidate is made a non-match.
    """
    if unknown := set(ways) - set(WAYS):
        raise CatalinkError(f"{unknown.pop()!r} is no way to make pairs; choose from {', '.join(WAYS)}")
    random, groups, count = np.random.default_rng(0), labels.groups(sides.rows), len(labels.values)

    def new(pairs: Candidates, most: int, order: Array | None = None) -> Candidates:
        order = random.permutation(len(pairs.item)) if order is None else order
        chosen = order[np.isnan(labels.of(pairs))[order]][: max(most, 0)]
        return Candidates(pairs.item[chosen], pairs.row[chosen])

    implied, sizes = _within_groups(groups, sides), np.bincount(groups)
    drawn = sides.random_pairs(2 * count, random)
    drawn = drawn.where((groups[drawn.item] != groups[drawn.row]) & ~are_among(drawn, alike))
    has_match = sizes[groups] > 1
    rivals = alike.where(
        doubted & (groups[alike.item] != groups[alike.row]) & (has_match[alike.item] | has_match[alike.row])
    )
    made = [labels.pairs]
    if RANDOM in ways:
        made.append(new(drawn, count))
    if HARD in ways:
        made += [new(rivals, count), new(implied, count, np.argsort(-sizes[groups[implied.item]], kind="stable"))]
    labels = _labelled(union(*made), labels, groups)
    if BALANCED in ways:
        surplus = int(2 * labels.values.sum() - len(labels.values))
        added = new(union(rivals, drawn), surplus) if surplus > 0 else new(implied, -surplus)
        labels = _labelled(union(labels.pairs, added), labels, groups)
    return labels


def with_missing_values(features: pd.DataFrame, pairs: Array, field_count: int) -> tuple[pd.DataFrame, Array]:
    """Hard cases too: the features and their pairs, followed by copies of some that each lack one field."""
    random = np.random.default_rng(0)
    rows = np.flatnonzero(random.random(len(features)) < _BLANKED_SHARE)
    lost = random.integers(field_count, size=len(rows)).astype(str)
    of_field = np.array([name.partition("_")[0] for name in features.columns])
    return pd.concat([features, features.iloc[rows].mask(lost[:, None] == of_field)]), np.append(pairs, pairs[rows])


def _labelled(pairs: Candidates, labels: Labels, groups: Array) -> Labels:
    known = labels.of(pairs)
    return Labels(pairs, np.where(np.isnan(known), groups[pairs.item] == groups[pairs.row], known))


def _within_groups(groups: Array, sides: Sides) -> Candidates:
    rows = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)
    rows, sizes = rows[lists.ranks_of(sizes) < _LARGEST_GROUP], sizes.clip(max=_LARGEST_GROUP)
    first, second, _ = lists.cross(sizes, sizes)
    return sides.pairs(rows[first], rows[second])
