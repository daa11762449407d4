"""A mention: a stretch of a text that names something, and what it is linked to."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Mention:
    """`start` and `end` count code points in the text as it was given, and `end` is exclusive.

    `type` is a tag of the training data, such as PER or NOM-GPE, or None where nothing has typed the mention.
    `title` is the Wikipedia page, or None if the mention is not in the knowledge base.
    `score` is the probability of that answer.
    """

    start: int
    end: int
    text: str
    type: str | None = None
    title: str | None = None
    qid: str | None = None
    score: float = 0.0
    identifiers: dict[str, list[str]] = field(default_factory=dict)
