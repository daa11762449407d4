"""IMDb's datasets: their columns, and what their rows become."""

import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import pyarrow as pa
import pyarrow.compute as pc

from importer.blocks import keep_identified
from importer.columns import listed_values, translated
from records import dates, lists
from records.catalogs import WORKS, get_catalog
from records.schema import TEXTS, TYPE
from store.parts import Part, records_of
from store.row_models import AlternativeTitle, Credit

_PEOPLE, _WORKS = (get_catalog("imdb").collections[name] for name in ("people", WORKS))
_PROFESSIONS = tomllib.loads(files("importer").joinpath("data/imdb_professions.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Dataset:
    name: str
    part: Part
    convert: Callable[[pa.Table, Counter[str]], pa.Table]
    texts: tuple[str, ...]
    numbers: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.texts + self.numbers + self.unused


def _people(rows: pa.Table, skipped: Counter[str]) -> pa.Table:
    rows = keep_identified(rows, "nconst", _PEOPLE, skipped)
    occupations, genders = _trades(lists.whole(rows["primaryProfession"]))
    return pa.table(
        {
            "id": rows["nconst"],
            "kind": pa.repeat("person", len(rows)),
            "names": lists.singletons(rows["primaryName"]),
            "born": dates.from_columns(rows["birthYear"]),
            "died": dates.from_columns(rows["deathYear"]),
            "gender": genders,
            "occupations": occupations,
            "related": _split(rows["knownForTitles"]),
        }
    )


def _trades(professions: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Occupations and gender, worked out once for each distinct list of professions."""
    encoded = professions.fill_null("").dictionary_encode()
    listed = _split(encoded.dictionary)
    occupations, genders = (
        lists.distinct(lists.replace_values(listed, translated(listed.flatten(), _PROFESSIONS[table])))
        for table in ("occupations", "genders")
    )
    # Someone listed as both actor and actress has no known gender.
    genders = lists.firsts(lists.keep(genders, (lists.lengths(genders) == 1)[lists.flatten(genders)[1]]))
    return occupations.cast(TEXTS).take(encoded.indices), genders.take(encoded.indices)


def _works(rows: pa.Table, skipped: Counter[str]) -> pa.Table:
    rows = keep_identified(rows, "tconst", _WORKS, skipped)
    original = pc.if_else(
        pc.equal(rows["primaryTitle"], rows["originalTitle"]).fill_null(False), None, rows["originalTitle"]
    )
    return pa.table(
        {
            "id": rows["tconst"],
            "kind": pa.repeat("work", len(rows)),
            "names": listed_values(rows["primaryTitle"], original),
            "born": dates.from_columns(rows["startYear"]),
            "died": dates.from_columns(rows["endYear"]),
            "genres": _split(rows["genres"]),
            "extras": lists.with_tag(lists.singletons(rows["titleType"]), TYPE),
        }
    )


def _alternative_titles(rows: pa.Table, skipped: Counter[str]) -> pa.Table:
    return keep_identified(rows, "titleId", _WORKS, skipped).rename_columns(["work", "title"])


def _principals(rows: pa.Table, skipped: Counter[str]) -> pa.Table:
    rows = keep_identified(keep_identified(rows, "tconst", _WORKS, skipped), "nconst", _PEOPLE, skipped)
    return rows.rename_columns(["work", "contributor", "role"])


def _crew(rows: pa.Table, skipped: Counter[str]) -> pa.Table:
    credits = []
    for role in ("director", "writer"):
        people, owners = lists.flatten(_split(rows[f"{role}s"]))
        columns = [rows["tconst"].take(owners), people, pa.repeat(role, len(people))]
        credits.append(pa.table(columns, names=["tconst", "nconst", "category"]))
    return _principals(pa.concat_tables(credits), skipped)


def _split(column: pa.Array) -> pa.Array:
    return lists.without_nulls(pc.split_pattern(lists.whole(column), ","))


DATASETS = (
    Dataset(
        "name.basics",
        records_of(_PEOPLE),
        _people,
        texts=("nconst", "primaryName", "primaryProfession", "knownForTitles"),
        numbers=("birthYear", "deathYear"),
    ),
    Dataset(
        "title.basics",
        records_of(_WORKS),
        _works,
        texts=("tconst", "titleType", "primaryTitle", "originalTitle", "genres"),
        numbers=("startYear", "endYear"),
        unused=("isAdult", "runtimeMinutes"),
    ),
    Dataset(
        "title.akas",
        Part("imdb", "alternative_titles", AlternativeTitle),
        _alternative_titles,
        texts=("titleId", "title"),
        unused=("ordering", "region", "language", "types", "attributes", "isOriginalTitle"),
    ),
    Dataset(
        "title.principals",
        Part("imdb", "principals", Credit),
        _principals,
        texts=("tconst", "nconst", "category"),
        unused=("ordering", "job", "characters"),
    ),
    Dataset("title.crew", Part("imdb", "crew", Credit), _crew, texts=("tconst", "directors", "writers")),
)
