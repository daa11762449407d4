"""The strong measures of TAC's entity discovery and linking, as its scorer neleval defines them.

A measure takes some fields of each mention, and compares the set that gold gives with the set that the system gives.
So a span must be exact, a repeated mention counts once, and every mention weighs the same in whatever document.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from corpus.text.mentions import Mention


class Annotation(NamedTuple):
    """`end` is exclusive. `entity` is None for NIL: no measure here tells one NIL cluster from another."""

    document: str
    start: int
    end: int
    type: str | None = None
    entity: str | None = None


@dataclass(frozen=True)
class Counts:
    right: int = 0
    spurious: int = 0
    missed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.spurious + other.spurious, self.missed + other.missed)

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.spurious, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.right + self.missed, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.spurious + self.missed, 1)


@dataclass(frozen=True)
class Measure:
    name: str
    fields: tuple[str, ...]  # compared beside the span
    ignores_nil: bool = False

    def count(self, gold: Iterable[Annotation], system: Iterable[Annotation]) -> Counts:
        key = attrgetter("document", "start", "end", *self.fields)
        wanted, found = ({key(each) for each in side if each.entity or not self.ignores_nil} for side in (gold, system))
        return Counts(len(wanted & found), len(found - wanted), len(wanted - found))


MEASURES = (
    Measure("strong_typed_mention_match", ("type",)),
    Measure("strong_typed_all_match", ("type", "entity")),
    Measure("strong_mention_match", ()),
    Measure("strong_all_match", ("entity",)),
    Measure("strong_link_match", ("entity",), ignores_nil=True),
)


def score(
    gold: Collection[Annotation], system: Collection[Annotation], fields: Collection[str] = ("type", "entity")
) -> dict[str, Counts]:
    """The counts of each measure that needs no more than `fields`."""
    return {each.name: each.count(gold, system) for each in MEASURES if set(each.fields) <= set(fields)}


def overall(scores: Collection[dict[str, Counts]]) -> dict[str, Counts]:
    """The micro-average of the measures that all the scores have."""
    shared = [each.name for each in MEASURES if all(each.name in one for one in scores)]
    return {name: sum((one[name] for one in scores), Counts()) for name in shared}


def annotations_of(document: str, mentions: Iterable[Mention]) -> list[Annotation]:
    return [Annotation(document, each.start, each.end, each.type, entity_of(each)) for each in mentions]


def entity_of(mention: Mention) -> str | None:
    """A page whose item is unknown is still in the knowledge base, so it is no NIL."""
    return mention.qid or (f"wikipedia:{mention.title.replace(' ', '_')}" if mention.title else None)
