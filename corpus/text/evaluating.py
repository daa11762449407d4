"""Scoring the tagger, the whole annotator or another system's file against gold files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from corpus.text import elevant
from corpus.text.documents import by_id, document_id, read_text
from corpus.text.measures import Annotation, Counts, annotations_of, overall, score
from corpus.text.mentions import Mention
from corpus.text.neleval import LARGEST_GOLD, comparable_type, holds_annotations, read_annotations
from runtime.errors import CatalinkError
from runtime.progress import note, tracked
from runtime.settings import workspace
from wikidata.entity_json import is_qid

if TYPE_CHECKING:
    from corpus.text.annotating import Annotator

UNKNOWN = "unknown"

_JSON, _HEAD = re.compile(r'^[\s\ufeff\[]*\{\s*"\w+"\s*:', re.MULTILINE), 1000
_TAC_LANGUAGES = {"eng": "en", "spa": "es", "cmn": "zh"}


class Evaluation:
    """`add` each gold file, then ask for `scores`. A measure is left out where one side has nothing for it.

    neleval and TAC gold is compared with the files `systems`, or else with what we find in the folder `documents`.
    """

    def __init__(
        self,
        systems: Sequence[Path] = (),
        documents: Path | None = None,
        method: str = "ranker",
        tag_column: int | None = None,
    ) -> None:
        self._systems, self._documents, self._method, self._tag_column = systems, documents, method, tag_column
        self._annotators: dict[str, Annotator] = {}
        self._scores: dict[str, list[dict[str, Counts]]] = defaultdict(list)
        self._standoff: dict[str, list[Annotation]] = defaultdict(list)  # gold that lies apart from its texts

    def add(self, path: Path, language: str | None = None) -> None:
        text, language = read_text(path, LARGEST_GOLD), language and language.strip().lower()
        is_json = _JSON.search(text, endpos=_HEAD) is not None
        if self._systems or self._documents or (not is_json and holds_annotations(path, text)):
            self._add_standoff(path, text, language)
        elif not language:
            raise CatalinkError(f"say with --language which language {path} is in")
        elif is_json:
            self._scores[language].append(self._of_articles(elevant.read_articles(path, text), language))
        else:
            self._scores[language].append(self._of_sentences(path, language))

    def scores(self) -> dict[str, dict[str, Counts]]:
        """Each language's counts, by measure."""
        scores = {language: list(each) for language, each in self._scores.items()}
        system = self._system_files() if self._systems else self._annotated_documents()
        gold = [each for annotations in self._standoff.values() for each in annotations]
        fields = self._comparable(gold, [each for annotations in system.values() for each in annotations])
        for language in self._standoff | system:
            scores.setdefault(language, []).append(score(self._standoff.get(language, []), system[language], fields))
        return {language: overall(each) for language, each in scores.items()}

    def _add_standoff(self, path: Path, text: str, language: str | None) -> None:
        if not self._systems and not self._documents:
            raise CatalinkError(f"{path} holds no text: give its texts with --documents, or answers with --system")
        if not (annotations := read_annotations(path, text)):
            raise CatalinkError(f"{path} holds no annotations")
        for each in annotations:
            self._standoff[language or _language_of(each.document)].append(each)

    def _of_sentences(self, path: Path, language: str) -> dict[str, Counts]:
        from corpus.text.tagging.conll import Columns, read_conll
        from corpus.text.tagging.tagger import load_tagger

        sentences = read_conll(path, Columns(tag=self._tag_column))
        if not (tagger := load_tagger(workspace(), language)):
            raise CatalinkError(f"no tagger is trained for {language}; run `catalink text train --language {language}`")
        gold, system = (
            [each for number, mentions in enumerate(side) for each in _annotations(str(number), mentions)]
            for side in ([sentence.mentions for sentence in sentences], tagger.tag(sentences))
        )
        _note_other_types(gold, system)
        return score(gold, system, ["type"])

    def _of_articles(self, articles: list[elevant.Article], language: str) -> dict[str, Counts]:
        """ELEVANT's types are Wikidata's classes, so they are not compared."""
        annotator, gold, system = self._annotator(language), [], []
        for number, article in enumerate(tracked("Annotating", articles, len(articles))):
            found = _annotations(str(number), annotator.annotate(article.text))
            wanted, found = elevant.aligned(str(number), article, found)
            gold += wanted
            system += found
        _note_missing_items(system)
        return score(gold, system, ["entity"])

    def _system_files(self) -> dict[str, list[Annotation]]:
        languages = {each.document: language for language, gold in self._standoff.items() for each in gold}
        found = [each for path in self._systems for each in read_annotations(path, read_text(path, LARGEST_GOLD))]
        if found and not any(each.document in languages for each in found):
            raise CatalinkError(
                f"the system and the gold share no document: one has {found[0].document}, "
                f"the other {next(iter(languages))}"
            )
        system = defaultdict(list)
        only_one = next(iter(self._standoff)) if len(self._standoff) == 1 else UNKNOWN
        for each in found:
            system[languages.get(each.document) or _language_of(each.document, only_one)].append(each)
        return system

    def _annotated_documents(self) -> dict[str, list[Annotation]]:
        system: dict[str, list[Annotation]] = defaultdict(list)
        if not self._documents:
            return system
        if unnamed := self._standoff.get(UNKNOWN):
            raise CatalinkError(f"say with --language which language the document {unnamed[0].document} is in")
        languages = {each.document: language for language, gold in self._standoff.items() for each in gold}
        files = [each for each in sorted(self._documents.rglob("*")) if each.is_file()]
        paths = by_id([each for each in files if document_id(each) in languages]) | {each.name: each for each in files}
        if missing := [name for name in languages if name not in paths]:
            raise CatalinkError(f"{self._documents} lacks {len(missing):,} of the gold's texts, such as {missing[0]}")
        for name, language in tracked("Annotating", languages.items(), len(languages)):
            system[language] += _annotations(name, self._annotator(language).annotate(read_text(paths[name])))
        _note_missing_items(each for annotations in system.values() for each in annotations)
        return system

    def _comparable(self, gold: list[Annotation], system: list[Annotation]) -> list[str]:
        fields = ["type", "entity"]
        if gold and not (any(each.type for each in gold) and (any(each.type for each in system) or not system)):
            note("The gold or the system has no types, so the typed measures are left out.")
            fields.remove("type")
        else:
            _note_other_types(gold, system)
        linked = [each.entity for each in gold if each.entity]
        if self._documents and linked and not any(map(is_qid, linked)):
            note(f"The gold links to {linked[0]} and the like, not to QIDs, so the measures of links are left out.")
            fields.remove("entity")
        return fields

    def _annotator(self, language: str) -> "Annotator":
        from corpus.text.annotating import Annotator
        from store.database import open_store

        if language not in self._annotators:
            self._annotators[language] = Annotator(open_store(), language, self._method)
        return self._annotators[language]


def _annotations(document: str, mentions: Iterable[Mention]) -> list[Annotation]:
    return [each._replace(type=comparable_type(each.type)) for each in annotations_of(document, mentions)]


def _language_of(document: str, default: str = UNKNOWN) -> str:
    words = re.findall("[a-z]+", document.lower())
    return next((_TAC_LANGUAGES[word] for word in words if word in _TAC_LANGUAGES), default)


def _note_other_types(gold: list[Annotation], system: list[Annotation]) -> None:
    if others := {each.type or "" for each in system} - {each.type for each in gold} - {""}:
        note(f"The gold has no mention of the type {', '.join(sorted(others))}, so all such mentions count as wrong.")


def _note_missing_items(system: Iterable[Annotation]) -> None:
    linked = [each.entity for each in system if each.entity]
    if without := sum(not is_qid(each) for each in linked):
        note(f"{without:,} of {len(linked):,} links count as wrong because the dictionary has no QID for their page.")
