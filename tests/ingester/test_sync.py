import csv

import pytest

from records.catalogs import get_entity
from store.parts import Part, items_of, records_of, redirects_of
from store.row_models import Credit
from tests.ingester.scenes import ACTOR, COLLECT, UPLOAD, batches, known, pair, put, set_up, tid
from tests.wikidata.entities import date, item

FILM = get_entity("imdb", "audiovisual_work")


def linked(number, *identifiers, **fields):
    return {"id": f"Q{number}", "identifiers": [f"P345:{tid(number)}", *identifiers], **fields}


@pytest.fixture
def sync(run, home):
    """Returns the report's (qid, property, status) and the plan's (action, qid, property, value)."""

    def sync(check, *options, entity=ACTOR):
        run("sync", check, entity.catalog, entity.name, *options)
        stem, found = home / "sync" / f"{entity.catalog}_{entity.name}_{check}", []
        sync.plan = f"{stem}_plan.csv"
        for kind, columns in (("report", "qid property status"), ("plan", "action qid property value")):
            with stem.with_name(f"{stem.name}_{kind}.csv").open(encoding="utf-8", newline="") as file:
                found.append({tuple(row[name] for name in columns.split()) for row in csv.DictReader(file)})
        return found

    return sync


def test_an_identifier_is_dead_only_after_a_second_and_later_dump(any_store, wiki, run, sync):
    wiki.create(item("Q2", P345=tid(2)))
    put(any_store, items_of(ACTOR), map(linked, (1, 2, 3, 9)), days_old=20)
    put(any_store, records_of(ACTOR.collection), [{"id": tid(1)}, {"id": tid(5)}], days_old=30)
    first = [{("Q2", "P345", "absent"), ("Q3", "P345", "absent"), ("Q9", "P345", "newer")}, set()]
    assert sync("ids") == sync("ids") == first

    # This dump is newer, but not by enough than the day on which Wikidata was seen to hold them.
    put(any_store, records_of(ACTOR.collection), [{"id": tid(1)}, {"id": tid(5)}], days_old=15)
    assert sync("ids") == first

    put(any_store, records_of(ACTOR.collection), [{"id": tid(n)} for n in (1, 3, 5)])
    report, plan = sync("ids")
    assert report == {("Q2", "P345", "dead"), ("Q9", "P345", "newer")}
    assert plan == {("deprecate", "Q2", "P345", tid(2))} and wiki.requests == []
    put(any_store, records_of(ACTOR.collection), [{"id": tid(2)}])
    assert "has the identifier again" in run("ingester", "apply", sync.plan, "--commit").stdout
    put(any_store, records_of(ACTOR.collection), [{"id": tid(n)} for n in (1, 3, 5)])
    run("ingester", "apply", sync.plan, "--commit")
    assert wiki.statements("Q2")[0]["rank"] == "deprecated"
    assert sync("ids")[1] == set()


def test_a_row_that_the_importer_skipped_is_not_taken_for_dead(store, run, sync, tmp_path):
    put(store, items_of(ACTOR), map(linked, (1, 2)), days_old=20)
    put(store, records_of(ACTOR.collection), [{"id": tid(1)}, {"id": tid(5)}], days_old=30)
    sync("ids")
    header = "nconst\tprimaryName\tbirthYear\tdeathYear\tprimaryProfession\tknownForTitles\n"
    rows = "".join(f"{tid(n)}\tAda\t1950\t\\N\tactor\t\\N\n" for n in (1, 5, 5, 6))
    for broken, status in ((f"{tid(2)}\tBroken\n", "absent"), ("", "dead")):
        (tmp_path / "name.basics.tsv").write_text(header + rows + broken)
        run("importer", "import", "imdb", "--dump", tmp_path / "name.basics.tsv")
        report, plan = sync("ids")
        assert report == {("Q2", "P345", status)} and bool(plan) == (status == "dead")


def test_an_incomplete_dump_kills_nothing(store, run):
    put(store, items_of(ACTOR), map(linked, range(1, 200)))
    put(store, records_of(ACTOR.collection), [{"id": tid(500)}])
    assert "looks incomplete" in run("sync", "ids", "imdb", "actor", code=1).stderr


