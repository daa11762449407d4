"""The Reconciliation Service API, in both directions."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug.exceptions import HTTPException

from catalink.web.queries import fields_by_property, read_batch
from linker.serving.desk import NO_PAIRS, Desk
from linker.tasks import candidates_of
from records import lists
from tests.catalink.web.conftest import HOSTILE
from tests.catalink.web.pages import judge, parsed
from tests.ingester.scenes import ACTOR

RECORDS, ITEMS = "/reconcile/imdb/person", "/reconcile/imdb/person/wikidata"


def query(name, **properties):
    return {"query": name, "properties": [{"pid": pid, "v": value} for pid, value in properties.items()]}


def ask(client, path, *queries):
    reply = client.post(path, data={"queries": json.dumps({f"q{at}": each for at, each in enumerate(queries)})})
    assert reply.status_code == 200, reply.text
    return [reply.json[f"q{at}"]["result"] for at in range(len(queries))]


def best(results):
    return [(each[0]["id"], each[0]["match"]) if each else None for each in results]


def test_a_request_finds_the_pairs_and_features_that_link_finds(world, store):
    desk = Desk(store, world.entity)
    items = desk.unlinked
    batch = candidates_of(desk.job, items, desk.job.backlinks_among(lists.whole(items["id"])))
    found = desk.find(items, desk.job.closed, NO_PAIRS).pairs
    assert found.tid.equals(batch.tid) and np.array_equal(found.candidates.item, batch.candidates.item)
    pd.testing.assert_frame_equal(found.features, batch.features)


@pytest.mark.parametrize(("path", "side"), [(RECORDS, 1), (ITEMS, 0)])
def test_only_a_confident_link_is_a_match(client, cases, path, side):
    plain, facts = cases["plain"][side], {"P106": {"id": "Q33999", "name": "actor"}, "P21": "female"}
    results = ask(
        client,
        path,
        query("Quentina Wharf", P569="1950-02-03T00:00:00Z", **facts),
        query("WHARF, Quentina", P569=1950.0, P106="film actress", P21="F"),
        query("Quentina Wharf", P569=1950, **facts) | {"limit": 1},
        query("Quentina Wharf"),
        query("Quentina Wharf", P569="1970", **facts),
        query("Quentina Wharf", P569="long ago", **facts),
        query(""),
    )
    assert best(results) == [(plain, True)] * 3 + [(plain, False)] * 3 + [None]
    assert "nothing agrees but the name" in results[3][0]["description"]
    assert results[0][0].keys() == {"id", "name", "description", "type", "score", "match"}


def test_a_query_for_another_type_is_no_match(client, cases):
    sure = query("Quentina Wharf", P569="1950", P106="Q33999") | {"limit": 2.0, "type_strict": "should"}
    types = ["person", "Q5", ["band", "Q33999"], {"id": "person"}, [], "", "band", ["Q515"]]
    results = ask(client, RECORDS, *(sure | {"type": each} for each in types))
    assert best(results) == [(cases["plain"][1], True)] * 6 + [(cases["plain"][1], False)] * 2
    assert "the type asked for is not person" in results[-1][0]["description"]


def test_twins_are_no_match_until_an_identifier_settles_it(client, cases):
    _, one, other = cases["tie"]
    asked = query("Wilhelmina Ashcroft", P569="1950", P106="Q33999")
    tied, named, alone = ask(
        client, RECORDS, asked, query(asked["query"], P345=other), {"properties": [{"pid": "P345", "v": one}]}
    )
    assert {each["id"] for each in tied[:2]} == {one, other} and not any(each["match"] for each in tied)
    assert best([named, alone]) == [(other, True), (one, True)]


def test_an_identifier_finds_the_item_that_holds_it_and_never_a_rejected_one(client, world, cases):
    linked, plain = world.items[0], query("Quentina Wharf", P569="1950", P106="Q33999", P345=cases["plain"][1])
    judge(client, cases["plain"], "wrong")
    held, rejected, other = ask(
        client,
        ITEMS,
        query("Any Name", P345=world.records[0]["id"]),
        plain,
        query(linked["names"][0], P569=linked["born"], P345="nm7654321"),
    )
    assert best([held]) == [(linked["id"], True)]
    assert cases["plain"][0] not in str(rejected) and f"'{linked['id']}'" not in str(other)


@pytest.mark.parametrize("path", [RECORDS, ITEMS])
def test_an_answer_is_the_same_alone_in_a_batch_and_among_other_clients(client, world, path):
    queries = [query(item["names"][0], P569=item["born"]) for item in world.items[:12]] + [query("Квентина Варф")]
    together = ask(client, path, *queries, queries[0])[:-1]
    with ThreadPoolExecutor(4) as clients:
        alone = list(clients.map(lambda each: ask(client.application.test_client(), path, each)[0], queries))
    assert alone == together
    assert all([each["score"] for each in found] == sorted(each["score"] for each in found)[::-1] for found in alone)


@pytest.mark.parametrize(("path", "side"), [(RECORDS, 1), (ITEMS, 0)])
def test_the_manifest_leads_to_suggestions_and_previews(client, cases, path, side):
    manifest, odd = client.get(path).json, cases["odd"][side]
    assert manifest["versions"] == ["0.2"] and manifest["view"]["url"].count("{{id}}") == 1

    def suggested(subject, prefix):
        address = manifest["suggest"][subject]["service_url"] + manifest["suggest"][subject]["service_path"]
        return [each["id"] for each in client.get(address, query_string={"prefix": prefix}).json["result"]]

    assert suggested("entity", "yolanda quir")[0] == suggested("entity", odd)[0] == odd
    assert (suggested("property", "date of b"), suggested("type", "per")) == (["P569"], ["person"])
    preview = parsed(client.get(manifest["preview"]["url"].replace("{{id}}", odd)).text)
    assert HOSTILE in preview.text and not preview.select("img, script") and len(preview.select("a")) == 1
    assert client.get(f"{path}/preview?id=nothing").status_code == 404


@pytest.mark.parametrize(
    ("queries", "code", "reason"),
    [
        ("{", 400, "cannot read the queries"),
        ("[]", 400, "Expected `object`"),
        ('{"a": {}}', 400, "neither `query` nor `properties`"),
        ('{"a": {"query": "x", "limit": -1}}', 400, "limit"),
        ('{"a": {"query": "x", "properties": [{"pid": "P999999", "v": 1}]}}', 400, "no use for the property"),
        ('{"a": {"query": "x", "type": ' + "[" * 5000 + "]" * 5000 + "}}", 400, "cannot read the queries"),
        (json.dumps({"a": {"query": "x" * 2001}}), 400, "length <= 2000"),
        (json.dumps({"a": query("x", P742=["y"] * 51)}), 413, "more than 50 values"),
        (json.dumps(dict.fromkeys(range(101), query("x"))), 413, "at most 100 queries"),
        ("x" * 1_000_001, 413, "at most 1,000,000 bytes"),
        (None, 400, "form field `queries`"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_batch_is_refused_with_its_reason(client, queries, code, reason):
    reply = client.post(RECORDS, data={} if queries is None else {"queries": queries})
    assert reply.status_code == code and reason in reply.json["error"]
    assert reply.headers["Access-Control-Allow-Origin"] == "*"


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("+1952-03-11T00:00:00Z", "1952-03-11"),
        ("+1952-00-00T00:00:00Z", "1952"),
        ("11 March 1952", "1952-03-11"),
        ("25/03/1952", "1952-03-25"),
        ("03/25/1952", "1952-03-25"),
        ("11/03/1952", "1952"),
        (1952.0, "1952"),
    ],
)
def test_dates_are_read_as_people_write_them(written, date):
    batch = read_batch(json.dumps({"a": query("x", P569=written)}), ACTOR)
    assert batch.records["born"].to_pylist() == [[date]]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "name"]), inner),
    max_leaves=4,
)


@given(st.text(), st.dictionaries(st.sampled_from(sorted(fields_by_property(ACTOR))), VALUES, max_size=4))
def test_any_query_is_read_or_refused(name, properties):
    try:
        assert len(read_batch(json.dumps({"a": query(name, **properties)}), ACTOR).records) == 1
    except HTTPException as error:
        assert 400 <= error.code < 500


def test_a_rejection_holds_from_the_next_query_on(client, cases):
    named = query("Quentina Wharf", P569="1950", P345=cases["plain"][1], P106="Q33999")
    assert best(ask(client, ITEMS, named)) == [(cases["plain"][0], True)]
    judge(client, cases["plain"], "wrong")
    assert best(ask(client, ITEMS, named)) != [(cases["plain"][0], True)]
