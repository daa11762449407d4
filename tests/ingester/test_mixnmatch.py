import csv
import json
from datetime import timedelta

import pytest

from ingester.mixnmatch import service
from records.catalogs import all_entities
from store.models import now
from store.parts import ITEM_REDIRECTS, items_of, records_of
from tests.ingester.fake_mixnmatch import MATCHER
from tests.ingester.scenes import ACTOR, COLLECT, known, pair, put, put_links, set_up, tid

SEND = ("ingester", "mnm", "imdb", "actor", "--commit")


@pytest.fixture
def own(monkeypatch):
    monkeypatch.setenv("CATALINK_MIXNMATCH_CATALOGS", '{"imdb actor": 77}')


def export(run, folder, *options, entity=ACTOR):
    run("ingester", "export", entity.catalog, entity.name, "--to", "mixnmatch", "--output", folder, *options)
    with (folder / "catalog.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def matches(folder):
    return [json.loads(line) for line in (folder / "matches.jsonl").read_bytes().splitlines()]


def test_the_csv_has_no_match_and_the_json_has_preliminary_ones(store, wiki, mixnmatch, run, tmp_path):
    set_up(store, wiki, 1, decision="uncertain")
    url = "https://www.imdb.com/name/nm0000001/"
    row = {"id": tid(1), "name": "Person 1", "desc": "1950", "url": url, "type": "Q5", "born": "1950", "died": ""}
    assert export(run, tmp_path) == [row] and not (tmp_path / "matches.jsonl").exists()
    export(run, tmp_path, "--mixnmatch-catalog", 77)
    (match,) = matches(tmp_path)
    assert [match["entry"][key] for key in ("catalog", "ext_id", "q", "user")] == [77, tid(1), 1, 0]
    assert "score 1.00" in match["entry"]["ext_desc"]
    assert wiki.requests == mixnmatch.requests == []


def test_every_entity_exports(store, run, tmp_path):
    for entity in all_entities():
        known_forms = ("nm0000001", "tt0000001", "1", "00000000-0000-4000-8000-000000000001")
        identifier = next(filter(entity.collection.is_identifier, known_forms))
        put(store, records_of(entity.collection), [{"id": identifier}])
        put_links(store, [("Q1", identifier)], entity, decision="uncertain")
        assert [(row["id"], row["name"]) for row in export(run, tmp_path, entity=entity)] == [(identifier,) * 2]


@pytest.mark.parametrize(
    ("name", "in_csv", "in_json"),
    [
        ('Ann "Red" O\'Hara, Jr.', 'Ann "Red" O\'Hara, Jr.', 'Ann "Red" O\'Hara, Jr.'),
        ("A\tB\nC|D", "A B C|D", "A B C|D"),
        ("=cmd|' /C calc'!A0", "'=cmd|' /C calc'!A0", "=cmd|' /C calc'!A0"),
        ("\t@SUM(1)", "'@SUM(1)", "@SUM(1)"),
        ("Smile 😀", "Smile \ufffd", "Smile \ufffd"),
        ("=" * 300, "'" + "=" * 126 + "…", "=" * 126 + "…"),
    ],
)
def test_a_name_stays_text_and_fits(store, mixnmatch, run, tmp_path, name, in_csv, in_json):
    put(store, records_of(ACTOR.collection), [{"id": tid(1), "names": [name], "descriptions": [name]}])
    put_links(store, [pair(1)], decision="uncertain")
    (row,) = export(run, tmp_path, "--mixnmatch-catalog", 77)
    assert row["name"] == in_csv and row["desc"][0] == in_csv[0]
    mixnmatch.upload_csv(tmp_path / "catalog.csv")
    assert mixnmatch.entries[tid(1)]["q"] is None
    mixnmatch.upload_jsonl(tmp_path / "matches.jsonl")
    assert mixnmatch.entries[tid(1)]["ext_name"] == in_json


def test_an_entry_is_rejected_only_if_our_match_had_arrived(store, wiki, mixnmatch, run, tmp_path):
    set_up(store, wiki, 2, decision="uncertain")
    export(run, tmp_path, "--mixnmatch-catalog", 77)
    mixnmatch.upload_csv(tmp_path / "catalog.csv")
    run(*COLLECT)
    assert known(store, "wrong") == set()

    mixnmatch.upload_jsonl(tmp_path / "matches.jsonl")
    mixnmatch.reject(tid(1))
    run(*COLLECT)
    assert known(store, "wrong") == {pair(1)}
    assert [row["id"] for row in export(run, tmp_path, "--mixnmatch-catalog", 77)] == [tid(2)]


def test_nothing_is_sent_without_commit_or_without_a_catalog_of_ones_own(store, wiki, mixnmatch, run):
    set_up(store, wiki, 1, decision="uncertain")
    assert tid(1) in run(*SEND[:-1]).stdout
    assert "[mixnmatch.catalogs]" in run(*SEND, code=1).stderr
    assert mixnmatch.requests == []


def test_decisions_come_back_and_are_never_overwritten(any_store, wiki, mixnmatch, run, own, monkeypatch):
    monkeypatch.setattr(service, "_ENTRIES_PER_PAGE", 2)
    set_up(any_store, wiki, 7, decision="uncertain")
    assert "7 matches sent" in run(*SEND).stdout
    assert [call["mode"] for call in mixnmatch.imports] == ["add_replace"]
    assert {entry["user"] for entry in mixnmatch.entries.values()} == {0}

    mixnmatch.confirm(tid(1))
    mixnmatch.reject(tid(2))
    mixnmatch.confirm(tid(3), q=99)
    mixnmatch.confirm(tid(4), q=-1)
    mixnmatch.confirm(tid(5), user=MATCHER)
    mixnmatch.confirm(tid(6), q=98, user=MATCHER)
    assert "0 matches sent" in run(*SEND).stdout
    assert known(any_store, "wrong") == {pair(2), pair(3), pair(4)}
    assert known(any_store, "right") == {pair(1)}
    assert known(any_store, "taken") == {pair(1), ("Q99", tid(3))}

    put_links(any_store, [("Q7", tid(4))], decision="uncertain")
    assert "1 left out: decided there" in run(*SEND).stdout
    assert len(mixnmatch.imports) == 1

    mixnmatch.reject(tid(1))
    run(*SEND)
    assert pair(1) in known(any_store, "wrong")


def test_the_stop_file_holds_the_matches_back(store, wiki, mixnmatch, run, own, home):
    set_up(store, wiki, 1, decision="uncertain")
    (home / "STOP").touch()
    assert "stop file" in run(*SEND, code=3).stderr and mixnmatch.requests == []


def test_with_items_from_a_file_a_match_is_exported_again_only_once_checked(
    store, wiki, mixnmatch, run, tmp_path, monkeypatch
):
    set_up(store, wiki, 2, decision="uncertain")
    with monkeypatch.context() as yesterday:
        yesterday.setattr("store.verdicts.now", lambda: now() - timedelta(days=1))
        export(run, tmp_path, "--mixnmatch-catalog", 77)
    mixnmatch.upload_jsonl(tmp_path / "matches.jsonl")
    mixnmatch.reject(tid(1))
    assert export(run, tmp_path, "--mixnmatch-catalog", 77) == []
    run(*COLLECT)
    assert [row["id"] for row in export(run, tmp_path, "--mixnmatch-catalog", 77)] == [tid(2)]


def test_a_match_that_we_replace_is_not_rejected(store, wiki, mixnmatch, run, own):
    set_up(store, wiki, 2, decision="uncertain")
    run(*SEND)
    put_links(store, [("Q2", tid(1))], decision="uncertain")
    run(*SEND)
    run(*COLLECT)
    assert mixnmatch.entries[tid(1)]["q"] == 2 and known(store, "wrong") == set()


def test_a_refused_entry_is_an_error_and_no_rejection(store, wiki, mixnmatch, run, own):
    set_up(store, wiki, 2, decision="uncertain")
    mixnmatch.refuses = {tid(2)}
    assert f"{tid(2)}: refused" in run(*SEND, code=1).stdout
    mixnmatch.refuses = set()
    assert "1 matches sent" in run(*SEND).stdout


def test_a_catalog_that_does_not_exist_is_named(store, wiki, mixnmatch, run, home):
    set_up(store, wiki, 1, decision="uncertain")
    (home / "catalink.toml").write_text('[mixnmatch.catalogs]\n"imdb actor" = 78\n')
    assert "No such catalog" in run(*SEND, code=1).stderr


def test_a_confirmation_that_is_taken_back_or_corrected_is_a_rejection(store, wiki, mixnmatch, run, own):
    set_up(store, wiki, 2, decision="uncertain")
    run(*SEND)
    mixnmatch.confirm(tid(1), q=91)
    mixnmatch.confirm(tid(2), q=92)
    run(*COLLECT)
    mixnmatch.reject(tid(1))
    mixnmatch.confirm(tid(2), q=93)
    run(*COLLECT)
    assert known(store, "taken") == {("Q93", tid(2))}
    assert known(store, "wrong") == {pair(1), pair(2), ("Q91", tid(1)), ("Q92", tid(2))}
    assert "0 links confirmed and 0 rejected" in run(*COLLECT).stdout


def test_a_match_that_follows_its_item_into_a_merge_is_not_rejected(store, wiki, mixnmatch, run, own):
    set_up(store, wiki, 1, decision="uncertain")
    run(*SEND)
    put(store, ITEM_REDIRECTS, [{"old_id": "Q1", "new_id": "Q10"}])
    mixnmatch.confirm(tid(1), q=10, user=0)
    run(*COLLECT)
    assert known(store, "wrong") == set()
    mixnmatch.reject(tid(1))
    run(*COLLECT)
    assert ("Q10", tid(1)) in known(store, "wrong")


def test_a_second_export_does_not_bring_a_rejected_match_back(store, wiki, mixnmatch, run, tmp_path):
    set_up(store, wiki, 2, decision="uncertain")
    put(store, items_of(ACTOR), [{"id": "Q1"}, {"id": "Q2"}], live=True)
    export(run, tmp_path, "--mixnmatch-catalog", 77)
    assert mixnmatch.requests == []
    mixnmatch.upload_jsonl(tmp_path / "matches.jsonl")
    mixnmatch.reject(tid(1))
    assert [row["id"] for row in export(run, tmp_path, "--mixnmatch-catalog", 77)] == [tid(2)]