def test_a_redirected_identifier_is_replaced_and_that_is_no_verdict(store, wiki, run, sync):
    set_up(store, wiki, 1)
    run(*UPLOAD)
    put(store, items_of(ACTOR), map(linked, (1, 2, 3)))
    put(store, records_of(ACTOR.collection), [{"id": tid(3)}, {"id": tid(7)}])
    redirects = [{"old_id": tid(1), "new_id": tid(7)}, {"old_id": tid(2), "new_id": tid(3)}]
    put(store, redirects_of(ACTOR.collection), redirects)
    report, plan = sync("ids")
    assert report == {("Q1", "P345", "redirected"), ("Q2", "P345", "redirected")}
    assert plan == {("add", "Q1", "P345", tid(7)), ("deprecate", "Q1", "P345", tid(1))}

    run("ingester", "apply", sync.plan, "--commit")
    assert [each["rank"] for each in wiki.statements("Q1")] == ["deprecated", "normal"]
    run(*COLLECT)
    assert known(store, "wrong") == set() and ("Q1", tid(7)) in known(store, "taken")


def test_a_redirected_identifier_stays_if_its_successor_cannot_be_added(store, wiki, run, sync):
    wiki.create(item("Q1", P345=tid(1)), item("Q2", P345=tid(7)))
    put(store, items_of(ACTOR), [linked(1)])
    put(store, records_of(ACTOR.collection), [{"id": tid(7)}])
    put(store, redirects_of(ACTOR.collection), [{"old_id": tid(1), "new_id": tid(7)}])
    assert len(sync("ids")[1]) == 2
    assert "2 skipped" in run("ingester", "apply", sync.plan, "--commit").stdout


def test_a_link_rejected_for_one_catalog_does_not_come_back_from_another(store, run, sync, tmp_path):
    (tmp_path / "verdicts.csv").write_text("catalog,collection,qid,tid,verdict\ndiscogs,artists,Q1,1,wrong\n")
    run("ingester", "verdicts", "import", tmp_path / "verdicts.csv")
    put(store, items_of(ACTOR), [linked(1), linked(2)])
    records = [{"id": tid(n), "urls": [f"https://www.discogs.com/artist/{n}"]} for n in (1, 2)]
    put(store, records_of(ACTOR.collection), records)
    assert sync("links")[1] == {("add", "Q2", "P1953", "2")}


def test_links_are_compared_as_identifiers(store, wiki, run, sync):
    wiki.create(item("Q1", P345=tid(1), P2002="AdaVale"))
    items = [linked(1, "P2002:AdaVale"), linked(2, "P214:22"), linked(3), linked(4), linked(5)]
    urls = {
        1: [
            "https://x.com/adavale/",
            "http://viaf.org/viaf/11",
            "https://ada.example/",
            "https://discogs.com/master/1",
        ],
        2: ["https://viaf.org/viaf/23", "https://twitter.com/second"],
        3: ["https://twitter.com/the_band", "https://soundcloud.com/one", "https://soundcloud.com/two"],
        4: ["https://twitter.com/the_band"],
        5: ["https://www.wikidata.org/wiki/Q55", "https://twitter.com/fifth"],
    }
    put(store, items_of(ACTOR), items)
    put(store, records_of(ACTOR.collection), [{"id": tid(n), "urls": each} for n, each in urls.items()])
    report, plan = sync("links")
    assert {("Q1", "P2002", "agrees"), ("Q1", "P2888", "missing"), ("Q2", "P214", "conflicts")} <= report
    assert plan == {("reference", "Q1", "P2002", "AdaVale"), ("add", "Q1", "P214", "11")}
    assert sync("links", "--with-urls")[1] - plan == {("add", "Q1", "P2888", "https://ada.example/")}

    before = wiki.claims()
    for _ in range(2):
        run("ingester", "apply", sync.plan, "--commit")
    assert len(wiki.edits) == 3 and wiki.values("Q1", "P214") == ["11"]
    assert wiki.statements("Q1", "P2002")[0]["references"][0]["snaks-order"] == ["P887", "P248", "P345", "P813"]
    run("ingester", "undo", batches(run)[0]["id"], "--commit")
    assert wiki.claims() == before


