"""A collection's records together with what other parts add to them: alternative titles and credits."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.catalogs import WORKS, Collection
from records.schema import RECORD, complete
from runtime.errors import CatalinkError
from runtime.progress import step
from store import derived
from store.database import Store
from store.derived import Columns
from store.models import Import
from store.parts import records_of
from store.reading import look_up, open_columns, open_if_whole, part_of
from store.row_models import AlternativeTitle, Credit

# Each slice of records costs one scan of every supplement, and holds its share of them in memory.
_ROWS_PER_MERGE = 2_000_000


@dataclass(frozen=True)
class _Supplement:
    stored: Import
    key: str
    value: str
    field: str


def imports_of(store: Store, collection: Collection) -> list[Import]:
    """The imports that a collection is read from, its records first."""
    records, supplements = _sources(store, collection)
    return [records, *(supplement.stored for supplement in supplements)]


def open_collection(store: Store, collection: Collection) -> Columns:
    """All records, in the order of the dump."""
    records, supplements = _sources(store, collection)
    if not supplements:
        return open_columns(store, records)
    path = derived.folder_for(store, [records, *(each.stored for each in supplements)]) / "merged.arrow"
    if not open_if_whole(path):
        names = {*records.columns, *(each.field for each in supplements)}
        schema = pa.schema([field for field in RECORD if field.name in names])
        with (
            step("Adding titles and credits", records.rows) as advance,
            derived.batch_writer(path, schema) as write,
        ):
            waiting: list[pa.Table] = []
            done = 0
            for batch in open_columns(store, records).batches():
                waiting.append(complete(batch, schema))
                done += len(batch)
                if done == records.rows or sum(map(len, waiting)) >= _ROWS_PER_MERGE:
                    merged = _merge_by_scan(store, pa.concat_tables(waiting), supplements)
                    for piece in merged.to_batches():
                        write(pa.Table.from_batches([piece]))
                    advance(len(merged))
                    waiting = []
    return Columns(path)


def find_records(store: Store, collection: Collection, identifiers: Sequence[str]) -> pa.Table:
    """The records with these identifiers, through the database's indexes."""
    found = look_up(store, records_of(collection), "id", identifiers)
    for each in _sources(store, collection)[1]:
        found = _merge(found, look_up(store, part_of(each.stored), each.key, identifiers), each)
    return found


def _sources(store: Store, collection: Collection) -> tuple[Import, list[_Supplement]]:
    imports = store.imports(collection.catalog)
    records = next((each for each in imports if each.part == collection.name), None)
    if records is None:
        raise CatalinkError(
            f"no {collection.catalog} {collection.name} are imported; run `importer import {collection.catalog}` first"
        )
    roles = {Credit.__tablename__: ("contributor", "work", "related")}
    if collection.name == WORKS:
        roles = {
            Credit.__tablename__: ("work", "contributor", "related"),
            AlternativeTitle.__tablename__: ("work", "title", "names"),
        }
    return records, [_Supplement(each, *roles[each.row_model]) for each in imports if each.row_model in roles]


def _merge_by_scan(store: Store, records: pa.Table, supplements: list[_Supplement]) -> pa.Table:
    for each in supplements:
        source = open_columns(store, each.stored)
        columns = [each.key, each.value]
        scan = (piece for batch in source.batches(columns) for piece in batch.select(columns).to_batches())
        reader = pa.RecordBatchReader.from_batches(source.schema.empty_table().select(columns).schema, scan)
        records = _merge(records, _rows_about(reader, each.key, records["id"]), each)
    return records


def _rows_about(rows: pa.RecordBatchReader, key: str, identifiers: pa.ChunkedArray) -> pa.Table:
    # A scanner builds the set of identifiers once, where `is_in` would build it again for every batch.
    from pyarrow.dataset import Scanner

    return Scanner.from_batches(rows, filter=pc.field(key).isin(identifiers)).to_table()


def _merge(records: pa.Table, rows: pa.Table, supplement: _Supplement) -> pa.Table:
    rows = rows.filter(rows[supplement.value].is_valid())
    owners = lists.to_numpy(pc.index_in(rows[supplement.key], lists.whole(records["id"])).fill_null(-1))
    added = lists.group(lists.whole(rows[supplement.value]).filter(owners >= 0), owners[owners >= 0], len(records))
    merged = lists.distinct(lists.concatenate(records[supplement.field], added))
    return records.set_column(records.schema.get_field_index(supplement.field), supplement.field, merged)
