"""Consolidating authors: which names on which papers are one person's."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from corpus.experts.known_names import KnownNames
from corpus.experts.name_changes import MOST_EVIDENCE, NameChanges
from corpus.experts.name_forms import Form, forms_of
from corpus.experts.name_pairs import Pair, candidate_pairs
from linker.blocking.candidates import Candidates
from linker.tables.clusters import cluster
from records.lists import Array

_LIKELY, _CLEAR = 0.6, 0.85
# Log-odds.
_FIRST_CO_AUTHOR, _MORE_CO_AUTHORS, _NO_CO_AUTHOR, _MOST_FOR_STRANGERS = 3.0, 1.0, -0.6, 4.0
_PER_COSINE, _USUAL_COSINE, _MOST_FOR_TOPICS = 15.0, 0.06, 1.5
_VETO = -1e9
_PAIRS_AT_ONCE = 5000
_MOST_CO_AUTHORS = 100  # of one paper; physicists sign by the thousand

Papers = frozenset[int]


@dataclass(frozen=True)
class Mentions:
    """Every name on every paper."""

    spellings: list[str]
    papers: Array
    people: Array  # numbered from 0


class _Context:
    """What papers say of their authors, given a paper and a numbered name for each mention."""

    def __init__(self, papers: Array, names: Array, vectors: sparse.csr_array) -> None:
        self._vectors = vectors
        self.papers = {name: frozenset(papers[at].tolist()) for name, at in _members(names).items()}
        bylines = {paper: names[at[:_MOST_CO_AUTHORS]].tolist() for paper, at in _members(papers).items()}
        self._signers = cache(lambda group: set().union(*(bylines[paper] for paper in group)))

    def odds(self, groups: Sequence[tuple[Papers, Papers, set[int]]]) -> Array:
        """That two sets of papers have an author in common. The third set holds the names that are in question."""
        batches = (groups[start : start + _PAIRS_AT_ONCE] for start in range(0, len(groups), _PAIRS_AT_ONCE))
        return np.concatenate([[], *map(self._odds, batches)])

    def _odds(self, groups: Sequence[tuple[Papers, Papers, set[int]]]) -> Array:
        # A prolific author stands in many pairs: their papers are summed once, and the smaller side is looked up.
        numbers: dict[Papers, int] = {}
        sides = [[numbers.setdefault(side, len(numbers)) for side in sorted(group[:2], key=len)] for group in groups]
        (smaller, larger), sums = np.array(sides).T, self._topics(list(numbers))
        squares, terms = sums.power(2).sum(axis=1), sums[smaller].tocoo()
        shared = terms.data * sums[larger[terms.row], terms.col] if terms.nnz else terms.data
        lengths = np.sqrt(squares[smaller] * squares[larger])
        cosines = np.bincount(terms.row, shared, len(groups)) / lengths.clip(1e-9)
        topics = (_PER_COSINE * (cosines - _USUAL_COSINE)).clip(max=_MOST_FOR_TOPICS) * (lengths > 0)
        return topics + [self._by_co_authors(*group) for group in groups]

    def _topics(self, groups: Sequence[Papers]) -> sparse.csr_array:
        rows, papers = np.array([(row, paper) for row, group in enumerate(groups) for paper in group]).T
        shape = len(groups), self._vectors.shape[0]
        sums = sparse.csr_array((np.ones(len(rows), np.float32), (rows, papers)), shape) @ self._vectors
        sums.sum_duplicates()  # Sorts each row, so that a look-up is a binary search.
        return sums

    def _by_co_authors(self, ours: Papers, theirs: Papers, names: set[int]) -> float:
        if not ours.isdisjoint(theirs):  # Nobody signs a paper twice.
            return -math.inf
        left, right = self._signers(ours), self._signers(theirs)
        if shared := len((left & right) - names):
            return _FIRST_CO_AUTHOR + _MORE_CO_AUTHORS * math.log2(shared)
        # The more people both have written with, the odder it is that none is the same.
        fewer = min(len(side) - len(side & names) for side in (left, right))
        return max(_NO_CO_AUTHOR * math.sqrt(fewer), -_MOST_FOR_STRANGERS)


def consolidate(bylines: Sequence[Sequence[str]], vectors: sparse.csr_array, known: KnownNames) -> Mentions:
    """`vectors` has a row of word weights for each paper."""
    spellings = [name for byline in bylines for name in byline]
    papers = np.repeat(np.arange(len(bylines)), list(map(len, bylines)))
    distinct = sorted(set(spellings))
    numbers: dict[Form, int] = {}
    form_of = {
        spelling: numbers.setdefault(form, len(numbers))
        for spelling, form in zip(distinct, forms_of(distinct), strict=True)
    }
    forms, mentioned = list(numbers), np.array([form_of[spelling] for spelling in spellings])
    evidence = _Evidence(forms, _Context(papers, mentioned, vectors), known)
    shared = evidence.shared_abbreviations()
    clusters = evidence.clusters(without=set(shared))
    people = clusters[mentioned]
    owners = evidence.owners(shared, clusters, _Context(papers, people, vectors))
    for mention in np.flatnonzero(np.isin(mentioned, list(shared))):
        people[mention] = owners.get((mentioned[mention], papers[mention]), people[mention])
    return Mentions(spellings, papers, np.unique(people, return_inverse=True)[1])


class _Evidence:
    def __init__(self, forms: list[Form], context: _Context, known: KnownNames) -> None:
        self._forms, self._context, self._changes = forms, context, NameChanges(forms, known)
        self._by_name: dict[Pair, float] = {}
        self._odds: dict[Pair, float] = {}
        self._conflicts: set[Pair] = set()
        self._weigh(candidate_pairs(forms, self._changes))
        # The names that each may be the same as.
        self._near: dict[int, list[int]] = defaultdict(list)
        for (left, right), odds in self._odds.items():
            if odds > 0:
                self._near[left].append(right)
                self._near[right].append(left)
        self._weigh([pair for near in self._near.values() for pair in combinations(sorted(near), 2)])

    def _weigh(self, pairs: list[Pair]) -> None:
        pairs = sorted(set(pairs) - self._odds.keys() - self._conflicts)
        changes = {pair: change for pair, change in zip(pairs, self._changes.between(pairs), strict=True) if change}
        self._conflicts.update(set(pairs) - changes.keys())
        papers = self._context.papers
        context = self._context.odds([(papers[left], papers[right], {left, right}) for left, right in changes])
        for (pair, change), more in zip(changes.items(), context.tolist(), strict=True):
            self._by_name[pair] = change.evidence - change.cost
            self._odds[pair] = self._by_name[pair] + more
            if more == -math.inf or (change.cost >= MOST_EVIDENCE and self._odds[pair] <= 0):
                self._conflicts.add(pair)

    def shared_abbreviations(self) -> dict[int, list[int]]:
        """Each name like "J. Smith" that fits several people, with the fuller names that it fits."""
        fitting: dict[int, list[int]] = defaultdict(list)
        for pair, odds in self._by_name.items():
            for short, full in (pair, pair[::-1]):
                if self._forms[short].is_abbreviated and not self._forms[full].is_abbreviated:
                    fitting[short] += [full] if odds > -_FIRST_CO_AUTHOR else []
        rivals = {short: list(combinations(sorted(fuller), 2)) for short, fuller in fitting.items()}
        self._weigh([pair for pairs in rivals.values() for pair in pairs])
        return {short: fitting[short] for short, pairs in rivals.items() if not self._conflicts.isdisjoint(pairs)}

    def clusters(self, without: set[int]) -> Array:
        """The linker's clustering, in which one pair of names in conflict keeps two clusters apart."""
        votes = {
            pair: self._chance(*pair) for pair, odds in self._odds.items() if odds > 0 and without.isdisjoint(pair)
        }
        ends = np.array(list(votes), int).reshape(-1, 2).T
        graph = sparse.csr_array((np.ones(len(votes)), tuple(ends)), (len(self._forms),) * 2)
        groups = _members(sparse.csgraph.connected_components(graph, directed=False)[1])
        chained = [pair for members in groups.values() for pair in combinations(members, 2)]
        self._weigh(chained)
        votes |= {pair: _VETO for pair in chained if pair in self._conflicts}
        pairs = Candidates(*np.array(list(votes), int).reshape(-1, 2).T)
        return cluster(pairs, np.array(list(votes.values())), len(self._forms), _LIKELY)

    def _chance(self, left: int, right: int) -> float:
        """Lower where either name fits someone else about as well."""
        rivals = [
            self._odds[_pair(name, rival)]
            for name, other in ((left, right), (right, left))
            for rival in self._near[name]
            if _pair(other, rival) in self._conflicts
        ]
        return float(expit(self._odds[left, right] - np.logaddexp(0, max(rivals, default=-math.inf))))

    def owners(self, shared: dict[int, list[int]], clusters: Array, context: _Context) -> dict[Pair, int]:
        """The person behind a shared abbreviation on a paper, where the paper points clearly to one."""
        papers, found = context.papers, {}
        for short, fuller in shared.items():
            by_name: dict[int, float] = defaultdict(lambda: -math.inf)
            for full in fuller:
                by_name[clusters[full]] = max(by_name[clusters[full]], self._by_name[_pair(short, full)])
            groups = [(frozenset([paper]), papers[person], {short}) for paper in papers[short] for person in by_name]
            odds = context.odds(groups).reshape(-1, len(by_name))
            # Names count up to a point: that John is rarer than Jane says nothing of "J."
            odds += np.minimum(list(by_name.values()), _FIRST_CO_AUTHOR)
            chances = softmax(np.pad(odds, ((0, 0), (0, 1))), axis=1)[:, :-1]  # The last is somebody else.
            for paper, row in zip(papers[short], chances, strict=True):
                if row.max() > _CLEAR:
                    found[short, paper] = list(by_name)[row.argmax()]
        return found


def _pair(left: int, right: int) -> Pair:
    return (left, right) if left < right else (right, left)


def _members(groups: Array) -> dict[int, list[int]]:
    members = defaultdict(list)
    for member, group in enumerate(groups.tolist()):
        members[group].append(member)
    return members
