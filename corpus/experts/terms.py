"""Extracting terms from papers, and arranging them from broader to narrower."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from corpus.experts.papers import Paper
from corpus.experts.phrases import LONGEST_TERM, key_of, phrases_in, runs
from records.lists import Array

# One term is under another if this share of its papers have both, among at least so many.
_SUBSUMED, _FEWEST_PAPERS = 0.7, 4
_LEAST_SURPRISE = 20  # minus the logarithm of the chance that two unrelated terms meet so often
_BROADER_BY = 1.5
_COLUMNS_AT_ONCE = 2000
_CREDIT_PER_STEP, _MOST_STEPS = 0.5, 3


@dataclass(frozen=True)
class Terms:
    keys: list[str]  # stemmed
    labels: list[str]  # as most often written
    counts: sparse.csr_array  # papers by terms; a term inside a longer one counts too
    is_topic: Array  # stands alone often enough to be shown


def extract_terms(papers: Sequence[Paper]) -> Terms:
    """Every word, and the phrases that are in two papers or stand alone in a title."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    titles, alone_in_titles = _phrase_numbers([paper.title for paper in papers], numbers)
    texts, alone_in_texts = _phrase_numbers([paper.text for paper in papers], numbers)
    key_numbers: dict[str, int] = defaultdict(count().__next__)
    key_at = np.array([key_numbers[key_of(phrase)] for phrase in numbers], int)
    keys, written = list(key_numbers), list(numbers)
    in_titles, in_texts = (
        sparse.coo_array((np.ones(len(rows), np.float32), (rows, key_at[found])), (len(papers), len(keys))).tocsr()
        for rows, found in (titles, texts)
    )
    counts = in_titles + in_texts
    titled, alone = (np.bincount(key_at[each], minlength=len(keys)) for each in (alone_in_titles, alone_in_texts))
    is_word = np.array([" " not in key for key in keys], bool)
    kept = np.flatnonzero(is_word | (titled > 0) | (np.bincount(counts.indices, minlength=len(keys)) > 1))
    # Most single words are verbs and adjectives, unless titles have them often.
    in_title_share = in_titles.sum(axis=0) / counts.sum(axis=0).clip(1)
    is_topic = np.where(is_word, (titled > 0) & (in_title_share > 0.1), (titled > 0) | (alone > 1))
    uses = np.bincount(np.concatenate([titles[1], texts[1]]), minlength=len(written))
    by_use = np.lexsort((-uses, key_at))
    commonest = by_use[np.searchsorted(key_at[by_use], kept)]
    labels = [written[number] for number in commonest]
    return Terms([keys[number] for number in kept], labels, counts[:, kept], is_topic[kept])


def _phrase_numbers(texts: Sequence[str], numbers: dict[str, int]) -> tuple[tuple[Array, Array], Array]:
    """Each phrase with its text, and the phrases that are a whole run."""
    found: list[int] = []
    alone, ends = [], [0]
    for text in texts:
        for run in runs(text):
            found += map(numbers.__getitem__, phrases_in(run))
            if len(run) <= LONGEST_TERM:
                alone.append(found[-1])
        ends.append(len(found))
    return (np.repeat(np.arange(len(texts)), np.diff(ends)), np.array(found, int)), np.array(alone, int)


def hierarchy(terms: Terms) -> sparse.csr_array:
    """Narrower terms by broader ones. A broader term is shorter or in more papers, so there is no cycle."""
    links = sorted({*_by_head(terms), *_by_company(terms)})
    ends = np.array(links, int).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(links), np.float32), tuple(ends)), (len(terms.keys),) * 2)


def _by_head(terms: Terms) -> list[tuple[int, int]]:
    """ "neural machine translation" is under "machine translation"."""
    topics = {terms.keys[number]: number for number in np.flatnonzero(terms.is_topic).tolist()}
    links = []
    for key, number in topics.items():
        heads = (key.split(" ", dropped)[-1] for dropped in range(1, key.count(" ") + 1))
        links += [(number, topics[head]) for head in heads if head in topics][:1]
    return links


def _by_company(terms: Terms) -> list[tuple[int, int]]:
    """ "nmt" is under "machine translation", the narrowest term that most of its papers also have."""
    present = (terms.counts > 0).astype(np.float32).tocsc()
    papers = np.diff(present.indptr)
    common = np.flatnonzero(terms.is_topic & (papers >= _FEWEST_PAPERS))
    present, sizes = present[:, common], papers[common]
    links: dict[int, int] = {}
    for start in range(0, len(common), _COLUMNS_AT_ONCE):
        together = (present[:, start : start + _COLUMNS_AT_ONCE].T @ present).tocoo()
        narrow, broad = together.row + start, together.col
        share = together.data / sizes[narrow]
        holds = (share >= _SUBSUMED) & (sizes[broad] >= _BROADER_BY * sizes[narrow])
        holds &= together.data * np.log(share * present.shape[0] / sizes[broad]) >= _LEAST_SURPRISE
        found = zip(common[narrow[holds]].tolist(), common[broad[holds]].tolist(), strict=True)
        for term, broader in sorted(found, key=lambda link: (papers[link[1]], link[1])):
            if not Counter(terms.keys[broader].split()) <= Counter(terms.keys[term].split()):
                links.setdefault(term, broader)
    return list(links.items())


def with_credit(counts: sparse.csr_array, broader: sparse.csr_array) -> sparse.csr_array:
    """A paper that lacks a term gets half a mention of it for each mention of a term just under it, and so upwards."""
    flowing = counts
    for _ in range(_MOST_STEPS):
        flowing = _CREDIT_PER_STEP * (flowing @ broader)
        flowing = flowing - flowing * (counts > 0)
        counts = counts + flowing
    return counts
