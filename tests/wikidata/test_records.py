"""What entities become, read live and from a dump."""

import pytest

from records.catalogs import all_entities
from store.database import Store
from store.known_links import known_links
from store.parts import SUBCLASSES, holdings_of
from store.reading import part_of
from tests.wikidata.entities import deprecated, item, write_dump
from tests.wikidata.world import ACTOR, BAND, FILM, MUSICIAN, WORLD, changed, stored_items, stored_rows
from wikidata.items import fetch_items, import_items


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    store = Store(folder)
    import_items(store, all_entities(), write_dump(folder / "all.json.gz", WORLD))
    return store


def test_the_live_services_give_what_the_dump_gives(read, any_store, wikidata):
    fetch_items(any_store, all_entities())
    parts = [part_of(each) for each in read.imports()]
    assert len(parts) > 10
    for part in parts:
        assert stored_rows(any_store, part) == stored_rows(read, part), part


def test_subclasses_and_every_accepted_occupation_select_an_item(read):
    assert list(stored_items(read)) == ["Q1", "Q2", "Q3"]
    assert list(stored_items(read, MUSICIAN)) == ["Q1", "Q8"]
    assert list(stored_items(read, FILM)) == ["Q20", "Q21", "Q22"]


def test_a_whole_record(read):
    assert stored_items(read)["Q1"] == {
        "id": "Q1",
        "kind": "person",
        "names": ["Ada Vale", "Ада Вейл", "A. Vale", "エイダ", "Adelaide Vail", "Nightjar"],
        "born": ["1952-03-11"],
        "died": [],
        "gender": "female",
        "birth_places": ["Northby", "Nordbü"],
        "death_places": [],
        "places": [],
        "urls": [
            "https://en.wikipedia.org/wiki/Ada_Vale_(100%25_actress%3F)",
            "https://commons.wikimedia.org/wiki/Category:Ada",
            "https://zh-yue.wikipedia.org/wiki/艾達",
            "https://ada.example/",
        ],
        "identifiers": ["P1953:11", "P213:0000000121707484", "P345:nm0000001", "P345:nm10000001"],
        "occupations": ["Q177220", "Q901"],
        "genres": [],
        "descriptions": ["voice actress", "aktrise"],
        "related": ["tt0000020"],
        "latitude": None,
        "longitude": None,
        "extras": [
            "given_name:Ada",
            "family_name:Вейл",
            "P31:Q5",
            "P19:Q800",
            "P20:Q899",
            "related_item:Q20:tt0000020",
        ],
    }


def test_vague_julian_and_bc_dates(read):
    items = stored_items(read)
    assert items["Q2"]["born"] == ["19XX"]
    assert items["Q3"]["born"] == ["-0044-03-13"]
    assert "julian:P569:-0044-03-15" in items["Q3"]["extras"]


def test_no_value_is_noted_and_an_unknown_value_is_nothing(read):
    assert stored_items(read)["Q2"]["extras"] == ["novalue:P345"]
    unknown = stored_items(read, MUSICIAN)["Q8"]
    assert unknown["identifiers"] == []
    assert unknown["extras"] == ["related_item:Q30:30"]


def test_a_deprecated_identifier_is_a_wrong_link_and_any_holder_takes_one(read):
    assert stored_items(read)["Q3"]["identifiers"] == []
    assert stored_rows(read, holdings_of(ACTOR.collection)) == [
        ("Q1", "nm0000001", "normal"),
        ("Q1", "nm0000009", "deprecated"),
        ("Q1", "nm10000001", "normal"),
        ("Q3", "nm0000003", "deprecated"),
        ("Q4", "nm0000004", "normal"),
    ]
    known = known_links(read, ACTOR)
    assert set(known.right["tid"].to_pylist()) == {"nm0000001", "nm10000001"}
    assert set(known.wrong["tid"].to_pylist()) == {"nm0000003", "nm0000009"}
    assert "nm0000004" in known.taken["tid"].to_pylist()


def test_works_and_bands(read):
    films, band = stored_items(read, FILM), stored_items(read, BAND)["Q30"]
    assert (films["Q20"]["born"], films["Q20"]["related"]) == (
        ["1999"],
        ["nm0000001", "nm10000001", "nm0000004"],
    )
    assert films["Q21"]["genres"] == ["drama"]
    assert films["Q22"]["related"] == []
    assert (band["born"], band["birth_places"][0], band["related"]) == (["197X"], "Northby", ["11", "40"])
    assert stored_items(read, MUSICIAN)["Q1"]["related"] == ["30"]  # stated on the band alone


@pytest.mark.parametrize("live", [True, False])
def test_related_items_without_an_identifier_are_named_up_to_a_cap(store, wikidata, tmp_path, live):
    crowd = [f"Q{number}" for number in range(1000, 1100)]
    world = changed(
        item("Q23", "Epic", P31="Q11424", P161=["Q1", "Q23", deprecated("Q6"), *crowd], P57=["Q2", "Q1000"]),
        item("Q31", "The Wrens", P31="Q903", P527=["Q1", "Q8"]),
        item("Q9", "Hal Bass", P106="Q639669", P463=["Q30", "Q31"]),
    )
    wikidata.load(world)
    entities = [FILM, BAND, MUSICIAN]
    fetch_items(store, entities) if live else import_items(store, entities, write_dump(tmp_path / "all.json", world))

    def unlinked(entity, qid):
        extras = (each.partition(":") for each in stored_items(store, entity)[qid]["extras"])
        return [value for tag, _, value in extras if tag == "unlinked_related"]

    assert unlinked(FILM, "Q23") == ["Q2", *crowd[:49]]
    assert unlinked(FILM, "Q20") == ["Q3"]  # whose only identifier is deprecated
    assert unlinked(BAND, "Q31") == ["Q8"]
    assert unlinked(MUSICIAN, "Q9") == ["Q31"]


def test_the_hierarchy_runs_below_the_declared_classes_and_above_the_occupations(read):
    assert set(stored_rows(read, SUBCLASSES)) == {
        ("Q901", "Q2405480"),
        ("Q2405480", "Q33999"),
        ("Q33999", "Q483501"),
        ("Q483501", "Q900"),
        ("Q900", "Q483501"),
        ("Q177220", "Q639669"),
        ("Q11424", "Q2431196"),
        ("Q903", "Q215380"),
    }
