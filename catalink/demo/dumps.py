"""The made-up world as each catalog would publish it."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from catalink.demo.formats import Rows, copy_text, tab_separated, write_gzip, write_tar_bz2
from catalink.demo.world import TOWNS, Thing, World

_IMDB_PEOPLE = "nconst primaryName birthYear deathYear primaryProfession knownForTitles"
_IMDB_TITLES = "tconst titleType primaryTitle originalTitle isAdult startYear endYear runtimeMinutes genres"
_MEMBER_LINK, _HOMEPAGE_LINK = 1, 2


def write_dumps(world: World, catalog: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    return _WRITERS[catalog](world, folder)


def _imdb(world: World, folder: Path) -> list[Path]:
    def identifiers(thing: Thing, kind: str) -> str | None:
        return ",".join(other.identifier("imdb") for other in thing.related_records(kind)) or None

    def person(thing: Thing) -> list[object]:
        trade = "actress" if (thing.trade, thing.gender) == ("actor", "female") else thing.trade
        year = thing.born.year if thing.number % 10 else None
        return [thing.identifier("imdb"), thing.name, year, None, trade, identifiers(thing, "work")]

    def title(thing: Thing) -> list[object]:
        tconst, year = thing.identifier("imdb"), thing.born.year
        return [tconst, "movie", thing.name, thing.name, 0, year, None, 90, thing.genre]

    works = world.records("work")
    crew = [[work.identifier("imdb"), identifiers(work, "person"), None] for work in works]
    tables: dict[str, Rows] = {
        "name.basics": [_IMDB_PEOPLE.split(), *map(person, world.records("person"))],
        "title.basics": [_IMDB_TITLES.split(), *map(title, works)],
        "title.crew": [["tconst", "directors", "writers"], *crew],
    }
    return [write_gzip(folder / f"made-up.{name}.tsv.gz", tab_separated(rows)) for name, rows in tables.items()]


def _discogs(world: World, folder: Path) -> list[Path]:
    elements = {
        "artists": map(_discogs_artist, world.records("person", "band")),
        "masters": map(_discogs_master, world.records("work")),
    }
    return [
        write_gzip(folder / f"made-up.{root}.xml.gz", f"<{root}>\n{''.join(records)}</{root}>\n")
        for root, records in elements.items()
    ]


def _discogs_name(thing: Thing) -> str:
    return thing.name if thing.namesake_number == 1 else f"{thing.name} ({thing.namesake_number})"


def _discogs_artist(thing: Thing) -> str:
    relation = "groups" if thing.kind == "person" else "members"
    others = "".join(
        f'<name id="{other.identifier("discogs")}">{_discogs_name(other)}</name>'
        for other in thing.related_records("person", "band")
    )
    return (
        f"<artist><id>{thing.identifier('discogs')}</id><name>{_discogs_name(thing)}</name>"
        f"<profile>[b]Made up.[/b] From {thing.town}.</profile><urls><url>{thing.url}</url></urls>"
        f"{f'<{relation}>{others}</{relation}>' if others else ''}</artist>\n"
    )


def _discogs_master(thing: Thing) -> str:
    artists = "".join(
        f"<artist><id>{other.identifier('discogs')}</id><name>{_discogs_name(other)}</name></artist>"
        for other in thing.related_records("person", "band")
    )
    return (
        f'<master id="{thing.identifier("discogs")}"><artists>{artists}</artists>'
        f"<genres><genre>{thing.genre}</genre></genres><year>{thing.born.year}</year>"
        f"<title>{thing.name}</title><notes>Made up.</notes></master>\n"
    )


def _musicbrainz(world: World, folder: Path) -> list[Path]:
    artists, works = world.records("person", "band"), world.records("work")
    members = [(one, band) for band in world.records("band") for one in band.related_records("person")]
    # A thing's number serves as the key of its row in every table.
    tables: dict[str, tuple[int, Rows]] = {
        "area": (14, [[number, None, town] for number, town in enumerate(TOWNS, 1)]),
        "artist": (19, map(_musicbrainz_artist, artists)),
        "artist_credit_name": (5, [row for work in works for row in _musicbrainz_credit(work)]),
        "l_artist_artist": (
            9,
            [[key, _MEMBER_LINK, one.number, band.number] for key, (one, band) in enumerate(members, 1)],
        ),
        "l_artist_url": (9, [[each.number, _HOMEPAGE_LINK, each.number, each.number] for each in artists]),
        "link": (11, [[_MEMBER_LINK, 103], [_HOMEPAGE_LINK, 183]]),
        "release": (14, [[each.number, None, each.name, each.number, each.number] for each in works]),
        "release_group": (8, map(_musicbrainz_release_group, works)),
        "release_unknown_country": (4, [[each.number, *each.born.timetuple()[:3]] for each in works]),
        "url": (5, [[each.number, None, each.url] for each in artists]),
    }
    files = {"TIMESTAMP": f"{datetime.now(UTC).date()} 00:00:00+00\n", "SCHEMA_SEQUENCE": "31\n"}
    files |= {f"mbdump/{name}": copy_text(rows, width) for name, (width, rows) in tables.items()}
    return [write_tar_bz2(folder / "made-up.mbdump.tar.bz2", files)]


def _musicbrainz_artist(thing: Thing) -> list[object]:
    sort_name = ", ".join(reversed(thing.name.split(" ", 1)))
    type_number, gender = 1 if thing.kind == "person" else 2, {"male": 1, "female": 2}.get(thing.gender or "")
    return [
        *(thing.number, thing.identifier("musicbrainz"), thing.name, sort_name),
        *(*thing.born.timetuple()[:3], None, None, None),
        *(type_number, None, gender, "made up", 0, None, "f", TOWNS.index(thing.town) + 1),
    ]


def _musicbrainz_credit(work: Thing) -> Rows:
    artists = work.related_records("person", "band")
    return [[work.number, position, artist.number, artist.name] for position, artist in enumerate(artists)]


def _musicbrainz_release_group(work: Thing) -> list[object]:
    return [work.number, work.identifier("musicbrainz"), work.name, work.number, 1, "made up"]


_WRITERS: dict[str, Callable[[World, Path], list[Path]]] = {
    "imdb": _imdb,
    "discogs": _discogs,
    "musicbrainz": _musicbrainz,
}
