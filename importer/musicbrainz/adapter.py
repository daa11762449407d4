"""The adapter for MusicBrainz. One export supplies every part, and leaves its empty tables out."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from importer.adapters import Supply
from importer.musicbrainz.archive import check_export
from importer.musicbrainz.artists import ARTISTS, artist_records
from importer.musicbrainz.joins import redirects
from importer.musicbrainz.release_groups import RELEASE_GROUPS, credits, release_group_records
from importer.musicbrainz.source import newest
from importer.musicbrainz.tables import Tables
from runtime.errors import CatalinkError
from store.parts import Part, records_of, redirects_of
from store.row_models import Credit

__all__ = ["identify", "newest", "read"]

_CREDITS = Part("musicbrainz", "credits", Credit)
_COLLECTIONS = {"artist": (ARTISTS, artist_records), "release_group": (RELEASE_GROUPS, release_group_records)}


def identify(path: Path) -> str:
    check_export(path)
    return "mbdump"


def read(path: Path, scratch: Path) -> Iterator[Supply]:
    tables = Tables(path, scratch)
    present = [table for table in _COLLECTIONS if table in tables]
    if not present:
        raise CatalinkError(f"cannot import {path}: it holds no mbdump/artist; is it mbdump.tar.bz2?")
    for table in present:
        collection, records = _COLLECTIONS[table]
        skipped = tables.skipped[table]
        details = _skipped_details(tables, table)
        yield Supply(records_of(collection), records(tables, skipped), skipped, tables.date, details)
        skipped = tables.skipped[f"{table}_gid_redirect"]
        batches = redirects(tables, table, collection, skipped)
        yield Supply(redirects_of(collection), batches, skipped, tables.date, may_be_empty=True)
    if len(present) == len(_COLLECTIONS):
        yield Supply(_CREDITS, credits(tables), date=tables.date, may_be_empty=True)


def _skipped_details(tables: Tables, main_table: str) -> Counter[str]:
    """Bad rows of the joined tables. Those that both collections read are counted with the artists."""
    return Counter(
        {
            f"{reason} in {table}": count
            for table, skipped in tables.skipped.items()
            if table not in _COLLECTIONS and not table.endswith("_redirect")
            if ("release" in table or "credit" in table) == (main_table == "release_group")
            for reason, count in skipped.items()
        }
    )
