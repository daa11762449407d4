"""Spotting and linking in one language."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from corpus.text.linking.counts import Counts
from corpus.text.linking.spotting import spot
from corpus.text.mentions import Mention
from records.sorted_keys import find, pick
from records.text_keys import name_keys, tokens_of
from records.wiki_titles import tidy_titles, title_keys
from runtime.errors import CatalinkError
from store.anchors import TYPES, Dictionary, imported_languages
from store.database import Store

__all__ = ["METHODS", "EntityLinker", "imported_languages", "open_linker"]

METHODS = ("ranker", "frequent")


class EntityLinker:
    """Threads may share one."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.language, self._dictionary, self._counts = dictionary.language, dictionary, Counts(dictionary)
        self.method = "frequent"

    def is_current(self) -> bool:
        """False once an import has replaced the dictionary. It costs one `stat`."""
        return self._dictionary.is_current()

    def spot(self, text: str) -> list[Mention]:
        """The names in the text, in order and not yet linked. `score` is the link probability."""
        return [
            Mention(start, end, text[start:end], score=probability)
            for start, end, _, probability in spot(text, tokens_of(text), self._counts)
        ]

    def link(self, text: str, mentions: Sequence[Mention]) -> list[Mention]:
        """The same mentions in the same order, with `title`, `qid`, `score`, and `type` where it was None."""
        written = pa.array([each.text.encode(errors="replace") for each in mentions], pa.string())
        names = find(self._dictionary["names"], name_keys(written)[0])
        loose = find(self._dictionary["loose_names"], name_keys(written, loose=True)[0])
        names = np.where(names >= 0, names, pick(self._dictionary["loose_rows"], loose, -1))
        best = self._counts.candidates(names[names >= 0], most=1)
        pages, scores = np.full(len(names), -1), np.ones(len(names))
        pages[names >= 0] = best.firsts(best.pages, -1)
        scores[names >= 0] = (best.firsts(best.links, 0) + 1) / (self._counts.links(names[names >= 0]) + 2)
        return list(map(self._linked, mentions, pages.tolist(), scores.tolist()))

    def summary(self, title: str) -> str | None:
        """The page's short description, or else its first sentence."""
        titles = tidy_titles(pa.array([" ".join(title.split()).encode(errors="replace")], pa.string()))
        (page,) = find(self._dictionary["title_keys"], title_keys(titles, self.language))
        return (self._dictionary.text("summaries", page) or None) if page >= 0 else None

    def _linked(self, mention: Mention, page: int, score: float) -> Mention:
        if page < 0:
            return replace(mention, title=None, qid=None, score=score)
        number, title = self._dictionary["qids"][page], self._dictionary.text("titles", page)
        kind = mention.type or TYPES[self._dictionary["types"][page]]
        return replace(mention, type=kind, title=title, qid=f"Q{number}" if number else None, score=score)


def open_linker(store: Store, language: str, method: str = "ranker") -> EntityLinker:
    if method not in METHODS:
        raise CatalinkError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    return EntityLinker(Dictionary(store, language))
