"""What the index says of a topic or of authors, as plain data."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from corpus.experts.index import Array, Index
from corpus.experts.ranking import DEFAULT_RANKING, RANKINGS, read_topic
from runtime.errors import CatalinkError

_RELATED_TERMS = _TOPICS = 10
_PHRASE_BONUS = 1.5

Answer = dict[str, Any]


def experts_on(index: Index, text: str, ranking: str | None = None, limit: int | None = 10) -> Answer:
    topic = read_topic(index, text)
    ranking = ranking or DEFAULT_RANKING
    earned = RANKINGS[ranking](index, topic)
    scores = earned.sum(axis=1)
    experts = []
    for author in _best(scores)[:limit]:
        own = slice(*earned.indptr[author : author + 2])
        papers, shares = earned.indices[own], earned.data[own]
        evidence = [_paper(index, papers[at]) | {"score": _rounded(shares[at])} for at in _best(shares)]
        experts.append(_author(index, author) | {"score": _rounded(scores[author]), "papers": evidence})
    answer = {"topic": text, "ranking": ranking, "unknown_words": topic.unknown}
    return answer | _related(index, topic.term) | {"experts": experts}


def _related(index: Index, term: int | None) -> Answer:
    if term is None:
        return {"term": None, "broader": [], "narrower": []}
    narrow, broad = index.broader.nonzero()
    found = {"broader": broad[narrow == term], "narrower": narrow[broad == term]}
    commonest = {side: sorted(terms, key=index.rarity.__getitem__)[:_RELATED_TERMS] for side, terms in found.items()}
    return {"term": index.labels[term]} | {
        side: [index.labels[at] for at in terms] for side, terms in commonest.items()
    }


def by_output(index: Index) -> Array:
    """All authors, those with the most papers first."""
    return _best(np.diff(index.written.indptr))


def find_authors(index: Index, name: str) -> list[int]:
    """Those with this spelling, in any case and with or without accents, or else those whose name has its words."""
    from corpus.experts.name_forms import forms_of

    spellings = [(author, spelling) for author in by_output(index).tolist() for spelling in index.names[author]]
    wanted, *forms = forms_of([name.encode(errors="replace").decode(), *(spelling for _, spelling in spellings)])
    for fits in (wanted.__eq__, lambda form: set(wanted.words) <= set(form.words)):
        if found := [author for (author, _), form in zip(spellings, forms, strict=True) if fits(form)]:
            return list(dict.fromkeys(found))
    raise CatalinkError(f"unknown author: no paper is by {name!r}")


def profiles(index: Index, authors: Sequence[int]) -> list[Answer]:
    """Each author's papers and topics. A topic ranks by how many of their papers have it, and by how rare it is."""
    credit = index.credit.minimum(1)
    by_author = index.written[authors] @ credit
    weights = index.is_topic * index.rarity * np.where([" " in key for key in index.keys], _PHRASE_BONUS, 1)
    # A phrase that only one paper has is seldom a field of study.
    weights /= np.where(np.bincount(credit.indices, minlength=len(weights)) > 2, 1, 3)
    found = []
    for row, author in enumerate(authors):
        own = slice(*by_author.indptr[row : row + 2])
        terms, scores = by_author.indices[own], by_author.data[own] * weights[by_author.indices[own]]
        order = _best(scores)
        shown = order[_unrepeated(index.keys[term] for term in terms[order])]
        topics = [{"term": index.labels[terms[at]], "score": _rounded(scores[at])} for at in shown]
        papers = [_paper(index, paper) for paper in index.papers_of(author)]
        found.append(_author(index, author) | {"topics": topics, "papers": papers})
    return found


def _unrepeated(keys: Iterable[str]) -> list[int]:
    """The positions of the first terms that bring a new word: after "machine translation", "translation" does not."""
    seen: set[str] = set()
    found = []
    for at, key in enumerate(keys):
        if not seen.issuperset(words := key.split()):
            seen.update(words)
            found.append(at)
            if len(found) == _TOPICS:
                break
    return found


def _best(scores: Array) -> Array:
    """The positions of the positive scores, the highest first."""
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]


def _author(index: Index, author: int) -> Answer:
    return {"name": index.names[author][0], "variants": index.names[author]}


def _paper(index: Index, paper: int) -> Answer:
    return {"id": index.ids[paper], "title": index.titles[paper]}


def _rounded(score: float) -> float:
    return float(f"{score:.4g}")
