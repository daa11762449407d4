"""From a text to its mentions, each with its page, its item and its records in our catalogs.

annotator = Annotator(open_store(), "en")
annotator.annotate("Ada Lovelace was born in London.")
"""

from dataclasses import replace
from pathlib import Path

from corpus.text.linking.linker import open_linker
from corpus.text.markup import RunningText
from corpus.text.mentions import Mention
from corpus.text.neleval import comparable_type, is_nominal
from corpus.text.tagging.tagger import load_tagger, tagger_file
from store.database import Store
from store.item_links import ItemLinks, Record

_PERSON = "PER"


class Annotator:
    """Loading takes seconds with a tagger, so keep one for many texts. Threads may share it."""

    def __init__(self, store: Store, language: str, method: str = "ranker", min_score: float | None = None) -> None:
        self.linker, self.item_links = open_linker(store, language, method, min_score), ItemLinks(store)
        self.language = self.linker.language
        self._tagger_file = tagger_file(store.home, self.language)
        self._tagger_stamp = _stamp(self._tagger_file)
        self._tagger = load_tagger(store.home, self.language)
        types = self._tagger.design.types if self._tagger else []
        self._person = next((each for each in types if comparable_type(each) == _PERSON), _PERSON)

    @property
    def has_tagger(self) -> bool:
        return self._tagger is not None

    def is_current(self) -> bool:
        """False once the dictionary has been imported, or the tagger trained, again."""
        return self.linker.is_current() and _stamp(self._tagger_file) == self._tagger_stamp

    def annotate(self, document: str) -> list[Mention]:
        """The mentions in plain text, XML or HTML, in order. They do not overlap.

        Neither a post's author nor a nominal mention is linked: a user who calls herself Paris is not the city, and
        "the mayor" is a person and not the page on mayors.
        """
        running = RunningText(document)
        found = self._tagger.mentions(running.text) if self._tagger else self.linker.spot(running.text)
        named = [each for each in found if not is_nominal(each.type)]
        linked = self.linker.link(running.text, named) if named else []
        linked += (each for each in found if is_nominal(each.type))
        records = self.item_links.of(each.qid for each in linked if each.qid)
        mentions = [
            replace(placed, identifiers=_by_catalog(records.get(placed.qid or "", [])))
            for placed in map(running.in_document, linked)
            if placed
        ]
        mentions += (replace(each, type=self._person) for each in running.authors)
        return sorted(mentions, key=lambda each: each.start)


def _by_catalog(records: list[Record]) -> dict[str, list[str]]:
    identifiers: dict[str, list[str]] = {}
    for collection, tid in records:
        identifiers.setdefault(collection.catalog, []).append(tid)
    return identifiers


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        return (stat := path.stat()).st_ino, stat.st_mtime_ns
    except FileNotFoundError:
        return None
