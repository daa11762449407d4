"""Spotting and linking in one language."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from corpus.text.linking.context import Context
from corpus.text.linking.counts import Candidates, Counts
from corpus.text.linking.features import pairs_of
from corpus.text.linking.kept_ranker import ranker_for
from corpus.text.linking.ranker import judge_unfitted
from corpus.text.linking.short_forms import Answer, follow_full_names, is_one_word
from corpus.text.linking.spotting import spot
from corpus.text.mentions import Mention
from records import lists
from records.lists import Array
from records.sorted_keys import find, pick
from records.text_keys import name_keys
from records.wiki_titles import tidy_titles, title_keys
from runtime.errors import CatalinkError
from store.anchors import TYPES, Dictionary, Naming, imported_languages
from store.database import Store

__all__ = ["METHODS", "EntityLinker", "imported_languages", "open_linker"]

METHODS = ("ranker", "frequent")
# The ranker gives no link with a lower score. docs/text-linking.md shows what a higher bar costs.
MIN_SCORE = 0.2

_EVEN = 0.5  # Without a ranker, nothing tells how often a name that the dictionary lacks has a page.
# The type of page that a tagger's type rules out. Taggers often take a band for a person, so that stays possible.
_RULED_OUT = {"PER": "LOC", "ORG": "PER", "LOC": "PER", "GPE": "PER", "FAC": "PER"}


class EntityLinker:
    """Threads may share one. The first with the method `ranker` after an import fits the ranker."""

    def __init__(self, dictionary: Dictionary, method: str = "ranker", min_score: float | None = None) -> None:
        if method not in METHODS:
            raise CatalinkError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
        self.language, self._dictionary, self._counts = dictionary.language, dictionary, Counts(dictionary)
        self._is_baseline = method == "frequent"
        self._ranker = None if self._is_baseline else ranker_for(dictionary)
        self._min_score = min_score if min_score is not None else MIN_SCORE if self._ranker else 0

    def is_current(self) -> bool:
        """False once an import has replaced the dictionary. It costs one `stat`."""
        return self._dictionary.is_current()

    def spot(self, text: str) -> list[Mention]:
        """The names in the text, in order and not yet linked. `score` is the link probability."""
        return spot(text, self._counts)

    def link(self, text: str, mentions: Sequence[Mention]) -> list[Mention]:
        """The same mentions in the same order, with `title`, `qid`, `score`, and `type` where it was None."""
        names, candidates = self._look_up(mentions)
        candidates = candidates if self._is_baseline else self._of_fitting_types(mentions, candidates)
        has_candidates = candidates.sizes > 0
        pages, scores = np.full(len(names), -1), np.full(len(names), self._ranker.unknown if self._ranker else _EVEN)
        if has_candidates.any():
            spans = np.array([(each.start, each.end) for each in mentions])[has_candidates]
            chosen = self._choose(text, spans, names[has_candidates], candidates.of(has_candidates))
            pages[has_candidates], scores[has_candidates] = chosen
        types = [TYPES[kind] for kind in pick(self._dictionary["types"], pages)]
        choices = lists.from_sizes(pa.array(candidates.pages), candidates.sizes).to_pylist()
        is_title = (candidates.pages == pages[candidates.owners]) & (candidates.namings & Naming.TITLE > 0)
        titled = (np.bincount(candidates.owners[is_title], minlength=len(pages)) > 0).tolist()
        answers = list(map(Answer, mentions, pages.tolist(), scores.tolist(), types, choices, titled))
        return [self._linked(answer) for answer in follow_full_names(text, answers)]

    def candidates(self, mentions: Sequence[Mention]) -> list[list[str]]:
        """The titles that each mention may stand for, the most linked first."""
        found = self._look_up(mentions)[1]
        return lists.from_sizes(self._dictionary.texts("titles", found.pages), found.sizes).to_pylist()

    def summary(self, title: str) -> str | None:
        """The page's short description, or else its first sentence."""
        titles = tidy_titles(pa.array([" ".join(title.split()).encode(errors="replace")], pa.string()))
        (page,) = find(self._dictionary["title_keys"], title_keys(titles, self.language))
        return (self._dictionary.text("summaries", page) or None) if page >= 0 else None

    def _look_up(self, mentions: Sequence[Mention]) -> tuple[Array, Candidates]:
        written = pa.array([each.text.encode(errors="replace") for each in mentions], pa.string())
        names = find(self._dictionary["names"], name_keys(written)[0])
        loose = find(self._dictionary["loose_names"], name_keys(written, loose=True)[0])
        names = np.where(names >= 0, names, pick(self._dictionary["loose_rows"], loose, -1))
        return names, self._counts.candidates(names)

    def _of_fitting_types(self, mentions: Sequence[Mention], candidates: Candidates) -> Candidates:
        """Mr Paris is not the city. But a name of several words is surer than the tagger's type."""
        ruled_out = np.full(len(mentions), -1)
        for row, each in enumerate(mentions):
            if (kind := next((kind for kind in _RULED_OUT if kind in (each.type or "")), "")) and is_one_word(
                each.text
            ):
                ruled_out[row] = TYPES.index(_RULED_OUT[kind])
        return candidates.only(self._dictionary["types"][candidates.pages] != ruled_out[candidates.owners])

    def _choose(self, text: str, spans: Array, names: Array, candidates: Candidates) -> tuple[Array, Array]:
        if self._is_baseline:
            return candidates.firsts(candidates.pages, -1), candidates.firsts(self._counts.priors(names, candidates), 0)
        pairs = pairs_of(Context(text, self._counts), names, spans[:, 0], spans[:, 1], candidates)
        return self._ranker.judge(pairs) if self._ranker else judge_unfitted(pairs)

    def _linked(self, answer: Answer) -> Mention:
        if answer.page >= 0 and answer.score < self._min_score:
            answer = replace(answer, page=-1, score=1 - answer.score, type=None)
        mention = replace(answer.mention, type=answer.mention.type or answer.type, score=answer.score)
        if answer.page < 0:
            return replace(mention, title=None, qid=None)
        number, title = self._dictionary["qids"][answer.page], self._dictionary.text("titles", answer.page)
        return replace(mention, title=title, qid=f"Q{number}" if number else None)


def open_linker(store: Store, language: str, method: str = "ranker", min_score: float | None = None) -> EntityLinker:
    return EntityLinker(Dictionary(store, language), method, min_score)
