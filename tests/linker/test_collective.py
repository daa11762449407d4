import pyarrow as pa
import pytest

from linker.collective import in_linking_order
from linker.tasks import link, train
from records import schema
from records.catalogs import get_catalog, get_entity
from store.parts import holdings_of, items_of, links_of, records_of
from store.writing import replacing
from tests.linker.world import make_world

FILMS = get_entity("imdb", "audiovisual_work")
FILM, FILM_RECORD = "Q900001", "tt0900001"


def write(store, part, table, **details):
    with replacing(store) as replacement:
        return replacement.write(part, [table], source="made up", details=details)


@pytest.fixture
def namesakes(store):
    """An actor whose record only a film tells from a namesake's. The film's item names her, and is unlinked."""
    world = make_world(150, 0, 150)
    records = {record["id"]: record for record in world.records}
    for number, item in enumerate(world.items):
        record = records[item["identifiers"][0].removeprefix("P345:")]
        item["related"] = record["related"] = [f"tt1{number:06d}"]
        if number % 2:
            world.records.append(record | {"id": f"nm8{number:06d}", "related": ["tt0000001"]})
    facts = {"born": ["1950"], "occupations": ["Q33999"]}
    world.add_record("Ada Example", related=["tt0000002"], **facts)
    tid, qid = world.add_record("Ada Example", related=[FILM_RECORD], **facts), world.add_item("Ada Example", **facts)
    train(store, world.save(store).entity)
    write(store, items_of(FILMS), schema.from_rows([{"id": FILM, "extras": [f"{schema.UNLINKED_RELATED}:{qid}"]}]))
    return world, qid, tid


@pytest.mark.parametrize("state", ["confident", "uncertain", "from an old dump", "rejected"])
def test_only_a_standing_confident_link_of_a_film_settles_its_actor(store, namesakes, state):
    world, qid, tid = namesakes
    dump = write(store, records_of(FILMS.collection), schema.from_rows([{"id": FILM_RECORD}]))
    row = {"qid": FILM, "tid": FILM_RECORD, "score": 1.0, "method": "model"}
    row["decision"] = "uncertain" if state == "uncertain" else "confident"
    write(store, links_of(FILMS), pa.Table.from_pylist([row]), imports=["old" if "old" in state else dump.token])
    if state == "rejected":
        write(
            store,
            holdings_of(FILMS.collection),
            pa.table({"qid": [FILM], "tid": [FILM_RECORD], "rank": ["deprecated"]}),
        )
    link(store, world.entity)
    found = world.links(store)[qid]
    assert (found["tid"] == tid and found["score"] > 0.8) == (state == "confident")


def test_works_come_first_and_people_last():
    ordered = in_linking_order(get_catalog("discogs").entities.values())
    assert [entity.name for entity in ordered] == ["musical_work", "band", "musician"]
