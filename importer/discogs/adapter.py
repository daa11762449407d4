"""The adapter for Discogs. A dump is known by its root element."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa

from importer.adapters import Supply
from importer.blocks import Converted, convert_blocks
from importer.discogs.artists import ARTISTS, artist_records
from importer.discogs.masters import MASTERS, master_records
from importer.discogs.source import date_in, newest
from importer.discogs.xml_records import Element, layout_of, parse_records, record_blocks
from store.derived import Columns, batch_writer
from store.parts import Part, records_of
from store.row_models import Credit

__all__ = ["identify", "newest", "read"]

_CREDITS = Part("discogs", "credits", Credit)
_CREDIT_COLUMNS = pa.schema([("work", pa.string()), ("contributor", pa.string())])


def identify(path: Path) -> str:
    return f"{layout_of(path).tag}s"


def read(path: Path, scratch: Path) -> Iterator[Supply]:
    skipped: Counter[str] = Counter()
    date = date_in(path.name)
    if identify(path) == "artists":
        yield Supply(records_of(ARTISTS), _converted(path, artist_records, skipped), skipped, date)
        return
    credits = scratch / "credits.arrow"
    yield Supply(records_of(MASTERS), _masters(path, credits, skipped), skipped, date)
    yield Supply(_CREDITS, Columns(credits).batches(), date=date, may_be_empty=True)


def _masters(path: Path, credits_file: Path, skipped: Counter[str]) -> Iterator[pa.Table]:
    with batch_writer(credits_file, _CREDIT_COLUMNS) as put_aside:
        for records, credits in _converted(path, master_records, skipped):
            put_aside(credits)
            yield records


def _converted(
    path: Path, convert: Callable[[Element, Counter[str]], Converted], skipped: Counter[str]
) -> Iterator[Converted]:
    layout = layout_of(path)
    return convert_blocks(
        lambda block, bad: convert(parse_records(block, layout, bad), bad),
        record_blocks(path, layout),
        skipped,
    )
