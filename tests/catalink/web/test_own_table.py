"""A user's own table of places: no links to learn from, no pages, and identifiers of any form."""

import random

from catalink.web.app import make_app
from tests.catalink.test_own_catalogs import CHURCH, ODD, save
from tests.catalink.web.pages import asked, judge, parsed
from tests.catalink.web.test_reconciliation import ask, best, query
from tests.linker.world import made_up_word
from tests.wikidata.entities import item, position, write_dump


def test_places_are_reviewed_and_found_by_their_position(run, store, tmp_path):
    chance = random.Random(0)
    tids = [*ODD, *map(str, range(100, 200))]
    places = [(tid, f"{made_up_word(chance)} Chapel", 48 + n / 10, 9.5) for n, tid in enumerate(tids)]
    items = [item(f"Q{n + 1}", name, P31=CHURCH, P625=position(*at)) for n, (_, name, *at) in enumerate(places)]
    table = save(tmp_path / "chapels.csv", ["id", "name", "latitude", "longitude"], places)
    run("importer", "import", "chapels", "--dump", table, "--kind", "place", "--class", CHURCH)
    run("importer", "wikidata", "chapels", "place", "--dump", write_dump(tmp_path / "items.json", items))
    run("linker", "train", "chapels", "place", "--classifier", "em")
    run("linker", "link", "chapels", "place", "--classifier", "em")
    client, service = make_app(store).test_client(), "/reconcile/chapels/place"

    assert "chapels place" in client.get("/").text
    judge(client, ("Q5", ODD[4]), "unsure", "/review/chapels/place/doubtful")
    card = client.get("/review/chapels/place/unsure").text
    assert asked(card) == ("Q5", ODD[4]) and len(parsed(card).select(".card a")) == 1
    assert len(parsed(card).select("td.agrees[data-column='1']")) == 3  # the name, the latitude and the longitude

    origins = {"http://127.0.0.1:3333": 200, "http://localhost:3333": 200, "https://other.example": 403, "null": 403}
    assert {each: client.get(service, headers={"Origin": each}).status_code for each in origins} == origins
    assert client.get("/reconcile/imdb/person", headers={"Origin": "https://other.example"}).status_code == 200

    nearby = query("Old Chapel", P625="48.4001, 9.5")
    assert best(ask(client, service, nearby)) == [(ODD[4], False)]
    assert best(ask(client, f"{service}/wikidata", nearby)) == [("Q5", False)]
    assert places[4][1] in client.get(client.get(service).json["view"]["url"].replace("{{id}}", ODD[4])).text
