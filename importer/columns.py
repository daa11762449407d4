"""Building a record's fields from a source's columns."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.schema import PLACEHOLDER


def translated(keys: pa.Array, texts: Mapping[Any, str]) -> pa.Array:
    """Each key's text, or null."""
    positions = pc.index_in(lists.whole(keys), pa.array(list(texts), keys.type))
    return pa.array(list(texts.values()), pa.string()).take(positions)


def listed_values(*columns: pa.Array) -> pa.Array:
    """Row by row, a list of the columns' values that are not null."""
    return lists.concatenate(*map(lists.singletons, columns))


def tag(name: str, texts: pa.Array) -> pa.Array:
    """Each text as "name:text". A null stays null."""
    return pc.binary_join_element_wise(name, texts, ":")


def placeholder_tags(are_placeholders: pa.Array) -> pa.Array:
    return pc.if_else(are_placeholders, f"{PLACEHOLDER}:true", None)
