"""Import, train and link with no file in hand: local servers stand in for the catalogs and for Wikidata."""

import pytest

from catalink.demo.dumps import write_dumps
from catalink.demo.item_files import true_links
from catalink.demo.world import TRADES
from records.catalogs import get_entity
from tests.catalink.test_demo import WORLD, assert_right_links
from tests.importer.dump_server import serve_dumps
from tests.wikidata.entities import date, item
from tests.wikidata.servers import serve_wikidata


def as_item(thing, entity):
    claims = {"P569" if entity.kind == "person" else "P571": date(str(thing.born)), "P856": thing.url}
    claims |= {"P31": [*entity.classes] or "Q5", "P106": [*entity.occupations]}
    if thing.trade and TRADES[thing.trade] not in entity.occupations:
        claims["P106"].insert(0, TRADES[thing.trade])
    if thing.is_linked:
        claims[entity.collection.property] = thing.identifier(entity.catalog)
    return item(thing.qid, thing.name, **claims)


@pytest.mark.parametrize("names", [("imdb", "actor"), ("discogs", "musician"), ("musicbrainz", "band")], ids=str)
def test_no_file_is_needed(run, tmp_path, monkeypatch, names):
    entity = get_entity(*names)
    items = [as_item(thing, entity) for thing in WORLD.items(entity.kind)]
    with serve_dumps() as site, serve_wikidata(items) as wikidata:
        site.publish(entity.catalog, write_dumps(WORLD, entity.catalog, tmp_path / "published"))
        site.use(monkeypatch)
        wikidata.use(monkeypatch)

        run("importer", "import", entity.catalog)
        run("linker", "train", *names)
        run("linker", "link", *names, "--output", tmp_path / "links.csv")

    assert_right_links(tmp_path / "links.csv", true_links(WORLD, entity))