def test_bio_fills_gaps_and_reports_conflicts(store, wiki, run, sync):
    wiki.create(item("Q1", P345=tid(1), P569=date("1950-00-00", 9), P19="Q64"), item("Q7"))
    sides = {
        1: (
            {"born": ["1950"], "birth_places": ["Zürich"], "extras": ["P19:Q64"]},
            {"born": ["1950"], "died": ["2001-02-03"], "birth_places": ["Zurich"], "death_places": ["=Paris"]},
        ),
        2: ({"born": ["1950-03-11"]}, {"born": ["1950-03-12"], "died": ["2001"]}),
        3: ({"born": ["1950-03-11"]}, {"born": ["1950"], "gender": "female"}),
        4: ({"born": ["1950"]}, {"died": ["1940"]}),
        5: ({"gender": "male"}, {"gender": "female", "born": ["1950"]}),
        6: ({}, {"kind": "band", "born": ["1990"]}),
        7: ({}, {"born": ["1960-05"]}),
        8: ({}, {"born": ["1567-05-15"]}),
    }
    put(store, items_of(ACTOR), [linked(n, **each[0]) for n, each in sides.items()])
    put(store, records_of(ACTOR.collection), [{"id": tid(n), **each[1]} for n, each in sides.items()])
    report, plan = sync("bio")
    conflicts = {(qid, property) for qid, property, status in report if status == "conflicts"}
    assert conflicts == {("Q2", "P569"), ("Q5", "P21"), ("Q6", "P31")}
    assert {("Q1", "P20", "missing"), ("Q3", "P569", "agrees"), ("Q3", "P21", "missing")} <= report
    assert plan == {
        ("reference", "Q1", "P569", "1950"),
        ("reference", "Q1", "P19", "Q64"),
        ("add", "Q1", "P570", "2001-02-03"),
        ("add", "Q7", "P569", "1960-05"),
    }
    shown = run("ingester", "apply", sync.plan, "--commit").stdout
    assert "3 made" in shown and "does not hold the record's identifier" in shown
    assert wiki.values("Q1", "P570") == ["+2001-02-03T00:00:00Z"]


def test_nothing_is_taken_from_a_new_link_of_ours_or_a_shared_one(store, wiki, run, sync):
    set_up(store, wiki, 1)
    run(*UPLOAD)
    put(store, items_of(ACTOR), [linked(1), linked(2), {**linked(2), "id": "Q22"}, linked(3)])
    assert sync("bio")[1] == {("add", "Q3", "P569", "1950")} and pair(1) in known(store, "taken")


def test_works_are_tied_to_their_makers(store, wiki, run, sync):
    wiki.create(item("Q100", P57="Q2", P725="Q4"))
    film = {"id": "Q100", "identifiers": ["P345:tt0000100"], "related": [tid(2)]}
    roles = {1: "actress", 2: "director", 3: "writer", 4: "actor", 5: "actor"}
    put(store, items_of(ACTOR), [linked(1), linked(2, related=["tt0000100"]), linked(3), linked(4)])
    put(store, records_of(ACTOR.collection), [{"id": tid(n)} for n in roles])
    put(store, records_of(FILM.collection), [{"id": "tt0000100"}])
    assert "no credits" in run("sync", "works", "imdb", "actor", code=1).stderr
    credits = [{"work": "tt0000100", "contributor": tid(n), "role": role} for n, role in roles.items()]
    put(store, Part("imdb", "principals", Credit), credits)
    assert "importer wikidata imdb audiovisual_work" in run("sync", "works", "imdb", "actor", code=1).stderr
    put(store, items_of(FILM), [film])
    plan = {("add", "Q100", "P161", "Q1"), ("reference", "Q100", "P57", "Q2"), ("add", "Q100", "P161", "Q4")}
    assert sync("works", entity=FILM)[1] == sync("works")[1] == plan
    run("ingester", "apply", sync.plan, "--commit")
    assert wiki.values("Q100", "P161") == ["Q1"] and len(wiki.edits) == 2


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("add,Q1,P569,3/11/1952,nm0000001,,imdb,actor,2027-01-01", "write a date like"),
        ("add,Q1,P569,7300,nm0000001,,imdb,actor,2027-01-01", "write a date like"),
        ("add,Q1,P213,121707484,nm0000001,,imdb,actor,2027-01-01", "malformed identifier"),
        ("remove,Q1,P569,1952,nm0000001,,imdb,actor,2027-01-01", "the action"),
        ("add,Q1,P31,Q5,nm0000001,,imdb,actor,2027-01-01", "the property"),
        ("add,Q1,P569,1952,,,imdb,actor,2027-01-01", "the record"),
        ("add,Q1,P569,1952,nm0000001,,imdb,actor,2020-01-01", "stale dump"),
    ],
)
def test_a_damaged_or_stale_plan_is_refused(wiki, run, tmp_path, row, problem):
    (tmp_path / "plan.csv").write_text(f"action,qid,property,value,record,reason,catalog,entity,dump_date\n{row}\n")
    code = 3 if "stale" in problem else 1
    assert problem in run("ingester", "apply", tmp_path / "plan.csv", "--commit", code=code).stderr
    assert wiki.requests == []
