"""Fetching: what is asked, what is asked again, and what faults do."""

import random
import time

import pytest

from runtime.errors import CatalinkError
from store.parts import ITEM_REDIRECTS, SUBCLASSES, holdings_of
from tests.wikidata.entities import deprecated, item, write_dump
from tests.wikidata.world import ACTOR, BAND, WORLD, changed, crowd, stored_items, stored_rows
from wikidata.api import ApiError, call, get_entities, open_paced_client
from wikidata.items import ensure_items, fetch_items, import_items, refresh_items
from wikidata.sparql import QueryService, TimedOut


def fetched(wikidata):
    return [qid for each in wikidata.requests if "claims" in each.parameters.get("props", "") for qid in each.ids]


def queries(wikidata):
    return [each.parameters["query"] for each in wikidata.requests if each.service == "sparql"]


def tokens(store):
    return {each.part: each.token for each in store.imports()}


def once(service, fault):
    faults = [fault]
    return lambda request: faults.pop() if faults and request.service == service else None


def test_the_command_fetches_and_names_the_operator(run, wikidata):
    assert "imdb_actor: 3 rows" in run("importer", "wikidata", "imdb", "actor").stdout
    assert {each.service for each in wikidata.requests} == {"sparql", "api"}
    assert all(each.agent.endswith("(operator@example.org)") for each in wikidata.requests)


def test_a_query_with_too_large_a_result_is_split(wikidata, monkeypatch):
    query = ("item", "id"), "?item wdt:P345 ?id"
    assert len(QueryService().select(*query, can_split=True)) > 2
    monkeypatch.setattr("wikidata.sparql.LARGEST_REPLY", 300)
    with pytest.raises(TimedOut):
        QueryService().select(*query, can_split=True)


def test_too_large_a_reply_of_the_api_is_refused(wikidata, monkeypatch):
    monkeypatch.setattr("runtime.http.LARGEST_REPLY", 100)
    with open_paced_client() as client, pytest.raises(CatalinkError, match="over the limit"):
        list(get_entities(client, ["Q1"]))


def test_without_a_contact_nothing_is_sent(run, wikidata, monkeypatch):
    monkeypatch.delenv("CATALINK_CONTACT")
    assert "set CATALINK_CONTACT" in run("importer", "wikidata", "imdb", "actor", code=1).stderr
    assert not wikidata.requests


def test_items_are_fetched_only_if_none_are_stored(store, wikidata):
    first = ensure_items(store, ACTOR)
    wikidata.requests.clear()
    assert (first.rows, ensure_items(store, ACTOR).token) == (3, first.token)
    assert not wikidata.requests


def test_items_from_a_file_never_cause_a_request(store, wikidata, tmp_path):
    (tmp_path / "items.jsonl").write_text('{"qid": "Q1", "name": ["Ada"]}\n')
    for path in (tmp_path / "items.jsonl", write_dump(tmp_path / "all.json", WORLD)):
        (stored,) = import_items(store, [ACTOR], path)
        assert refresh_items(store, ACTOR).token == ensure_items(store, ACTOR).token == stored.token
    assert not wikidata.requests


@pytest.mark.parametrize("versions", [True, False])
def test_a_later_fetch_takes_only_what_changed(store, wikidata, versions):
    wikidata.load(WORLD, versions=versions)
    refresh_items(store, ACTOR)
    before = tokens(store)
    wikidata.requests.clear()
    refresh_items(store, ACTOR)
    assert (tokens(store), fetched(wikidata)) == (before, [])
    assert not any("P279" in query for query in queries(wikidata))

    edits = item("Q2", "Bo Lindh", P106="Q33999", revision=2), item("Q9", "New Face", P106="Q901")
    wikidata.load(changed(*edits, item("Q3", "Cato", P106="Q904", revision=2)), versions=versions)
    refresh_items(store, ACTOR)
    assert sorted(fetched(wikidata)) == ["Q2", "Q3", "Q9"]
    names = {qid: record["names"][0] for qid, record in stored_items(store).items()}
    assert names == {"Q1": "Ada Vale", "Q2": "Bo Lindh", "Q9": "New Face"}


def test_a_new_credit_reaches_an_item_that_did_not_change(store, wikidata):
    refresh_items(store, ACTOR)
    wikidata.load(changed(item("Q23", "Night", P345="tt0000023", P161="Q2")))
    refresh_items(store, ACTOR)
    assert stored_items(store)["Q2"]["related"] == ["tt0000023"]


