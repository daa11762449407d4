"""Queries too large for the time limit, run in slices that are split until they fit.

A query is sliced by the QIDs in its VALUES, and then by the last digits of the QIDs that it finds.
Neither needs ORDER BY or OFFSET, and no row can fall between two slices.
"""

import hashlib
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wikidata.entity_json import is_qid
from wikidata.notebook import Notebook
from wikidata.sparql import QueryService, Row, TimedOut

_MOST_DIGITS = 3


@dataclass(frozen=True)
class Slice:
    """`pattern` binds `?item`, which is the first variable, and may use `?value`, one of `values`."""

    variables: tuple[str, ...]
    pattern: str
    values: Sequence[str] = ()
    ending: str = ""

    def __str__(self) -> str:
        values = f"VALUES ?value {{ wd:{' wd:'.join(self.values)} }}\n" if self.values else ""
        ending = f'\nFILTER(STRENDS(STR(?item), "{self.ending}"))' if self.ending else ""
        return values + self.pattern + ending

    def split(self) -> list["Slice"]:
        """Empty for a slice that can be no smaller."""
        if half := len(self.values) // 2:
            return [replace(self, values=self.values[:half]), replace(self, values=self.values[half:])]
        if len(self.ending) == _MOST_DIGITS or self.ending.startswith("Q"):
            return []
        # Of those that end in 7, Q7 itself has no further digit.
        leads = string.digits + ("Q" if self.ending else "")
        return [replace(self, ending=lead + self.ending) for lead in leads]


def answers(service: QueryService, notebook: Notebook, query: Slice) -> Iterator[list[Row]]:
    """The rows of each slice that fits. What an interrupted run has learnt is not asked again."""
    key, smaller = hashlib.sha256(f"{service.url}{query.variables}{query}".encode()).hexdigest(), query.split()
    rows = notebook.answers.get([key]).get(key)
    if rows is None and not notebook.timeouts.get([key]):
        try:
            found = service.select(query.variables, str(query), can_split=bool(smaller))
        except TimedOut:
            notebook.timeouts.put([(key, True)])
        else:
            rows = [row for row in found if is_qid(row[0])]  # not a lexeme, a property or an unknown value
            notebook.answers.put([(key, rows)])
    if rows is not None:
        yield rows
        return
    for each in smaller:
        yield from answers(service, notebook, each)
