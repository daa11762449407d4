"""Item files: Wikidata items in soweego's JSON Lines layout."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists, schema
from records.catalogs import Collection, Entity
from records.dates import DAY
from records.identifiers import are_identifiers
from records.written_dates import parse_date
from runtime.cluster import distribute
from runtime.errors import CatalinkError
from runtime.files import line_blocks, open_dump
from runtime.fingerprints import fingerprint, of_code, of_stamps
from runtime.progress import note
from runtime.skipped import describe_skipped, refuse_if_mostly_bad
from store.database import Store
from store.models import Import
from store.parts import items_of
from store.reading import is_imported
from store.writing import replacing
from wikidata.genders import genders_from_labels
from wikidata.item_lines import DATE_KEYS, DEGREE_LIMITS, TEXT_KEYS, read_lines
from wikidata.times import read_time

_BLOCK_SIZE = 4 << 20
_LONGEST_LINE = 16 << 20
_ROWS_PER_BATCH = 100_000
_MOST_NOTES = 10
_QID = r"^Q[1-9]\d{0,9}$"


@dataclass
class _Tally:
    skipped: Counter[str] = field(default_factory=Counter)  # rows, by reason
    ignored: Counter[str] = field(default_factory=Counter)  # values of rows that were kept
    linked: int = 0
    foreign: list[str] = field(default_factory=list)  # one tid of each row that has no valid one

    def add(self, other: "_Tally") -> None:
        self.skipped += other.skipped
        self.ignored += other.ignored
        self.linked += other.linked
        self.foreign += other.foreign


def import_item_file(store: Store, entity: Entity, path: Path) -> Import:
    """Replace the entity's items with all those of the file, unless they came from this very file."""
    stored = store.current(items_of(entity))
    version = fingerprint(entity.selection, of_stamps(path), of_code("wikidata", "records"))
    if stored and path.is_file() and is_imported(store, str(path), version):
        return stored
    with replacing(store) as replacement:
        replacement.claim(items_of(entity))
        records, tally = _read(path, entity)
        _refuse_if_unusable(path, entity, records, tally)
        _tell_of(tally.ignored, path)
        records = _merge_repeats(records, path)
        batches = (records.slice(start, _ROWS_PER_BATCH) for start in range(0, len(records), _ROWS_PER_BATCH))
        details = {"version": version, "parts": 1}
        return replacement.write(items_of(entity), batches, source=str(path), skipped=tally.skipped, details=details)


def _read(path: Path, entity: Entity) -> tuple[pa.Table, _Tally]:
    tables, total = [schema.RECORD.empty_table()], _Tally()
    with open_dump(path) as stream:
        blocks = _whole_lines(line_blocks(stream, path, _BLOCK_SIZE, _LONGEST_LINE), path)
        for records, tally in distribute(lambda block: _read_block(block, entity), blocks):
            tables.append(records)
            total.add(tally)
    records = pa.concat_tables(tables)
    for key in DATE_KEYS:  # Last, so that each distinct date is read once.
        dates = _dates(lists.whole(records[key]), total.ignored)
        records = records.set_column(records.schema.get_field_index(key), key, dates)
    return records, total


def _tell_of(ignored: Counter[str], path: Path) -> None:
    common = ignored.most_common(_MOST_NOTES)
    for reason, count in common:
        note(f"{path.name}: ignored {count:,}: {reason}")
    if rest := ignored.total() - sum(count for _, count in common):
        note(f"{path.name}: ignored {rest:,} more values")


def _whole_lines(blocks: Iterable[bytes], path: Path) -> Iterator[bytes]:
    """A plain file has no end mark, but one that stops inside an object was cut off."""
    for block in blocks:
        last_line = block[block.rfind(b"\n") + 1 :].strip()
        if last_line.startswith(b"{") and not last_line.endswith((b"}", b"},", b"}]")):
            raise CatalinkError(f"cannot read {path}: the file is cut off")
        yield block


def _read_block(block: bytes, entity: Entity) -> tuple[pa.Table, _Tally]:
    tally = _Tally()
    rows = read_lines(block, tally.skipped, tally.ignored)
    columns = {key: _trimmed(rows[key]) for key in (*TEXT_KEYS, *DATE_KEYS)}
    qids = _as_qids(rows["qid"])
    tids = _as_identifiers(columns["tid"], entity.collection)
    valid, linked = lists.to_numpy(qids.is_valid()), lists.lengths(tids) > 0
    # Such an item is not free to be linked, and has no link to learn from.
    foreign = valid & ~linked & (lists.lengths(columns["tid"]) > 0)
    tally.linked, tally.foreign = (
        int(np.sum(valid & linked)),
        lists.firsts(columns["tid"]).filter(foreign).to_pylist(),
    )
    reason = f"tid is not an identifier of {entity.catalog} {entity.collection.name}"
    tally.skipped += Counter({"no qid like Q42": int(np.sum(~valid)), reason: len(tally.foreign)})
    tally.ignored += Counter({reason: int(np.sum((lists.lengths(columns["tid"]) - lists.lengths(tids))[linked]))})
    records = pa.table(
        {
            "id": qids,
            "kind": pa.repeat(entity.kind, len(qids)),
            "identifiers": lists.with_tag(lists.distinct(tids), entity.collection.property),
            **_fields(columns, tally.ignored),
            **_position(rows, tally.ignored),
        }
    )
    return schema.complete(records).filter(valid & ~foreign), tally


