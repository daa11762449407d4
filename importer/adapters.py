"""What an adapter is. The one for catalog NAME is the module `importer.NAME.adapter`."""

import importlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol, cast

import httpx
import pyarrow as pa

from importer.offers import Offer
from records.catalogs import Catalog
from store.parts import Part


@dataclass(frozen=True)
class Supply:
    """The rows that a dump has for one part."""

    part: Part
    batches: Iterable[pa.Table]
    skipped: Counter[str] = field(default_factory=Counter)  # by reason; complete after the last batch
    date: datetime | None = None  # where the dump's name or content gives one
    # Bad rows of joined tables, which cost a record one of its values and not the record itself.
    skipped_details: Counter[str] = field(default_factory=Counter)
    # A sound dump can have no redirects or credits, but never no records.
    may_be_empty: bool = False


class Adapter(Protocol):
    def newest(self, client: httpx.Client) -> list[Offer]:
        """The newest complete dumps that the catalog publishes."""

    def identify(self, path: Path) -> str:
        """Which of the catalog's dumps this is, by its first bytes. Raises `CatalinkError` for any other."""

    def read(self, path: Path, scratch: Path) -> Iterator[Supply]:
        """Each supply is read to its end before the next is asked for. `scratch` is a folder to work in."""


def adapter_for(catalog: Catalog) -> Adapter:
    return cast(Adapter, importlib.import_module(f"importer.{catalog.name}.adapter"))
