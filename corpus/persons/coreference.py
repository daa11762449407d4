"""Within one document, "the same Roger" is the Roger who was named last."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from records.lists import Array

_REMEMBERED = 60  # persons
_SAME_NAME = 0.75


@dataclass
class _Person:
    number: int
    forename: str
    name: str
    regnal_number: str
    role: str

    def is_meant_by(self, later: "_Person") -> bool:
        if self.forename and later.forename and self.forename != later.forename:
            return False
        if self.regnal_number and later.regnal_number and self.regnal_number != later.regnal_number:
            return False
        if self.name and later.name:
            alike = Levenshtein.normalized_similarity(self.name, later.name) >= _SAME_NAME
            # "Roger of Hyde" is not "the abbot of Hyde".
            return alike and (
                bool(self.forename) == bool(later.forename) or not (later if self.forename else self).role
            )
        # "His son Roger" is a new Roger, and so is one who comes with a surname.
        return bool(self.forename and later.forename) and not later.name and later.role in ("", self.role)


def names_of(records: pd.DataFrame) -> pd.Series:
    """The surname, or else the place that a person is called after."""
    return records["surname"].where(records["surname"] != "", records["provenance"])


def first_mentions(entries: Array, records: pd.DataFrame) -> Array:
    """Which mentions are a person's first in their document."""
    return ~pd.Series(persons_within_documents(entries, records)).duplicated().to_numpy()


def persons_within_documents(entries: Array, records: pd.DataFrame) -> Array:
    """For each mention, a number that it shares with the mentions of the same person in its document."""
    numbers, count, current = [], 0, -1
    recent: list[_Person] = []
    columns = records["forename"], names_of(records), records["regnal_number"], records["role"]
    for entry, *fields in zip(entries, *columns, strict=True):
        if entry != current:
            current, recent = entry, []
        mention = _Person(count, *fields)
        person = next((each for each in recent if each.is_meant_by(mention)), mention)
        count += person is mention
        person.forename = person.forename or mention.forename
        person.regnal_number = person.regnal_number or mention.regnal_number
        recent = [person, *(each for each in recent[:_REMEMBERED] if each is not person)]
        numbers.append(person.number)
    return np.array(numbers, np.int64)