def _fields(columns: dict[str, pa.Array], ignored: Counter[str]) -> dict[str, pa.Array]:
    occupations = _as_qids(columns["occupations"].flatten())
    ignored += Counter({"an occupation that is not a QID": occupations.null_count})
    name_parts = [lists.with_tag(columns[tag], tag) for tag in (schema.GIVEN_NAME, schema.FAMILY_NAME)]
    return {
        "names": lists.distinct(lists.concatenate(columns["name"], columns["birth_name"], columns["pseudonym"])),
        "born": columns["born"],
        "died": columns["died"],
        "gender": genders_from_labels(columns["sex_or_gender"]),
        "birth_places": columns["place_of_birth"],
        "death_places": columns["place_of_death"],
        "urls": columns["url"],
        "occupations": lists.replace_values(columns["occupations"], occupations),
        "genres": columns["genres"],
        "descriptions": columns["description"],
        "related": columns["related"],
        "extras": lists.concatenate(*name_parts),
    }


def _position(rows: dict[str, pa.Array], ignored: Counter[str]) -> dict[str, pa.Array]:
    north, east = (pc.less_equal(pc.abs(rows[key]), limit) for key, limit in DEGREE_LIMITS.items())
    on_earth = pc.and_(north, east)
    ignored += Counter({"a position that is not on Earth": on_earth.false_count})
    return {key: pc.if_else(on_earth, rows[key], None) for key in DEGREE_LIMITS}


def _trimmed(column: pa.Array) -> pa.Array:
    values = pc.utf8_trim_whitespace(column.flatten())
    return lists.replace_values(column, pc.if_else(pc.equal(values, ""), None, values))


def _as_qids(texts: pa.Array) -> pa.Array:
    """Null for a text that is neither a QID nor an item's address."""
    if pc.all(pc.match_substring_regex(texts, _QID)).as_py():
        return texts
    upper = pc.ascii_upper(pc.utf8_trim_whitespace(texts))
    bare = pc.replace_substring_regex(upper, r"^(WD:|HTTPS?://(WWW\.)?WIKIDATA\.ORG/(ENTITY|WIKI)/)", "")
    return pc.if_else(pc.match_substring_regex(bare, _QID), bare, None)


def _as_identifiers(column: pa.Array, collection: Collection) -> pa.Array:
    """The valid ones, which may be in upper case or be the address of the record's page. A table's stand as written."""
    if collection.is_own:
        return lists.keep(column, are_identifiers(column.flatten(), collection))
    address = re.escape(collection.url.partition("{}")[0])
    bare = pc.replace_substring_regex(pc.ascii_lower(column.flatten()), f"^{address}|/$", "")
    return lists.replace_values(column, pc.if_else(are_identifiers(bare, collection), bare, None))


def _dates(column: pa.Array, ignored: Counter[str]) -> pa.Array:
    encoded = pc.dictionary_encode(column.flatten())
    dates: list[str | None] = []
    counts = np.bincount(lists.to_numpy(encoded.indices)).tolist()
    for text, count in zip(encoded.dictionary.to_pylist(), counts, strict=True):
        stamp, _, precision = text.partition("|")
        try:
            dates.append(_date(stamp, int(precision or DAY)))
        except ValueError:
            dates.append(None)
            ignored['a date that is not like ["1952-03-11T00:00:00Z", 11] or "1952-03-11"'] += count
    return lists.distinct(lists.replace_values(column, pa.array(dates, pa.string()).take(encoded.indices)))


def _date(stamp: str, precision: int) -> str | None:
    """Raises `ValueError` unless it is Wikidata's form, or another with a full year and only one reading."""
    try:
        return read_time(stamp, precision)
    except ValueError:
        readings = {parse_date(stamp, day_first=order) for order in (True, False)} - {None}
        if len(readings) != 1 or not re.search(r"\b\d{4}\b", stamp):
            raise
        return read_time(str(readings.pop()), precision)


def _refuse_if_unusable(path: Path, entity: Entity, records: pa.Table, tally: _Tally) -> None:
    if len(tally.foreign) > tally.linked:
        raise CatalinkError(
            f"{path} is not an item file for {entity}: most of its tids, such as {tally.foreign[0][:60]!r}, "
            f"are not identifiers of {entity.catalog} {entity.collection.name}"
        )
    if not np.any(lists.lengths(records["names"])):
        raise CatalinkError(
            f'{path} holds no usable item: each line must be like {{"qid": "Q42", "name": ["Douglas Adams"]}}'
            + (f" ({describe_skipped(tally.skipped)})" if tally.skipped else "")
        )
    refuse_if_mostly_bad(path, len(records), tally.skipped)


def _merge_repeats(records: pa.Table, path: Path) -> pa.Table:
    """One record for all rows of a QID. Keeping only the first could hide that the item is linked."""
    encoded = pc.dictionary_encode(lists.whole(records["id"]))
    items, owner_of_row = len(encoded.dictionary), lists.to_numpy(encoded.indices).astype(np.int64)
    if items == len(records):
        return records
    note(f"{path.name}: merged {len(records) - items:,} rows into earlier rows with the same qid")
    merged = []
    for column in map(lists.whole, records.columns):
        is_list = column.type == schema.TEXTS
        values, rows = lists.flatten(column if is_list else lists.singletons(column))
        together = lists.distinct(lists.group(values, owner_of_row[rows], items))
        merged.append(together if is_list else lists.firsts(together))
    return pa.table(merged, schema=records.schema)
