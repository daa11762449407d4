"""MusicBrainz's tables, in PostgreSQL's COPY format: read once, and put aside to be joined."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import convert_blocks, keep_rows
from importer.musicbrainz.archive import export_files
from importer.tsv import parse_rows, row_blocks
from records import lists
from records.hashing import text_bytes
from runtime.errors import CatalinkError
from runtime.files import reading
from runtime.progress import note
from runtime.skipped import refuse_if_mostly_bad
from store.derived import Columns, batch_writer

KNOWN_SCHEMA = "31"

_TEXT_COLUMNS = {"gid", "name", "sort_name", "comment", "url", "isni", "ended"}
# Columns that rows are joined on.
_KEYS = {"id", "owner", "link", "entity0", "entity1", "new_id", "artist", "artist_credit", "release"}
_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


@dataclass(frozen=True)
class _Layout:
    """`used` names a table's first columns in order, with `-` for one that is not read."""

    width: int
    used: str

    @property
    def columns(self) -> list[str]:
        names = self.used.split()
        names += ["-"] * (self.width - len(names))
        return [f"-{number}" if name == "-" else name for number, name in enumerate(names)]

    @property
    def schema(self) -> pa.Schema:
        names = [name for name in self.used.split() if name != "-"]
        return pa.schema([(name, pa.string() if name in _TEXT_COLUMNS else pa.int32()) for name in names])


_ALIAS, _TYPE = _Layout(16, "- owner name"), _Layout(6, "id name")
_RELATIONSHIP, _REDIRECT = _Layout(9, "- link entity0 entity1"), _Layout(3, "gid new_id")
_LAYOUTS = {
    "area": _Layout(14, "id - name"),
    "artist": _Layout(
        19,
        "id gid name sort_name begin_year begin_month begin_day end_year end_month end_day "
        "type area gender comment - - - begin_area end_area",
    ),
    "artist_alias": _ALIAS,
    "artist_credit_name": _Layout(5, "artist_credit position artist name"),
    "artist_gid_redirect": _REDIRECT,
    "artist_isni": _Layout(4, "artist isni"),
    "artist_type": _TYPE,
    "gender": _TYPE,
    "l_artist_artist": _RELATIONSHIP,
    "l_artist_url": _RELATIONSHIP,
    "l_release_group_url": _RELATIONSHIP,
    "link": _Layout(11, "id link_type - - - - - - - - ended"),
    "release": _Layout(14, "id - - - release_group"),
    "release_country": _Layout(5, "release - year month day"),
    "release_group": _Layout(8, "id gid name artist_credit type comment"),
    "release_group_alias": _ALIAS,
    "release_group_gid_redirect": _REDIRECT,
    "release_group_primary_type": _TYPE,
    "release_unknown_country": _Layout(4, "release year month day"),
    "url": _Layout(5, "id - url"),
}
# Only this table's first columns are documented well enough to rely on, so its rows give its width.
_OPEN_ENDED = "release"


class Tables:
    """The columns that matter of an export's tables, on disk. A table that the export lacks is empty."""

    def __init__(self, export: Path, scratch: Path) -> None:
        self.date: datetime | None = None
        self.skipped: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._export, self._scratch = export, scratch
        for name, stream in export_files(export, {"TIMESTAMP", "SCHEMA_SEQUENCE", *_LAYOUTS}):
            with reading(export):
                if name in _LAYOUTS:
                    self._put_aside(name, stream)
                else:
                    self._note_fact(name, stream.read(100).decode(errors="replace").strip())

    def __contains__(self, name: str) -> bool:
        return (self._scratch / name).exists()

    def batches(self, name: str, *columns: str) -> Iterator[pa.Table]:
        if name in self:
            for batch in Columns(self._scratch / name).batches(columns or None):
                yield batch.select(columns) if columns else batch

    def read(self, name: str, *columns: str) -> pa.Table:
        empty = _LAYOUTS[name].schema.empty_table()
        return pa.concat_tables([empty.select(columns) if columns else empty, *self.batches(name, *columns)])

    def _note_fact(self, name: str, text: str) -> None:
        if name == "TIMESTAMP":
            self.date = _utc(text)
        elif text != KNOWN_SCHEMA:
            note(
                f"{self._export} has schema {text!r} and catalink knows {KNOWN_SCHEMA}; "
                "the import stops if a table that it reads has changed."
            )

    def _put_aside(self, name: str, stream: BinaryIO) -> None:
        source, layout, skipped = f"{self._export} (table {name})", _LAYOUTS[name], self.skipped[name]
        blocks = row_blocks(stream, source, layout.width, sealed=self._export.is_file())
        if not (first := next(blocks, None)):
            return
        layout = _checked(layout, first, source, open_ended=name == _OPEN_ENDED)
        count = 0
        with batch_writer(self._scratch / name, layout.schema) as write:
            every_block = itertools.chain([first], blocks)
            for rows in convert_blocks(partial(_parse, layout), every_block, skipped):
                write(rows)
                count += len(rows)
        refuse_if_mostly_bad(source, count, skipped)


def _checked(layout: _Layout, block: bytes, source: str, *, open_ended: bool) -> _Layout:
    """A changed table stops the import at its first rows, and not an hour later."""
    widths = Counter(line.count(b"\t") + 1 for line in block.split(b"\n", 1000)[:1000] if line.strip())
    width = max(widths, key=lambda each: (widths[each], each == layout.width), default=layout.width)
    if width == layout.width or (open_ended and width >= len(layout.used.split())):
        return _Layout(width, layout.used)
    raise CatalinkError(
        f"cannot import {source}: it has {width} columns, and {layout.width} in schema {KNOWN_SCHEMA}, "
        "which this version of catalink reads"
    )


def _parse(layout: _Layout, block: bytes, skipped: Counter[str]) -> pa.Table:
    names = layout.schema.names
    texts = [name for name in names if name in _TEXT_COLUMNS]
    rows = parse_rows(block, layout.columns, texts, [name for name in names if name not in texts], skipped)
    for name in names:
        if name in _KEYS:
            rows = keep_rows(rows, rows[name].is_valid(), f"no {name}", skipped)
    columns = [_unescaped(lists.whole(rows[name])) if name in texts else rows[name] for name in names]
    return pa.table(columns, schema=layout.schema)


def _unescaped(texts: pa.Array) -> pa.Array:
    if ord("\\") not in text_bytes(texts)[0]:
        return texts
    escaped = pc.match_substring(texts, "\\").fill_null(False)
    plain = [
        re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)
        for text in texts.filter(escaped).to_pylist()
    ]
    return pc.replace_with_mask(texts, escaped, pa.array(plain, pa.string()))


def _utc(timestamp: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return None
    return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None, microsecond=0)
