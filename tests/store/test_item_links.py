import pytest

from records.catalogs import get_entity
from store.edit_log import write_ahead
from store.item_links import ItemLinks
from store.ledger import RIGHT, UNDONE, UNSURE, WRONG, Action, Batch, Edit, State
from store.models import now
from store.parts import ITEM_REDIRECTS, holdings_of, items_of, links_of, redirects_of
from store.reviews import record_review
from tests.ingester.scenes import ACTOR, pair, put, tid

PEOPLE = ACTOR.collection


def held(links, *qids):
    found = links.of(qids or [f"Q{number}" for number in range(1, 20)])
    return {qid: [each for _, each in records] for qid, records in found.items()}


def put_holdings(store, *rows):
    put(store, holdings_of(PEOPLE), [{"qid": qid, "tid": each, "rank": rank} for qid, each, rank in rows])


def test_only_stated_and_confirmed_links_are_given(any_store):
    store, band = any_store, get_entity("discogs", "band")
    put(store, items_of(ACTOR), [{"id": "Q1", "identifiers": [f"P345:{tid(1)}", "P214:5"]}, {"id": "Q7"}])
    put(store, items_of(band), [{"id": "Q1", "identifiers": ["P1953:77"]}])
    put_holdings(store, (*pair(10), "normal"), (*pair(2), "normal"), (*pair(3), "deprecated"), (*pair(4), "normal"))
    put(
        store,
        links_of(ACTOR),
        [{"qid": "Q7", "tid": tid(7), "score": 0.999, "decision": "confident", "method": "model"}],
    )
    for number, verdict in {3: RIGHT, 4: WRONG, 5: RIGHT, 6: UNSURE}.items():
        record_review(store, PEOPLE, pair(number), verdict)
    links = ItemLinks(store)
    assert held(links) == {"Q1": [tid(1), "77"], "Q2": [tid(2)], "Q5": [tid(5)], "Q10": [tid(10)]}
    assert [collection for collection, _ in links.of(["Q1"])["Q1"]] == [PEOPLE, band.collection]


def test_a_verdict_or_an_import_counts_at_once(store):
    links = ItemLinks(store)
    assert held(links) == {}
    put_holdings(store, (*pair(1), "normal"))
    assert held(links) == {"Q1": [tid(1)]}
    record_review(store, PEOPLE, pair(1), WRONG)
    assert held(links) == {}
    record_review(store, PEOPLE, pair(1), UNDONE)
    assert held(links) == {"Q1": [tid(1)]}
    put_holdings(store, (*pair(2), "normal"), ("Q2", tid(3), "preferred"))
    assert held(links) == {"Q2": [tid(2), tid(3)]}


@pytest.mark.parametrize(("sandbox", "expected"), [(False, {}), (True, {"Q1": [tid(1)]})])
def test_a_link_that_we_took_off_wikidata_is_gone(store, sandbox, expected):
    put_holdings(store, (*pair(1), "normal"))
    links = ItemLinks(store)
    assert held(links)
    batch = Batch(id="b", catalog="imdb", collection=PEOPLE.name, entity="actor", task="ids", wiki="w", sandbox=sandbox)
    change = {"action": Action.DEPRECATE, "qid": "Q1", "property": "P345", "value": tid(1), "is_link": True}
    sent = {"statement_id": "s", "state": State.PENDING, "base_revision": 1, "sent_at": now()}
    write_ahead(store, batch, Edit(batch="b", number=1, **change, **sent))
    assert held(links) == expected


def test_a_cut_off_index_is_built_again(store):
    put_holdings(store, (*pair(1), "normal"))
    held(ItemLinks(store))
    (path,) = store.home.glob("cache/*/stated_links*")
    path.write_bytes(path.read_bytes()[:100])
    assert held(ItemLinks(store)) == {"Q1": [tid(1)]}


def test_merges_are_followed_on_both_sides(store):
    put_holdings(store, (*pair(1), "normal"), (*pair(2), "normal"))
    put(store, redirects_of(PEOPLE), [{"old_id": tid(2), "new_id": tid(8)}])
    put(store, ITEM_REDIRECTS, [{"old_id": "Q1", "new_id": "Q9"}])
    assert held(ItemLinks(store), "Q9", "Q2", "L1", "Q" + "9" * 30) == {"Q9": [tid(1)], "Q2": [tid(8)]}
    record_review(store, PEOPLE, pair(2), WRONG)
    assert held(ItemLinks(store), "Q2") == {}
