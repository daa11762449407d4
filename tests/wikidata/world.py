"""A small made-up Wikidata, with one of everything that is easy to read wrongly."""

import random

from records.catalogs import get_entity
from store.parts import items_of
from store.reading import read_part
from tests.wikidata.entities import (
    JULIAN,
    NO_VALUE,
    SOME_VALUE,
    date,
    deprecated,
    item,
    preferred,
    string,
    text,
)

ACTOR, FILM = get_entity("imdb", "actor"), get_entity("imdb", "audiovisual_work")
MUSICIAN, BAND = get_entity("discogs", "musician"), get_entity("discogs", "band")

CLASSES = [
    item("Q33999", "actor", P279="Q483501"),
    item("Q483501", "artist", P279="Q900"),
    item("Q900", "creator", P279="Q483501"),  # a cycle
    item("Q2405480", "voice actor", P279=["Q33999", SOME_VALUE]),
    item("Q901", "dubbing actor", P279="Q2405480"),
    item("Q902", "not an actor after all", P279=deprecated("Q33999")),
    item("Q177220", "singer", P279="Q639669"),
    item("Q11424", "film", P279="Q2431196"),
    item("Q903", "rock band", P279="Q215380"),
    item("Q904", "chemist", P279="Q905"),
]
WORLD = [
    item("Q800", "Northby", labels={"fr": "Northby", "de": "Nordbü"}),
    item(
        "Q1",
        labels={"ru": "Ада Вейл", "mul": "Ada Vale", "de": "Ada Vale"},
        aliases={"mul": ["A. Vale"], "ja": ["エイダ"]},
        descriptions={"af": "aktrise", "en": "voice actress"},
        sitelinks={"zh_yuewiki": "艾達", "enwiki": "Ada Vale (100% actress?)", "commonswiki": "Category:Ada"},
        P31="Q5",
        P106=["Q901", preferred("Q177220"), deprecated("Q904")],
        P21="Q6581072",
        P569=[date("1950-01-01"), preferred(date("1952-03-11"))],
        P570=SOME_VALUE,
        P19="Q800",
        P20="Q899",  # deleted
        P735="Q801",
        P734="Q802",
        P1477=text("Adelaide Vail"),
        P742=[string("Nightjar"), deprecated(string("Wrong"))],
        P345=["nm0000001", "nm10000001", deprecated("nm0000009")],
        P1953="11",
        P213=["0000000121707484", deprecated("0000000000000001")],
        P856=["https://ada.example/", deprecated("https://old.example/")],
    ),
    item("Q2", "Bo Lind", P106="Q33999", P345=NO_VALUE, P569=date("1901-00-00", 7), P463="Q30"),
    item("Q3", "Cato", P106="Q33999", P345=deprecated("nm0000003"), P569=date("-0044-03-15", calendar=JULIAN)),
    item("Q4", "Di Chemist", P106="Q904", P345="nm0000004"),
    item("Q6", "Ed Never", P106=[deprecated("Q33999"), "Q902"]),
    item("Q7", "Flo Fiction", P31="Q15632617", P106="Q33999"),
    item("Q8", "Gil Drum", P106="Q639669", P463="Q30", P1953=SOME_VALUE),
    *CLASSES,
    item("Q20", "Dawn", P31="Q11424", P345="tt0000020", P161=["Q1", "Q3"], P57="Q4", P577=date("1999-00-00", 9)),
    item("Q21", "Dusk", P31="Q11424", P345=deprecated("tt0000021"), P161="Q1", P136="Q803"),
    item("Q22", "Noon", P31="Q11424", P345="tt0000022", P161=deprecated("Q1")),
    item("Q30", "The Larks", P31="Q903", P1953="30", P527="Q1", P571=date("1970-00-00", 8), P740="Q800"),
    item("Q40", "First Songs", P31="Q2188189", P1954="40", P175="Q30"),
    item("Q801", labels={"mul": "Ada"}),
    item("Q802", labels={"uk": "Вейл"}),
    item("Q803", "drama"),
]


def changed(*entities, without=()):
    """`WORLD` with these entities added or replaced."""
    return [each for qid, each in {each["id"]: each for each in [*WORLD, *entities]}.items() if qid not in without]


def crowd(count, seed=1):
    """Generated actors with scattered QIDs, half of them linked, and their classes."""
    rng = random.Random(seed)
    numbers = [5, 55, *rng.sample(range(3_000_000, 99_000_000), count - 2)]
    people = [
        item(
            f"Q{number}",
            f"Person {number}",
            P106=rng.sample(["Q33999", "Q2405480", "Q901"], rng.randint(1, 2)),
            P345=f"nm{number:08d}" if number % 2 else None,
        )
        for number in numbers
    ]
    return people, CLASSES


def stored_items(store, entity=ACTOR):
    return {record["id"]: record for record in read_part(store, items_of(entity)).to_pylist()}


def stored_rows(store, part):
    return [tuple(row.values()) for row in read_part(store, part).to_pylist()]
