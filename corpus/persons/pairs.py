"""Candidate pairs, and scored pairs with the clusters that they make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from linker.blocking.candidates import Candidates
from linker.tables.clusters import cluster
from records import lists
from records.lists import Array

_PAIRS_AT_ONCE = 200_000
_LEAST_WINDOW = 3


def codes_of(values: Array) -> Array:
    """Numbers in alphabetical order, and -1 for the empty text."""
    values = np.asarray(values, object)
    return pd.factorize(np.where(values == "", np.array(None), values), sort=True)[0]


def pairs_sharing(keys: Sequence[Array], order: Array, most: int) -> Candidates:
    """Pairs of rows with an equal key, other than -1.

    If a key would give over `most` pairs, each row meets only those that are nearest to it in `order`.
    """
    found = []
    for key in keys:
        rows = order[key[order] >= 0]
        rows = rows[np.argsort(key[rows], kind="stable")]
        later = key[rows].searchsorted(key[rows], "right") - np.arange(len(rows)) - 1
        totals = np.cumsum(len(rows) - np.cumsum(np.bincount(later)))
        later = later.clip(max=max(int(totals.searchsorted(most, "right")), _LEAST_WINDOW))
        ends = np.repeat(rows, later), rows[lists.ranges(np.arange(len(rows)) + 1, later)]
        found.append(Candidates(np.minimum(*ends), np.maximum(*ends)).codes())
    return Candidates.from_codes(np.sort(pd.unique(np.concatenate(found))))


def shared(ours: sparse.csr_array, theirs: sparse.csr_array, pairs: Candidates) -> Array:
    """For each pair, the dot product of its two rows."""
    batches = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(pairs.item), _PAIRS_AT_ONCE)]
    sums = [ours[pairs.item[each]].multiply(theirs[pairs.row[each]]).sum(axis=1) for each in batches]
    return np.concatenate([np.zeros(0), *sums])


def counted(rows: Array, columns: Array, row_count: int) -> sparse.csr_array:
    """How often each row has each column. A column of -1 is left out."""
    kept = columns >= 0
    shape = row_count, int(columns.max(initial=0)) + 1
    return sparse.csr_array((np.ones(kept.sum()), (rows[kept], columns[kept])), shape=shape)


@dataclass(frozen=True)
class Scored:
    """Mentions that a method cannot tell apart form a group. A higher score is surer, and -inf is a veto."""

    groups: Array  # of each mention
    own_scores: Array  # for the pairs of mentions inside each group
    pairs: Candidates  # of groups
    scores: Array

    def clusters(self, threshold: float) -> Array:
        """Each mention's person, numbered from 1. Clusters join when the pairs between them are for it on balance."""
        votes = np.tanh((self.scores - threshold) / 2)
        joined = cluster(self.pairs, votes, len(self.own_scores), 0)[self.groups]
        alone = self.own_scores[self.groups] < threshold
        return pd.factorize(np.where(alone, -1 - np.arange(len(joined)), joined))[0] + 1
