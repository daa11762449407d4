"""IMDb's people and titles."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from records import dates, lists
from records.catalogs import get_catalog
from runtime.files import line_blocks, open_dump
from runtime.parallel import read_ahead
from store.database import Store
from store.models import Import
from store.parts import records_of
from store.writing import replacing

_PROFESSIONS = dict(
    pair.split(":")
    for pair in """actor:Q33999 actress:Q33999 animation_department:Q266569 art_department:Q483501 art_director:Q706364
    assistant_director:Q1757008 camera_department:Q1208175 casting_department:Q1049296 casting_director:Q1049296
    cinematographer:Q222344 composer:Q36834 costume_department:Q59341113 costume_designer:Q1323191 director:Q2526255
    editor:Q7042855 electrical_department:Q165029 executive:Q978044 location_management:Q1093536
    make_up_department:Q935666 manager:Q2462658 music_department:Q639669 soundtrack:Q639669 music_artist:Q639669
    producer:Q3282637 production_department:Q2867219 production_designer:Q2962070 production_manager:Q21292974
    publicist:Q4178004 script_department:Q1263187 set_decorator:Q6409989 sound_department:Q128124
    special_effects:Q21560152 stunts:Q465501 talent_agent:Q1344174 transportation_department:Q352388
    visual_effects:Q1224742 writer:Q28389""".split()
)


def import_basics(store: Store, dumps: Sequence[Path]) -> list[Import]:
    collections = get_catalog("imdb").collections
    with replacing(store) as replacement:
        for dump in dumps:
            skipped: Counter[str] = Counter()
            name, convert = ("people", _people) if "name" in dump.name else ("works", _titles)
            batches = read_ahead(map(convert, _rows(dump, skipped)))
            replacement.write(records_of(collections[name]), batches, source=str(dump), skipped=skipped)
    return replacement.imports


def _rows(path: Path, skipped: Counter[str]) -> Iterator[pa.Table]:
    def skip(_row: object) -> str:
        skipped["wrong number of columns"] += 1
        return "skip"

    with open_dump(path) as stream:
        header = stream.readline().decode().split()
        for block in line_blocks(stream, path, 16 << 20, 1 << 20):
            yield pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(column_names=header, use_threads=False, block_size=len(block)),
                pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=skip),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(header, pa.string()),
                    null_values=["\\N", ""],
                    strings_can_be_null=True,
                ),
            )


def _split(column: pa.ChunkedArray) -> pa.Array:
    return lists.without_nulls(pc.split_pattern(lists.whole(column), ","))


def _people(rows: pa.Table) -> pa.Table:
    encoded = pc.dictionary_encode(lists.whole(rows["primaryProfession"]).fill_null(""))
    professions = [text.split(",") for text in encoded.dictionary.to_pylist()]
    occupations = [
        list(dict.fromkeys(_PROFESSIONS[p] for p in each if p in _PROFESSIONS)) for each in professions
    ]
    genders = ["female" if "actress" in each else "male" if "actor" in each else None for each in professions]
    return pa.table(
        {
            "id": rows["nconst"],
            "names": lists.singletons(rows["primaryName"]),
            "born": dates.from_columns(rows["birthYear"].cast(pa.int32())),
            "died": dates.from_columns(rows["deathYear"].cast(pa.int32())),
            "gender": pa.array(genders, pa.string()).take(encoded.indices),
            "occupations": pa.array(occupations, pa.list_(pa.string())).take(encoded.indices),
            "related": _split(rows["knownForTitles"]),
        }
    )


def _titles(rows: pa.Table) -> pa.Table:
    titles = lists.concatenate(
        lists.singletons(rows["primaryTitle"]), lists.singletons(rows["originalTitle"])
    )
    return pa.table(
        {
            "id": rows["tconst"],
            "kind": pa.repeat("work", len(rows)),
            "names": lists.distinct(titles),
            "born": dates.from_columns(rows["startYear"].cast(pa.int32())),
            "died": dates.from_columns(rows["endYear"].cast(pa.int32())),
            "genres": _split(rows["genres"]),
            "extras": lists.with_tag(lists.singletons(rows["titleType"]), "type"),
        }
    )
