"""Building the index of a corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from corpus.experts.authors import Mentions, consolidate
from corpus.experts.index import Index, damped
from corpus.experts.known_names import KnownNames
from corpus.experts.papers import Paper
from corpus.experts.phrases import pieces_of
from corpus.experts.terms import Terms, extract_terms, hierarchy, with_credit
from records.lists import Array
from runtime.progress import step

_THEMES, _PAPERS_PER_THEME = 24, 20
_TITLE_FROM_TEXT = 80  # characters


def build_index(papers: Sequence[Paper], known: KnownNames, ignored: Mapping[str, int] | None = None) -> Index:
    with step("Extracting terms"):
        terms = extract_terms(papers)
        broader = hierarchy(terms)
        rarity, vectors = _weighted(terms)
        themes, strengths = _themes(vectors)
        pieces, piece_rarity, spelling = _spelling(terms, rarity)
    with step("Consolidating authors"):
        mentions = consolidate([paper.authors for paper in papers], vectors, known)
    written = sparse.csr_array((np.ones(len(mentions.papers), np.float32), (mentions.people, mentions.papers)))
    return Index(
        ids=[paper.id for paper in papers],
        titles=[paper.title or " ".join(paper.text[:_TITLE_FROM_TEXT].split()) for paper in papers],
        ignored=dict(ignored or {}),
        names=_names(mentions),
        keys=terms.keys,
        labels=terms.labels,
        is_topic=terms.is_topic,
        rarity=rarity,
        written=written.sign(),
        credit=with_credit(terms.counts, broader),
        vectors=vectors,
        broader=broader,
        pieces=pieces,
        spelling=spelling,
        piece_rarity=piece_rarity,
        spelled_lengths=sparse.linalg.norm(vectors @ spelling, axis=1),
        themes=themes,
        strengths=strengths,
    )


def _weighted(terms: Terms) -> tuple[Array, sparse.csr_array]:
    vectors, rarity = terms.counts.copy(), _rarity(terms.counts)
    vectors.data = damped(vectors.data) * rarity[vectors.indices]
    return rarity, normalize(vectors) if vectors.nnz else vectors


def _rarity(counts: sparse.csr_array) -> Array:
    """With half a paper more, so that what every paper has still counts for something."""
    papers = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.log((counts.shape[0] + 1) / (papers + 0.5)).astype(np.float32)


def _spelling(terms: Terms, rarity: Array) -> tuple[list[str], Array, sparse.csr_array]:
    """Kept by word and not by paper, which would make the index several times as large."""
    numbers: dict[str, int] = {}
    words = ((term, label) for term, label in enumerate(terms.labels) if " " not in label)
    found = [(term, numbers.setdefault(each, len(numbers))) for term, word in words for each in sorted(pieces_of(word))]
    ends = np.array(found, int).reshape(-1, 2).T
    held = sparse.csr_array((np.ones(len(found), np.float32), tuple(ends)), (len(terms.keys), len(numbers)))
    piece_rarity = _rarity(terms.counts @ held)
    return list(numbers), piece_rarity, (held * piece_rarity / rarity[:, None]).tocsr().astype(np.float32)


def _themes(vectors: sparse.csr_array) -> tuple[Array, Array]:
    """Latent semantic analysis, which relates papers that say the same in other words."""
    count = min(_THEMES, min(vectors.shape) // _PAPERS_PER_THEME)
    if count < 2:
        return np.zeros((vectors.shape[0], 0)), np.zeros(0)
    themes, strengths, _ = randomized_svd(vectors, count, random_state=0)
    return themes[:, strengths > 1e-3], strengths[strengths > 1e-3]


def _names(mentions: Mentions) -> list[list[str]]:
    """The main spelling is the commonest that is not mostly initials."""
    uses: list[Counter[str]] = [Counter() for _ in range(mentions.people.max() + 1)]
    for spelling, person in zip(mentions.spellings, mentions.people.tolist(), strict=True):
        uses[person][spelling] += 1
    return [sorted(each, key=lambda name: (_is_short(name), -each[name], -len(name), name)) for each in uses]


def _is_short(name: str) -> bool:
    return sum(len(word.strip(",")) > 1 and not word.isupper() for word in name.replace(".", " ").split()) < 2
