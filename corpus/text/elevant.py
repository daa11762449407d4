"""ELEVANT's benchmarks: JSON Lines, whose labels may be optional, or may be read as their parts instead."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from corpus.text.measures import Annotation
from runtime.errors import CatalinkError
from wikidata.entity_json import is_qid

_NO_ENTITIES = ("DATETIME", "QUANTITY")
_DEEPEST = 50


class Label(msgspec.Struct):
    id: int
    span: tuple[int, int]
    entity_id: str
    type: str | None = None
    parent: int | None = None
    optional: bool = False
    desc: bool = False  # it describes the entity, and does not name it
    coref: bool | None = False

    @property
    def entity(self) -> str | None:
        return self.entity_id if is_qid(self.entity_id) else None

    @property
    def is_optional(self) -> bool:
        return self.optional or self.desc or bool(self.coref) or self.type in _NO_ENTITIES


class Article(msgspec.Struct):
    text: str
    labels: list[Label]
    evaluation_span: tuple[int, int] | None = None


def read_articles(path: Path, text: str) -> list[Article]:
    articles = []
    for number, line in enumerate(re.split(r"\r*\n|\r", text.removeprefix("\ufeff")), 1):
        try:
            articles += [_checked(msgspec.json.decode(line, type=Article))] if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise CatalinkError(f"cannot read {path} as ELEVANT's JSON Lines, line {number}: {error}") from None
    return articles


def aligned(name: str, article: Article, system: list[Annotation]) -> tuple[list[Annotation], list[Annotation]]:
    """The gold and the system's annotations that count, given which reading of each label the system has chosen.

    An optional label is never missed and earns nothing, but a wrong answer to it still counts against the system.
    """
    first, last = article.evaluation_span or (0, len(article.text))
    inside = [each for each in system if first <= each.start and each.end <= last]
    answers = {(each.start, each.end): each.entity for each in inside}
    parts = _parts(article)

    def is_touched(label: Label) -> bool:
        return label.span in answers or any(map(is_touched, parts[label.id]))

    def chosen(label: Label) -> Iterator[Label]:
        if answers.get(label.span, "") == label.entity or not parts[label.id]:
            yield label
        elif label.is_optional or any(map(is_touched, parts[label.id])):
            yield from (each for part in parts[label.id] for each in chosen(part))
        else:
            yield label

    labels = [each for root in parts[None] if first <= root.span[0] and root.span[1] <= last for each in chosen(root)]
    excused = {(each.span, each.entity) for each in labels if each.is_optional}
    gold = [Annotation(name, *each.span, None, each.entity) for each in labels if not each.is_optional]
    return gold, [each for each in inside if ((each.start, each.end), each.entity) not in excused]


def _parts(article: Article) -> defaultdict[int | None, list[Label]]:
    parts = defaultdict(list)
    for label in article.labels:
        parts[label.parent].append(label)
    return parts


def _checked(article: Article) -> Article:
    if any(not 0 <= each.span[0] <= each.span[1] <= len(article.text) for each in article.labels):
        raise ValueError("a label's span lies outside the text")
    if len({each.id for each in article.labels}) < len(article.labels):
        raise ValueError("two labels have the same id")
    parts = _parts(article)
    level, reached = parts[None], 0
    for _ in range(_DEEPEST):
        level, reached = [part for label in level for part in parts[label.id]], reached + len(level)
    if reached < len(article.labels):
        raise ValueError(f"a label's parent is missing, or labels are nested more than {_DEEPEST} deep")
    return article
