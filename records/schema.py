"""The one record schema, for every source. A list is empty when nothing is known, never null."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from records import lists

TEXTS = pa.list_(pa.string())

RECORD = pa.schema(
    [
        ("id", pa.string()),
        ("kind", pa.string()),  # person, band, work, place or other; null where the source does not say
        ("names", TEXTS),  # as the source spells them, the main one first
        ("born", TEXTS),  # see records.dates; also a band's founding and a work's release
        ("died", TEXTS),
        ("gender", pa.string()),  # female, male or other
        ("birth_places", TEXTS),  # names of places
        ("death_places", TEXTS),
        ("places", TEXTS),
        ("urls", TEXTS),
        ("identifiers", TEXTS),  # tagged with their Wikidata property: "P213:0000000121707484"
        ("occupations", TEXTS),  # QIDs, the main one first
        ("genres", TEXTS),
        ("descriptions", TEXTS),
        ("related", TEXTS),  # the catalog's identifiers of works, credited people, bands and members
        ("latitude", pa.float64()),
        ("longitude", pa.float64()),
        ("extras", TEXTS),  # free fields, tagged with their name: "type:tvEpisode"
    ]
)

# Tags in `extras` that the linker reads.
NAMESAKE = "namesake"  # the catalog says that another record has this name
PLACEHOLDER = "placeholder"  # stands for nobody, like "Various Artists", and is never linked
TYPE = "type"  # the catalog's own word for what the record is
UNLINKED_RELATED = "unlinked_related"  # the QID of a work, band or member that has no identifier yet
GIVEN_NAME = "given_name"
FAMILY_NAME = "family_name"


def fields(*names: str) -> pa.Schema:
    """The part of the schema that a source fills. Leaving the rest out makes its import faster."""
    return pa.schema([RECORD.field(name) for name in names])


def from_rows(rows: Iterable[Mapping[str, Any]], schema: pa.Schema = RECORD) -> pa.Table:
    """A table from dictionaries, which may leave keys out."""
    return complete(pa.Table.from_pylist(list(rows), schema), schema)


def complete(table: pa.Table, schema: pa.Schema = RECORD) -> pa.Table:
    """The table with exactly the schema's columns, the absent ones empty."""
    return pa.table([_column(table, field) for field in schema], schema=schema)


def _column(table: pa.Table, field: pa.Field) -> pa.Array:
    present = field.name in table.column_names
    column = table[field.name] if present else pa.nulls(len(table), field.type)
    return lists.without_nulls(column) if field.type == TEXTS else column
