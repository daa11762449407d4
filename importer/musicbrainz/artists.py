"""MusicBrainz's artists as records."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import keep_identified
from importer.columns import listed_values, placeholder_tags, tag, translated
from importer.musicbrainz.joins import Lookup, Urls, gids_of, lookup, relationships, type_names
from importer.musicbrainz.tables import Tables
from records import dates, lists
from records.catalogs import get_catalog
from records.schema import TYPE

ARTISTS = get_catalog("musicbrainz").collections["artists"]

_TYPES = {1: "Person", 2: "Group", 3: "Other", 4: "Character", 5: "Orchestra", 6: "Choir"}
_KINDS = {"Person": "person", "Group": "band", "Orchestra": "band", "Choir": "band"}
_GENDER_NAMES = {1: "Male", 2: "Female", 3: "Other", 4: "Not applicable", 5: "Non-binary"}
_GENDERS = {"Male": "male", "Female": "female", "Other": "other", "Non-binary": "other"}
# Member, conductor, composer in residence, founder and artistic director.
_MEMBERSHIPS = [103, 305, 855, 895, 965]
# Brackets alone do not tell: [spunge] is a band.
_PLACEHOLDER_NAME = (
    r"^Various Artists$|(?i:^\[(?:unknown|anonymous|traditional|no artist|data|dialogue|disney|theatre"
    r"|church chimes|language instruction|nature sounds|news report|soundtrack|spiritual|\w+ music)\]$)"
)


def artist_records(tables: Tables, skipped: Counter[str]) -> Iterator[pa.Table]:
    types = type_names(tables, "artist_type", _TYPES)
    genders = type_names(tables, "gender", _GENDER_NAMES)
    areas, aliases = lookup(tables, "area", "id", "name"), lookup(tables, "artist_alias", "owner", "name")
    isnis, urls = _isnis(tables), Urls(tables, "l_artist_url")
    memberships, gids = _memberships(tables), gids_of(tables, "artist", ARTISTS)
    for batch in tables.batches("artist"):
        rows = keep_identified(batch, "gid", ARTISTS, skipped)
        own_names, own_type = listed_values(rows["name"], rows["sort_name"]), translated(rows["type"], types)
        yield pa.table(
            {
                "id": rows["gid"],
                "kind": translated(own_type, _KINDS),
                "names": lists.distinct(lists.concatenate(own_names, aliases.all(rows["id"]))),
                "born": dates.from_columns(rows["begin_year"], rows["begin_month"], rows["begin_day"]),
                "died": dates.from_columns(rows["end_year"], rows["end_month"], rows["end_day"]),
                "gender": translated(translated(rows["gender"], genders), _GENDERS),
                "birth_places": areas.all(rows["begin_area"]),
                "death_places": areas.all(rows["end_area"]),
                "places": areas.all(rows["area"]),
                "urls": urls.of(rows["id"]),
                "identifiers": lists.distinct(isnis.all(rows["id"])),
                "descriptions": lists.singletons(rows["comment"]),
                "related": lists.distinct(gids.first_of_each(memberships.all(rows["id"]))),
                "extras": listed_values(tag(TYPE, own_type), placeholder_tags(are_placeholders(rows))),
            }
        )


def are_placeholders(artists: pa.Table) -> pa.Array:
    named = pc.match_substring_regex(artists["name"], _PLACEHOLDER_NAME)
    described = pc.match_substring(artists["comment"], "special purpose artist", ignore_case=True)
    return pc.or_kleene(named, described).fill_null(False)


def _isnis(tables: Tables) -> Lookup:
    rows = tables.read("artist_isni")
    isnis = pc.ascii_upper(pc.replace_substring(rows["isni"], " ", ""))
    well_formed = pc.if_else(pc.match_substring_regex(isnis, r"^\d{15}[\dX]$"), isnis, None)
    return Lookup(rows["artist"], tag("P213", well_formed))


def _memberships(tables: Tables) -> Lookup:
    """A band's members and a member's bands."""
    rows = relationships(tables, "l_artist_artist", pc.field("link_type").isin(_MEMBERSHIPS), keep=True)
    ends = [lists.whole(rows["entity0"]), lists.whole(rows["entity1"])]
    return Lookup(pa.concat_arrays(ends), pa.concat_arrays(ends[::-1]))
