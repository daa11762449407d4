"""Importing a catalog: its dumps replace the parts that they supply, all at once or not at all."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from importer.adapters import Adapter, Supply, adapter_for
from importer.blocks import refuse_if_mostly_bad
from records.catalogs import get_catalog
from runtime.errors import CatalinkError
from runtime.files import reading
from store.database import Store
from store.models import Import
from store.writing import Replacement, replacing


def import_catalog(store: Store, catalog_name: str, dumps: Sequence[Path] = ()) -> list[Import]:
    """Import the dumps, or download the newest. Returns the new imports: none if nothing has changed."""
    catalog = get_catalog(catalog_name)
    adapter = adapter_for(catalog)
    with store.lock(f"import_{catalog.name}", f"importing {catalog.name}"):
        if not dumps:
            raise CatalinkError("give the dumps with --dump")
        return _import_dumps(store, adapter, list(map(Path, dumps)), store.home / "scratch" / catalog.name)


def _import_dumps(store: Store, adapter: Adapter, dumps: list[Path], scratch: Path) -> list[Import]:
    _check_dumps(adapter, dumps)
    with _emptied(scratch), replacing(store) as replacement:
        for dump in dumps:
            try:
                for supply in adapter.read(dump, scratch):
                    _write(replacement, dump, supply)
            except CatalinkError as error:
                if str(dump) in str(error):
                    raise
                raise CatalinkError(f"cannot import {dump}: {error}") from error
    return replacement.imports


def _check_dumps(adapter: Adapter, dumps: list[Path]) -> None:
    """A mistake in the last dump's name should not show only after the first has been read."""
    seen: dict[str, Path] = {}
    for dump in dumps:
        if dump.exists() and not (dump.is_file() or dump.is_dir()):
            raise CatalinkError(f"cannot import {dump}: it is not a regular file; save the dump first")
        kind = adapter.identify(dump)
        if kind in seen:
            raise CatalinkError(f"{seen[kind]} and {dump} are both the {kind} dump; give only one")
        seen[kind] = dump


def _write(replacement: Replacement, dump: Path, supply: Supply) -> None:
    new = replacement.write(
        supply.part,
        supply.batches,
        source=str(dump.absolute()),
        source_date=supply.date or _file_date(dump),
        skipped=supply.skipped,
    )
    refuse_if_mostly_bad(dump, new.rows, Counter(new.skipped))
    if not new.rows and not supply.may_be_empty:
        raise CatalinkError(f"cannot import {dump}: it holds no rows for {new.catalog} {new.part}")
    new.skipped = {**new.skipped, **supply.skipped_details}


def _file_date(dump: Path) -> datetime:
    """When the file was last changed, or compressed if that is earlier: a copy is no newer for being made."""
    with reading(dump):
        seconds = int(dump.stat().st_mtime)
        if dump.is_file():
            with dump.open("rb") as file:
                header = file.read(8)
            if header.startswith(b"\x1f\x8b"):
                seconds = min(seconds, int.from_bytes(header[4:], "little") or seconds)
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


@contextmanager
def _emptied(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder, ignore_errors=True)  # A killed import leaves it behind.
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
