"""Identifiers in the operator's files. A table's have no set form, so only the table can tell a slip."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from records.catalogs import Collection
from records.identifiers import respelled
from runtime.errors import CatalinkError
from store.collections import open_collection
from store.database import Store
from store.parts import records_of


def refuse_retyped(store: Store, collection: Collection, tids: Iterable[str], path: Path) -> None:
    """A spreadsheet saves 007 as 7. Such a link would be wrong, and such a verdict would hold nothing back."""
    if not collection.is_own or not store.current(records_of(collection)):
        return
    known = open_collection(store, collection).read()["id"]
    for tid, meant in respelled(pa.array(tids, pa.string()), known).items():
        raise CatalinkError(
            f"{path} has the identifier {tid!r}, which {collection.catalog} writes as {meant!r}; "
            "in a spreadsheet, open that column as text"
        )