def test_a_second_entity_leaves_the_hierarchy_of_the_first(store, wikidata):
    refresh_items(store, ACTOR)
    before = tokens(store)["subclasses"]
    refresh_items(store, BAND)
    assert tokens(store)["subclasses"] == before
    assert ("Q33999", "Q483501") in stored_rows(store, SUBCLASSES)


def test_an_old_hierarchy_is_fetched_anew(store, wikidata, monkeypatch):
    refresh_items(store, ACTOR)
    wikidata.load(changed(item("Q901", "dubbing actor", revision=2)))
    monkeypatch.setenv("CATALINK_WIKIDATA_KEEP_DAYS", "0")
    refresh_items(store, ACTOR)
    assert list(stored_items(store)) == ["Q2", "Q3"]
    assert ("Q901", "Q2405480") not in stored_rows(store, SUBCLASSES)


def test_merges_accumulate_and_follow_chains(store, wikidata):
    refresh_items(store, ACTOR)
    wikidata.load(changed(without=["Q3"]), {"Q3": "Q2"})
    refresh_items(store, ACTOR)
    assert stored_rows(store, ITEM_REDIRECTS) == [("Q3", "Q2")]
    wikidata.load(changed(without=["Q2", "Q3"]), {"Q2": "Q1", "Q3": "Q1"})
    refresh_items(store, ACTOR)
    assert stored_rows(store, ITEM_REDIRECTS) == [("Q2", "Q1"), ("Q3", "Q1")]
    assert list(stored_items(store)) == ["Q1"]
    wikidata.load(WORLD)
    refresh_items(store, ACTOR)
    assert stored_rows(store, ITEM_REDIRECTS) == []


def test_the_api_overrules_a_lagging_query_service(store, wikidata):
    wikidata.entities["Q1"] = item("Q1", "Ada Vale", P106="Q33999", P345=deprecated("nm0000001"), revision=2)
    del wikidata.entities["Q2"], wikidata.entities["Q3"]
    wikidata.redirects["Q2"] = "Q1"
    refresh_items(store, ACTOR)
    assert list(stored_items(store)) == ["Q1"]
    assert stored_rows(store, ITEM_REDIRECTS) == [("Q2", "Q1")]
    holdings = stored_rows(store, holdings_of(ACTOR.collection))
    assert holdings == [("Q1", "nm0000001", "deprecated"), ("Q4", "nm0000004", "normal")]


def test_a_malformed_entity_is_skipped_and_counted(store, wikidata):
    wikidata.entities["Q2"] = {"id": "Q2", "claims": {"P106": "actor"}}
    assert refresh_items(store, ACTOR).skipped == {"malformed entity": 1}
    assert list(stored_items(store)) == ["Q1", "Q3"]


def test_mostly_malformed_entities_do_not_replace_the_items(store, wikidata):
    before = refresh_items(store, ACTOR)
    wikidata.load(changed(*(item(qid, P106="Q33999", revision=2) for qid in ("Q2", "Q3"))))
    wikidata.entities |= {qid: {"id": qid, "claims": "changed"} for qid in ("Q2", "Q3")}
    with pytest.raises(CatalinkError, match="2 of 3 rows are bad"):
        refresh_items(store, ACTOR)
    assert ensure_items(store, ACTOR).token == before.token


@pytest.mark.parametrize("fault", ["cut", "timeout", "qlever_timeout", "dropped_midway"])
def test_a_timeout_splits_the_query(store, wikidata, fault):
    wikidata.fault = once("sparql", fault)
    refresh_items(store, ACTOR)
    assert list(stored_items(store)) == ["Q1", "Q2", "Q3"]
    assert queries(wikidata).count(queries(wikidata)[0]) == 1


@pytest.mark.parametrize("fault", ["429", "503", "dropped", "page"])
def test_a_passing_fault_repeats_the_query(store, wikidata, fault):
    wikidata.fault = once("sparql", fault)
    assert refresh_items(store, ACTOR).rows == 3
    assert queries(wikidata)[0] == queries(wikidata)[1]


