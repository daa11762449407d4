"""MusicBrainz's release groups as records, titles and credits."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import keep_identified
from importer.columns import tag, translated
from importer.musicbrainz.artists import ARTISTS, are_placeholders
from importer.musicbrainz.joins import Lookup, Urls, gids_of, lookup, type_names
from importer.musicbrainz.tables import Tables
from records import dates, lists
from records.catalogs import WORKS, get_catalog
from records.identifiers import are_identifiers
from records.schema import TYPE

RELEASE_GROUPS = get_catalog("musicbrainz").collections[WORKS]

_TYPES = {1: "Album", 2: "Single", 3: "EP", 11: "Other", 12: "Broadcast"}
# Sorts an unknown month or day after every known one, so that "1969-09-26" wins over "1969".
_UNKNOWN = 99


def release_group_records(tables: Tables, skipped: Counter[str]) -> Iterator[pa.Table]:
    types = type_names(tables, "release_group_primary_type", _TYPES)
    aliases = lookup(tables, "release_group_alias", "owner", "name")
    urls, released = Urls(tables, "l_release_group_url"), _release_dates(tables)
    performers = _credited(tables, "name")
    for batch in tables.batches("release_group"):
        rows = keep_identified(batch, "gid", RELEASE_GROUPS, skipped)
        titles = lists.concatenate(lists.singletons(rows["name"]), aliases.all(rows["id"]))
        notes = lists.concatenate(lists.singletons(rows["comment"]), performers.all(rows["artist_credit"]))
        yield pa.table(
            {
                "id": rows["gid"],
                "kind": pa.repeat("work", len(rows)),
                "names": lists.distinct(titles),
                "born": _unpacked(released.first(rows["id"])),
                "urls": urls.of(rows["id"]),
                "descriptions": lists.distinct(notes),
                "extras": lists.singletons(tag(TYPE, translated(rows["type"], types))),
            }
        )


def credits(tables: Tables) -> Iterator[pa.Table]:
    artists, gids = _credited(tables, "artist"), gids_of(tables, "artist", ARTISTS)
    for batch in tables.batches("release_group", "gid", "artist_credit"):
        rows = batch.filter(are_identifiers(batch["gid"], RELEASE_GROUPS))
        contributors, owners = lists.flatten(gids.first_of_each(artists.all(rows["artist_credit"])))
        yield pa.table({"work": rows["gid"].take(owners), "contributor": contributors})


def _credited(tables: Tables, column: str) -> Lookup:
    """The artists of each credit, without placeholders: albums by Various Artists have nothing in common."""
    placeholders = [
        number
        for rows in tables.batches("artist", "id", "name", "comment")
        for number in rows["id"].filter(are_placeholders(rows)).to_pylist()
    ]
    rows = tables.read("artist_credit_name")
    rows = rows.filter(pc.invert(pc.is_in(rows["artist"], pa.array(placeholders, pa.int32()))))
    rows = rows.sort_by("position")
    return Lookup(rows["artist_credit"], rows[column])


def _release_dates(tables: Tables) -> Lookup:
    """Each release group's dates as YYYYMMDD, the earliest first."""
    events = pa.concat_tables(map(tables.read, ("release_country", "release_unknown_country")))
    year, month, day = (lists.to_numpy(events[name].fill_null(0)).astype(int) for name in ("year", "month", "day"))
    month[(month < 1) | (month > 12)] = day[(day < 1) | (day > 31)] = _UNKNOWN
    groups = lookup(tables, "release", "id", "release_group").first(events["release"])
    dated = pa.table({"group": groups, "date": year * 10_000 + month * 100 + day}).filter(year > 0)
    dated = dated.sort_by("date")
    return Lookup(dated["group"], dated["date"])


def _unpacked(packed: pa.Array) -> pa.Array:
    numbers = lists.to_numpy(packed.fill_null(0))
    return dates.from_columns(*map(pa.array, (numbers // 10_000, numbers // 100 % 100, numbers % 100)))
