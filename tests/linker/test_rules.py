"""`linker baseline` and `linker extract`."""

import csv

import pytest

from linker import tasks
from tests.linker.world import make_world


def links(result):
    return {row["qid"]: row for row in csv.DictReader(result.stdout.splitlines())}


@pytest.fixture
def cases(store):
    world = make_world(linked=0, unlinked=0, strangers=50)

    def pair(ours, theirs, our_facts=None, their_facts=None):
        return world.add_item(ours, **our_facts or {}), world.add_record(theirs, **their_facts or {})

    site = {"urls": ["https://quill.example/about"]}
    found = {
        "exact": pair("Zoë Hawthorne", "Zoe Hawthorne", {"born": ["1950"]}),
        "similar": pair("Whitcombe, Jonathon", "Jonathan Whitcombe"),
        "link": pair("Quill", "Harry Oxley", site, site),
        "other dates": pair("Edwin Church", "Edwin Church", {"born": ["1900"]}, {"born": ["1980"]}),
    }
    world.save(store)
    return found


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["exact", "similar", "link"]),
        (["--rule", "perfect"], ["exact"]),
        (["--rule", "perfect", "--no-dates"], ["exact", "other dates"]),
        (["--rule", "names"], ["exact", "similar"]),
        (["--rule", "links"], ["link"]),
    ],
)
def test_rules_work_without_linked_items(cases, run, options, expected):
    found = links(run("linker", "baseline", "imdb", "person", *options))
    assert {qid: row["tid"] for qid, row in found.items()} == dict(cases[name] for name in expected)


def test_the_baseline_is_measured_never_confident_and_leaves_the_stored_links(store, run):
    world = make_world(linked=80, unlinked=20, strangers=100)
    twins = world.add_item("Ida Lowell")
    world.add_record("Ida Lowell"), world.add_record("Ida Lowell")
    tasks.train(store, world.save(store).entity, "nb")
    tasks.link(store, world.entity, "nb")
    before, result = world.links(store), run("linker", "baseline", "imdb", "person")
    found = links(result)
    assert all(found[qid]["tid"] == tid and float(found[qid]["score"]) > 0.9 for qid, tid in world.truth.items())
    assert found[twins]["decision"] == "no_match" and "several records" in found[twins]["reason"]
    assert "confident" not in result.stdout and "precision 1.000" in result.stderr
    assert "cannot be measured" in run("linker", "baseline", "imdb", "person", "--rule", "links").stderr
    assert world.links(store) == before


def test_extract_is_confident_only_of_a_lone_link_that_nothing_contradicts(store, run):
    world = make_world(linked=0, unlinked=0, strangers=20)

    def pointing(*qids, **facts):
        return world.add_record("Any Name", urls=[f"https://www.wikidata.org/wiki/{qid}" for qid in qids], **facts)

    lone, twice, shared, too_old, late = (world.add_item(f"Item {n}", born=["1950"]) for n in range(5))
    tid = pointing(lone)
    pointing(twice), pointing(twice), pointing(shared, "Q999"), pointing(too_old, born=["1990"])
    world.add_item("Holder", tid=pointing(late))
    world.save(store)
    result = run("linker", "extract", "imdb", "person")
    found = links(result)
    decisions = {lone: "confident", twice: "uncertain", shared: "uncertain", too_old: "uncertain"}
    assert {qid: row["decision"] for qid, row in found.items()} == decisions and found[lone]["tid"] == tid
    assert "rejected or taken: 1" in result.stderr and world.links(store) == {}


@pytest.mark.parametrize("command", ["baseline", "extract"])
def test_with_nothing_to_link_the_file_is_a_header(store, run, command):
    make_world(linked=20, unlinked=0, strangers=20).save(store)
    assert run("linker", command, "imdb", "person").stdout == "qid,tid,score,decision,reason,method\n"
