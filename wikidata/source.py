"""What the live services and the dump both provide. Records are made from this alone, so they agree."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Protocol, TypeAlias

import pyarrow as pa

from wikidata.notebook import Notebook

# Classes, by the property that an item must name one of them in.
Selectors: TypeAlias = Mapping[str, set[str]]

HOLDINGS = pa.schema([("qid", pa.string()), ("tid", pa.string()), ("rank", pa.string())])
TIES = pa.schema([("other", pa.string()), ("qid", pa.string())])


class Source(Protocol):
    name: str
    date: datetime
    is_live: bool
    notebook: Notebook
    redirects: dict[str, str]
    skipped: Counter[str]

    def children(self, classes: Sequence[str]) -> Mapping[str, list[str]]:
        """The direct subclasses of each."""

    def parents(self, classes: Sequence[str]) -> Mapping[str, list[str]]:
        """The direct superclasses of each."""

    def candidates(self, selectors: Selectors, earlier: Sequence[str]) -> Iterable[str]:
        """All selected items and perhaps others, with their digests now in the notebook.

        `earlier` are the items of the last fetch.
        """

    def note_labels(self, qids: Sequence[str]) -> None:
        """Have these items' labels in the notebook."""

    def holdings(self, pid: str) -> pa.Table:
        """Every statement of an identifier property, as `HOLDINGS`."""

    def ties(self, pids: Sequence[str], qids: Sequence[str]) -> pa.Table:
        """The other items that name these in a best statement of one of the properties, as `TIES`."""
