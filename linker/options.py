"""What the user can choose about decisions. Cheap to import."""

from dataclasses import dataclass

from runtime.errors import CatalinkError

CANDIDATES = 10  # records compared with each item, besides its namesakes


class TooFewLinks(CatalinkError):
    """Only the classifier that needs no labels can be trained."""


@dataclass(frozen=True)
class Options:
    precision: float = 0.99  # that confident links are to have
    threshold: float | None = None  # a fixed score for confident links, in place of `precision`
    floor: float = 0.4  # under this score, an item has no match
    name_rule: bool = False  # a record that shares no whole name with the item scores 0

    def __post_init__(self) -> None:
        if not 0 < self.precision < 1:
            raise CatalinkError(f"the precision must lie between 0 and 1, not {self.precision}")
        for name, score in (("threshold", self.threshold), ("floor", self.floor)):
            if score is not None and not 0 <= score <= 1:
                raise CatalinkError(f"the {name} must be a score from 0 to 1, not {score}")
