"""From scored pairs to clusters. Two clusters join on the evidence of all their pairs, never of the best one alone."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from linker.blocking.candidates import Candidates
from linker.tables.blocking import CANDIDATES, Sides
from records import lists
from records.hashing import mix
from records.lists import Array

_MOST_NEIGHBOURS = 25
_DOUBTED, _SURELY_NOT = -4.0, -8.0  # log-odds


def implied_pairs(likely: Candidates, sides: Sides) -> Candidates:
    """Pairs whose rows are both likely matches of a third. They can speak against a chain."""
    few = neighbours(likely, np.ones(len(likely.item), np.float32), sides.rows)
    few.data *= lists.ranks_of(np.diff(few.indptr)) < _MOST_NEIGHBOURS
    few.eliminate_zeros()
    return sides.pairs(*sparse.triu(few.T @ few, 1).coords)


def neighbours(pairs: Candidates, weights: Array, rows: int) -> sparse.csr_array:
    ends = np.append(pairs.item, pairs.row), np.append(pairs.row, pairs.item)
    return sparse.csr_array((np.tile(weights, 2), ends), shape=(rows, rows))


def votes_of(chances: Array) -> Array:
    """A pair that says little counts for nothing. One that is surely two things counts against joining."""
    return chances - (1 - (logit(chances) - _SURELY_NOT) / (_DOUBTED - _SURELY_NOT)).clip(0, 1)


def _expected(sizes: Array, other_sizes: Array) -> Array:
    """The pairs between two clusters, of which one never compared counts as 0. No row meets all of a large one."""
    return np.minimum(sizes, other_sizes) * np.maximum(sizes, other_sizes).clip(max=CANDIDATES)


def cluster_with_copies(pairs: Candidates, votes: Array, first_copies: Array, least: float) -> Array:
    """Copies of a row go where it goes, and count once."""
    ends = first_copies[pairs.item], first_copies[pairs.row]
    apart = ends[0] != ends[1]
    position, codes = pd.factorize(Candidates(np.minimum(*ends), np.maximum(*ends)).codes()[apart])
    means = np.bincount(position, votes[apart]) / np.bincount(position)
    return cluster(Candidates.from_codes(codes), means, len(first_copies), least)[first_copies]


def cluster(pairs: Candidates, votes: Array, rows: int, least: float) -> Array:
    """Each row's cluster, as its first row. Clusters join, the best first, by the mean vote of the pairs between them.

    Two rows need `least`. Large clusters need half of that, since many of their true pairs have little to compare.
    """
    parent, sizes = np.arange(rows), np.ones(rows)
    total: Array
    first, second, total = pairs.item, pairs.row, votes.astype(np.float64)
    while True:
        count = _expected(sizes[first], sizes[second])
        mean = total / count
        if not len(wanted := np.flatnonzero(mean > least * (1 + 1 / count) / 2)):
            break
        # Unequal noise in place of ties lets many pairs of a large cluster join in one round.
        wanted = wanted[np.argsort(mean[wanted] + 1e-9 * (mix(first[wanted] << 32 | second[wanted]) / 2.0**64))]
        best, places = np.full(rows, -1), np.arange(len(wanted))
        for end in (first, second):
            np.maximum.at(best, end[wanted], places)
        mutual = wanted[(best[first[wanted]] == places) & (best[second[wanted]] == places)]
        parent[second[mutual]] = first[mutual]
        sizes[first[mutual]] += sizes[second[mutual]]
        # A cluster that nothing speaks for now will never join another.
        undecided = (best[first] >= 0) & (best[second] >= 0) & (parent[first] != parent[second])
        ends = parent[first[undecided]], parent[second[undecided]]
        position, codes = pd.factorize(Candidates(np.minimum(*ends), np.maximum(*ends)).codes())
        first, second, total = codes >> 32, codes & 0xFFFFFFFF, np.bincount(position, total[undecided], len(codes))
    while (parent != parent[parent]).any():
        parent = parent[parent]
    return parent
