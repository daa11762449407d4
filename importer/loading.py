"""Loading dumps: they replace the parts that they supply, all at once or not at all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from importer.adapters import Adapter, Supply, adapter_for
from importer.offers import Offer
from records.catalogs import Catalog
from runtime.errors import CatalinkError
from runtime.files import compression_time, emptied, reading
from runtime.fingerprints import fingerprint, of_code, of_stamps
from runtime.progress import note
from runtime.skipped import refuse_if_mostly_bad
from store.database import Store
from store.models import Import
from store.reading import is_imported
from store.writing import Replacement, replacing

# Every later reader pays a fixed cost for each batch.
_SMALLEST_BATCH_BYTES = 4 << 20
# A dump whose format has changed should not be read to its end first.
_BAD_ROWS_TO_GIVE_UP = 500_000


@dataclass(frozen=True)
class Dump:
    path: Path
    offer: Offer | None = None  # if it was downloaded
    read_as: str = ""  # one table can serve several catalogs

    @property
    def source(self) -> str:
        return self.offer.url if self.offer else str(self.path.absolute())

    def version(self) -> str:
        if self.offer:
            return self.offer.version
        with reading(self.path):
            return fingerprint(of_stamps(self.path), of_code("importer", "records"), self.read_as)


def load_dumps(
    store: Store, catalog: Catalog, dumps: Sequence[Dump], force: bool = False, adapter: Adapter | None = None
) -> list[Import]:
    """A dump that is imported already is passed over, unless forced. The caller holds the catalog's lock."""
    adapter, scratch = adapter or adapter_for(catalog), store.home / "scratch" / catalog.name
    _check_dumps(adapter, [dump.path for dump in dumps])
    dumps = [dump for dump in dumps if force or not is_imported(store, dump.source, dump.version())]
    earlier_rows = {each.part: each.rows for each in store.imports(catalog.name)}
    with emptied(scratch), replacing(store) as replacement:
        for dump in dumps:
            facts = {"kind": dump.offer and dump.offer.kind, "version": dump.version()}
            with _naming(dump.path):
                imports = [_write(replacement, dump, supply) for supply in adapter.read(dump.path, scratch)]
            for new in imports:
                new.details = facts | {"parts": len(imports)}
    for new in replacement.imports:
        if new.rows < earlier_rows.get(new.part, 0) / 2:
            note(f"{new.catalog} {new.part} had {earlier_rows[new.part]:,} rows and now has {new.rows:,}.")
    return replacement.imports


def _check_dumps(adapter: Adapter, paths: list[Path]) -> None:
    """A mistake in the last dump's name should not show only after the first has been read."""
    seen: dict[str, Path] = {}
    for path in paths:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise CatalinkError(f"cannot import {path}: it is not a regular file; save the dump first")
        kind = adapter.identify(path)
        if kind in seen:
            raise CatalinkError(f"{seen[kind]} and {path} are both the {kind} dump; give only one")
        seen[kind] = path


def _write(replacement: Replacement, dump: Dump, supply: Supply) -> Import:
    new = replacement.write(
        supply.part,
        _gathered(_while_mostly_good(dump.path, supply)),
        source=dump.source,
        source_date=(dump.offer and dump.offer.date) or supply.date or _file_date(dump.path),
        skipped=supply.skipped,
    )
    refuse_if_mostly_bad(dump.path, new.rows, new.skipped)
    if not new.rows and not supply.may_be_empty:
        raise CatalinkError(f"cannot import {dump.path}: it holds no rows for {new.catalog} {new.part}")
    new.skipped = {**new.skipped, **supply.skipped_details}
    return new


def _while_mostly_good(path: Path, supply: Supply) -> Iterator[pa.Table]:
    rows, known_before = 0, supply.skipped.total()  # A reader that works in two passes has counted them all.
    for batch in supply.batches:
        rows += len(batch)
        if supply.skipped.total() - known_before > _BAD_ROWS_TO_GIVE_UP:
            refuse_if_mostly_bad(path, rows, supply.skipped)
        yield batch


def _gathered(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    size = 0
    for batch in batches:
        waiting.append(batch)
        size += batch.nbytes
        if size >= _SMALLEST_BATCH_BYTES:
            yield pa.concat_tables(waiting).combine_chunks()
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting).combine_chunks()


def _file_date(path: Path) -> datetime:
    """When the file was last changed, or compressed if that is earlier: a copy is no newer for being made."""
    with reading(path):
        seconds = int(path.stat().st_mtime)
    if path.is_file():
        seconds = min(seconds, compression_time(path) or seconds)
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A failure of the store or the disk says which dump it has stopped."""
    try:
        yield
    except CatalinkError as error:
        if str(path) in str(error):
            raise
        raise CatalinkError(f"cannot import {path}: {error}") from error
