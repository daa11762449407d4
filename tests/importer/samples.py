"""Small dumps in each catalog's format, and reading back what they gave."""

from catalink.demo.formats import copy_text, tab_separated, write_gzip, write_tar_bz2
from importer.importing import import_catalog
from records.catalogs import get_catalog
from records.schema import complete
from store.collections import open_collection
from store.reading import open_columns

PEOPLE = ["nconst", "primaryName", "birthYear", "deathYear", "primaryProfession", "knownForTitles"]
TITLES = [
    "tconst",
    "titleType",
    "primaryTitle",
    "originalTitle",
    "isAdult",
    "startYear",
    "endYear",
    "runtimeMinutes",
    "genres",
]
AKAS = ["titleId", "ordering", "title", "region", "language", "types", "attributes", "isOriginalTitle"]
PRINCIPALS = ["tconst", "ordering", "nconst", "category", "job", "characters"]
CREW = ["tconst", "directors", "writers"]

WIDTHS = {
    "area": 14, "artist": 19, "artist_alias": 16, "artist_credit_name": 5, "artist_gid_redirect": 3,
    "artist_isni": 4, "artist_type": 6, "gender": 6, "l_artist_artist": 9, "l_artist_url": 9,
    "l_release_group_url": 9, "link": 11, "recording": 9, "release": 14, "release_country": 5,
    "release_group": 8, "release_group_alias": 16, "release_group_gid_redirect": 3,
    "release_unknown_country": 4, "url": 5,
}  # fmt: skip


def person(number, name="Ada Quill", born=None, died=None, professions=None, titles=None):
    return [f"nm{number:07d}", name, born, died, professions, titles]


def imdb_dump(path, header, *rows):
    return write_gzip(path, tab_separated([header, *rows]))


def artist(number, name="Ada Quill", inner=""):
    return f"<artist><id>{number}</id><name>{name}</name>{inner}</artist>\n"


def discogs_dump(path, root, *records):
    return write_gzip(path, f"<{root}>\n{''.join(records)}</{root}>\n")


def mbid(number):
    return f"{number:08x}-0000-4000-8000-000000000000"


def mb_artist(number, name="Ada Quill", *, sort_name=None, begin=(None,) * 3, end=(None,) * 3, **more):
    middle = [more.get(key) for key in ("type", "area", "gender", "comment")]
    areas = [more.get("begin_area"), more.get("end_area")]
    return [number, mbid(number), name, sort_name or name, *begin, *end, *middle, 0, None, "f", *areas]


def export_files(**tables):
    files = {"TIMESTAMP": "2026-07-04 00:19:31.5+02\n", "SCHEMA_SEQUENCE": "31\n"}
    return files | {f"mbdump/{name}": copy_text(tables[name], WIDTHS[name]) for name in sorted(tables)}


def mb_dump(path, **tables):
    return write_tar_bz2(path, export_files(**tables))


def records(store, catalog, collection):
    """A collection's records by identifier, with their credits and alternative titles."""
    table = open_collection(store, get_catalog(catalog).collections[collection]).read()
    return {row["id"]: row for row in complete(table).to_pylist()}


def imported(store, catalog, collection, *dumps):
    import_catalog(store, catalog, dumps)
    return records(store, catalog, collection)


def contents(store):
    """Every stored row, to compare before and after."""
    return {each.part: open_columns(store, each).read().to_pylist() for each in store.imports()}


def error_of(result):
    """The one line that a failed command has printed."""
    (line,) = result.stderr.strip().splitlines()
    return line
