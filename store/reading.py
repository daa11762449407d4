"""Reading a part: whole, from its columnar copy, or a few rows, from SQL."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from records.schema import complete
from runtime.errors import CatalinkError
from runtime.progress import step
from store import derived
from store.database import Store
from store.derived import Columns
from store.models import Import
from store.parts import Part
from store.row_models import ROW_MODELS
from store.sql_layout import from_sql, table_for

COPY = "rows.arrow"

_ROWS_PER_FETCH = 200_000
_KEYS_PER_QUERY = 10_000


def part_of(stored: Import) -> Part:
    return Part(stored.catalog, stored.part, ROW_MODELS[stored.row_model])


def is_imported(store: Store, source: str, version: str) -> bool:
    """Whether every part that this version of the source supplied is still the current one, and can be read."""
    from_it = [each for each in store.imports() if (each.source, each.details.get("version")) == (source, version)]
    is_whole = bool(from_it) and len(from_it) == from_it[0].details["parts"]
    return is_whole and all(is_readable(store, each) for each in from_it)


def is_readable(store: Store, stored: Import) -> bool:
    part = part_of(stored)
    try:
        with store.backend.connect(part, stored.token) as connection:
            connection.execute(select(table_for(part.model, part.table_name)).limit(1)).all()
            return True
    except (OSError, DBAPIError):
        return False


def open_if_whole(path: Path) -> Columns | None:
    try:
        return Columns(path)
    except (OSError, pa.ArrowInvalid, CatalinkError):
        return None


def open_columns(store: Store, stored: Import) -> Columns:
    """The import's columnar copy, rebuilt from SQL if the workspace's is missing or cut off."""
    path = derived.folder_for(store, [stored]) / COPY
    if columns := open_if_whole(path):
        return columns
    with (
        step(f"Reading {stored.catalog} {stored.part} from the database", stored.rows) as advance,
        derived.batch_writer(path, _schema(stored)) as write,
    ):
        for batch in _select(store, stored):
            write(batch)
            advance(len(batch))
    return Columns(path)


def read_part(store: Store, part: Part) -> pa.Table:
    """All rows with all of the row model's columns; no rows if the part was never imported."""
    schema, stored = part.model.arrow_schema(), store.current(part)
    return complete(open_columns(store, stored).read(), schema) if stored else schema.empty_table()


def look_up(store: Store, part: Part, column: str, keys: Sequence[str]) -> pa.Table:
    """The rows that hold one of the keys in an indexed column."""
    schema, stored = part.model.arrow_schema(), store.current(part)
    if not stored:
        return schema.empty_table()
    found, keys = [schema.empty_table()], list(dict.fromkeys(keys))
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        batches = _select(store, stored, column, keys[start : start + _KEYS_PER_QUERY])
        found += [complete(batch, schema) for batch in batches]
    return pa.concat_tables(found)


def _schema(stored: Import) -> pa.Schema:
    schema = part_of(stored).model.arrow_schema()
    return pa.schema([schema.field(name) for name in stored.columns])


def _select(store: Store, stored: Import, column: str = "", keys: Sequence[str] = ()) -> Iterator[pa.Table]:
    part, schema = part_of(stored), _schema(stored)
    table = table_for(part.model, part.table_name)
    query = select(*(table.c[name] for name in schema.names)).order_by(table.c.position)
    if column:
        query = query.where(table.c[column].in_(keys))
    with store.explaining(), store.backend.connect(part, stored.token) as connection:
        for rows in connection.execution_options(yield_per=_ROWS_PER_FETCH).execute(query).partitions():
            yield from_sql(pa.table(list(map(list, zip(*rows, strict=True))), names=schema.names), schema)