@pytest.mark.parametrize(
    ("service", "fault", "message"),
    [
        ("sparql", "cut", "even the smallest slice of the query is too large or times out, after 6 attempts"),
        ("sparql", "429", "HTTP 429, after 6 attempts"),
        ("sparql", "403", "HTTP 403"),
        ("sparql", "page", "not SPARQL results"),
        ("sparql", "dropped", "after 6 attempts"),
        ("api", "503", "HTTP 503, after 6 attempts"),
        ("api", "cut", "cut off"),
        ("api", "dropped_midway", "after 6 attempts"),
        ("api", "maxlag", "still lag"),
    ],
)
def test_a_lasting_fault_ends_in_an_error_and_changes_nothing(store, wikidata, monkeypatch, service, fault, message):
    monkeypatch.setenv("CATALINK_WIKIDATA_LAG_PATIENCE", "0")
    refresh_items(store, ACTOR)
    before = tokens(store)
    wikidata.load(changed(item("Q9", "New Face", P106="Q901")))
    wikidata.fault = lambda request: fault if request.service == service else None
    with pytest.raises(CatalinkError, match=message):
        refresh_items(store, ACTOR)
    assert tokens(store) == before


def test_an_empty_service_does_not_wipe_out_the_items(store, wikidata):
    before = refresh_items(store, ACTOR)
    wikidata.load([])
    wikidata.entities = {each["id"]: each for each in WORLD}
    with pytest.raises(CatalinkError, match="has no items for imdb actor"):
        refresh_items(store, ACTOR)
    assert ensure_items(store, ACTOR).token == before.token


def test_what_an_empty_service_said_is_not_remembered(store, wikidata):
    wikidata.load([])
    with pytest.raises(CatalinkError, match="has no items"):
        ensure_items(store, ACTOR)
    wikidata.load(WORLD)
    assert ensure_items(store, ACTOR).rows == 3


def test_an_interrupted_fetch_goes_on_where_it_stopped(store, wikidata):
    people, classes = crowd(200)
    wikidata.load(people + classes)
    wikidata.fault = lambda request: "403" if len(fetched(wikidata)) > 100 else None
    with pytest.raises(CatalinkError, match="HTTP 403"):
        ensure_items(store, ACTOR)
    assert not store.imports()
    asked, got = set(queries(wikidata)), set(fetched(wikidata)[:100])
    wikidata.requests.clear()
    wikidata.fault = lambda request: None
    assert ensure_items(store, ACTOR).rows == 200
    assert asked.isdisjoint(queries(wikidata))
    assert set(fetched(wikidata)) == {each["id"] for each in people} - got


def test_a_fetch_full_of_faults_loses_and_repeats_nothing(store, wikidata, monkeypatch):
    people, classes = crowd(1500)
    wikidata.load(people + classes)
    monkeypatch.setenv("CATALINK_HTTP_ATTEMPTS", "20")
    rng, common = random.Random(1), ["429", "503", "dropped", "dropped_midway", "cut"]
    faults = {"sparql": [*common, "timeout", "qlever_timeout"], "api": [*common, "maxlag"]}
    wikidata.fault = lambda request: rng.choice(faults[request.service]) if rng.random() < 0.1 else None
    wikidata.most_rows = 70
    (stored,) = fetch_items(store, [ACTOR])
    assert (stored.rows, stored.skipped) == (1500, {})
    assert set(stored_items(store)) == {each["id"] for each in people}
    holders = [qid for qid, _, _ in stored_rows(store, holdings_of(ACTOR.collection))]
    assert holders == sorted(each["id"] for each in people if "P345" in each["claims"])


def test_the_api_client_reports_a_refusal_by_its_code(wikidata):
    with open_paced_client() as client, pytest.raises(ApiError) as refusal:
        call(client, {"action": "nonsense"})
    assert refusal.value.code == "badvalue"


def test_an_id_that_cannot_exist_is_missing_and_spoils_no_other(wikidata):
    with open_paced_client() as client:
        assert ["missing" in each for _, each in get_entities(client, ["Q1", "Q0"])] == [False, True]


def test_the_api_client_keeps_to_the_rate_limit(wikidata, monkeypatch):
    monkeypatch.setenv("CATALINK_WIKIDATA_REQUESTS_PER_MINUTE", "2")
    monkeypatch.setenv("CATALINK_WIKIDATA_IDS_PER_REQUEST", "1")
    paused_after = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and paused_after.append(len(wikidata.requests)))
    with open_paced_client() as client:
        assert [qid for qid, _ in get_entities(client, ["Q1", "Q2", "Q1", "Q3"])] == ["Q1", "Q2", "Q3"]
    assert paused_after == [2]
