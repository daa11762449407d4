"""How a batch lies in a SQL table: lists as joined text, and an empty list as NULL."""

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Column, Index, MetaData, Table

from records import lists
from records.hashing import text_bytes
from records.schema import TEXTS
from store.models import MARIADB_OPTIONS
from store.row_models import Row

SEPARATOR = "\x1f"


def table_for(model: type[Row], name: str, comment: str | None = None) -> Table:
    """The model's table under another name, without its indexes, which are built after the load."""
    columns = [Column(c.name, c.type, primary_key=c.primary_key, nullable=c.nullable) for c in model.__table__.c]
    return Table(name, MetaData(), *columns, comment=comment, **MARIADB_OPTIONS)


def indexes_for(model: type[Row], table: Table) -> list[Index]:
    return [Index(f"by_{c.name}", table.c[c.name]) for c in model.__table__.c if c.index]


def without_separators(batch: pa.Table) -> pa.Table:
    """A separator inside a value becomes a space, so that the value comes back in one piece."""
    for number, field in enumerate(batch.schema):
        if field.type == TEXTS:
            values = lists.whole(batch[number]).flatten()
            if (text_bytes(values)[0] == ord(SEPARATOR)).any():
                cleaned = lists.replace_values(batch[number], pc.replace_substring(values, SEPARATOR, " "))
                batch = batch.set_column(number, field, cleaned)
    return batch


def to_sql(batch: pa.Table) -> pa.Table:
    columns = [_joined(column) if column.type == TEXTS else column for column in batch.columns]
    return pa.table(columns, names=batch.column_names)


def from_sql(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    return pa.table([_restored(rows[field.name], field.type) for field in schema], schema=schema)


def _joined(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(lists.lengths(column) > 0, pc.binary_join(column, SEPARATOR), None)


def _restored(column: pa.ChunkedArray, target: pa.DataType) -> pa.Array:
    if target != TEXTS:
        return column.cast(target)
    return lists.without_nulls(pc.split_pattern(column.cast(pa.string()), SEPARATOR))
