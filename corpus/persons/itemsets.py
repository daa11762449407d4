"""Context: the few words that together tell documents apart best, a maximally informative k-itemset."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import entr
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from corpus.persons.language import among
from corpus.persons.mentions import Corpus
from corpus.persons.pairs import counted
from records import lists
from records.lists import Array

LEAST_USES = 5


@dataclass(frozen=True)
class Itemset:
    words: list[str]
    present: Array  # documents by words


def joint_entropy(items: Array) -> float:
    """In bits, of the columns of a table of zeros and ones."""
    counts = np.unique(items, axis=0, return_counts=True)[1]
    return float(entr(counts / len(items)).sum() / np.log(2))


def forward_selection(items: sparse.csr_array, size: int) -> list[int]:
    """Add, `size` times, the column that raises the joint entropy most. The first of equals wins."""
    rows, columns = items.shape
    chosen: list[int] = []
    cells = np.zeros(rows, np.int64)  # rows that agree on the chosen columns share a cell
    for _ in range(min(size, columns)):
        # A column adds entropy only in the cells that it splits.
        split = (counted(cells, np.arange(rows), cells.max() + 1) @ items).tocoo()
        whole, part = np.bincount(cells)[split.row] / rows, split.data / rows
        gains = np.bincount(split.col, entr(part) + entr(whole - part) - entr(whole), columns).round(12)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        cells = pd.factorize(2 * cells + (items[:, [chosen[-1]]].toarray().ravel() > 0))[0]
    return chosen


def choose_itemset(corpus: Corpus, mentions: pd.DataFrame, size: int) -> Itemset:
    """Rare words, stop words and the words of any mention are left out."""
    words = corpus.words
    lowered = pc.dictionary_encode(pc.utf8_lower(words.vocabulary))
    terms, codes = lowered.dictionary, lists.to_numpy(lowered.indices)[words.codes]
    usable = np.bincount(codes) >= LEAST_USES
    usable &= lists.to_numpy(pc.match_substring_regex(terms, r"^\p{L}{2,}$"))
    usable &= ~among(terms, pa.array([*ENGLISH_STOP_WORDS, *corpus.language.words_of("COMMON")]))
    first, last = corpus.word_ranges(mentions)
    usable[codes[lists.ranges(first, last - first)]] = False
    if not usable.any():
        return Itemset([], np.zeros((len(corpus.documents), 0), bool))
    columns = np.where(usable, np.cumsum(usable) - 1, -1)
    items = counted(words.documents, columns[codes], len(corpus.documents)).sign()
    chosen = forward_selection(items, size)
    return Itemset(terms.filter(usable).take(chosen).to_pylist(), items[:, chosen].toarray() > 0)
