import csv
import json
from datetime import timedelta

import pytest

from ingester import collecting
from store import known_links
from store.database import Store
from store.models import now
from store.parts import ITEM_REDIRECTS, holdings_of, items_of, redirects_of
from store.verdicts import adding_verdicts
from tests.ingester.scenes import ACTOR, COLLECT, UPLOAD, batches, known, pair, put, put_links, set_up, tid
from tests.wikidata.entities import item


def state_links(store, *numbers):
    put(store, items_of(ACTOR), [{"id": f"Q{n}", "identifiers": [f"P345:{tid(n)}"]} for n in numbers])


def days_later(monkeypatch, days):
    for module in (known_links, collecting):
        monkeypatch.setattr(module, "now", lambda: now() + timedelta(days=days))


def import_verdicts(run, tmp_path, text, code=0):
    (tmp_path / "given.csv").write_text(text, encoding="utf-8", newline="")
    return run("ingester", "verdicts", "import", tmp_path / "given.csv", code=code)


def exported(run, tmp_path):
    run("ingester", "verdicts", "export", tmp_path / "verdicts.csv")
    with (tmp_path / "verdicts.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_what_people_did_to_our_links_becomes_verdicts_once(any_store, wiki, run):
    set_up(any_store, wiki, 5)
    run(*UPLOAD)
    wiki.remove("Q1")
    wiki.change("Q2", rank="deprecated")
    wiki.change("Q3", rank="preferred")
    wiki.delete("Q4")
    assert "1 links confirmed and 2 rejected" in run(*COLLECT).stdout
    assert "0 links confirmed and 0 rejected" in run(*COLLECT).stdout
    assert known(any_store, "wrong") == {pair(1), pair(2)}
    assert known(any_store, "right") == {pair(3)}
    assert known(any_store, "taken") == {pair(3), pair(4), pair(5)}

    wiki.add("Q1", "P345", tid(1))
    run(*COLLECT)
    assert known(any_store, "right") == {pair(1), pair(3)}


def test_our_uploads_train_only_after_the_waiting_period(store, wiki, run, monkeypatch):
    set_up(store, wiki, 2)
    run(*UPLOAD)
    state_links(store, 1, 2, 3)
    days_later(monkeypatch, 29)
    assert known(store, "right") == {pair(3)}
    days_later(monkeypatch, 31)
    assert known(store, "right") == {pair(1), pair(2), pair(3)}


def test_an_upload_that_no_item_states_trains_once_it_was_seen_standing(store, wiki, run, monkeypatch):
    set_up(store, wiki, 2)
    run(*UPLOAD)
    wiki.remove("Q2")
    days_later(monkeypatch, 31)
    assert known(store, "right") == set()
    run(*COLLECT)
    assert known(store, "right") == {pair(1)}


def test_a_lagging_copy_of_an_item_is_no_removal(store, wiki, run):
    set_up(store, wiki, 1)
    before = json.loads(json.dumps(wiki.entities["Q1"]))
    run(*UPLOAD)
    wiki.entities["Q1"] = before
    run(*COLLECT)
    assert known(store, "wrong") == set()


def test_a_rejection_follows_merges_on_both_sides(store, wiki, run):
    set_up(store, wiki, 3)
    put_links(store, [pair(1)])
    run(*UPLOAD)
    wiki.remove("Q1")
    run(*COLLECT)
    wiki.merge("Q1", "Q2")
    run(*COLLECT)
    put(store, ITEM_REDIRECTS, [{"old_id": "Q2", "new_id": "Q3"}])
    redirects = [{"old_id": tid(1), "new_id": tid(7)}, {"old_id": tid(7), "new_id": tid(8)}]
    put(store, redirects_of(ACTOR.collection), redirects)
    put_links(store, [("Q3", tid(8))])
    assert "1 left out: rejected by a person" in run(*UPLOAD).stdout


def test_a_merge_or_a_redirect_alone_is_no_rejection(store, wiki, run):
    set_up(store, wiki, 2)
    run(*UPLOAD)
    wiki.create(item("Q10"))
    wiki.merge("Q1", "Q10")
    put(store, redirects_of(ACTOR.collection), [{"old_id": tid(2), "new_id": tid(9)}])
    wiki.remove("Q2")
    wiki.add("Q2", "P345", tid(9))
    run(*COLLECT)
    assert known(store, "wrong") == set()
    assert {("Q10", tid(1)), ("Q2", tid(9))} <= known(store, "taken")


def test_a_deprecated_identifier_beside_its_successor_is_no_wrong_link(store):
    state_links(store, 1)
    put(store, holdings_of(ACTOR.collection), [{"qid": "Q1", "tid": tid(5), "rank": "deprecated"}])
    put(store, redirects_of(ACTOR.collection), [{"old_id": tid(5), "new_id": tid(1)}])
    assert (known(store, "right"), known(store, "wrong")) == ({pair(1)}, set())


def test_verdicts_are_not_collected_from_another_wiki(store, wiki, run, monkeypatch):
    set_up(store, wiki, 1)
    run(*UPLOAD)
    monkeypatch.setattr("ingester.settling.wiki_host", lambda: "another wiki")
    assert "edits went to 127.0.0.1" in run(*COLLECT, code=1).stderr


def test_verdicts_come_back_from_their_export(any_store, run, tmp_path, monkeypatch):
    reason = '=HYPERLINK("x")\t|é😀'
    quoted = reason.replace('"', '""')
    text = f'catalog,qid,tid,verdict,reason\nimdb,Q1,{tid(1)},wrong,"{quoted}"\nimdb,Q2,tt0000002,right,\n'
    assert "2 verdicts added" in import_verdicts(run, tmp_path, text).stdout
    assert "0 verdicts added, 2 known" in import_verdicts(run, tmp_path, text).stdout
    first = exported(run, tmp_path)
    assert [(row["collection"], row["reason"]) for row in first] == [("people", f"'{reason}"), ("works", "")]

    monkeypatch.delenv("CATALINK_DB", raising=False)
    monkeypatch.setenv("CATALINK_HOME", str(tmp_path / "other"))
    for _ in range(2):
        run("ingester", "verdicts", "import", tmp_path / "verdicts.csv")
    assert exported(run, tmp_path) == first


@pytest.mark.parametrize("day", ["2026/11/23", "23.11.2026", "11/23/2026", "23 Nov 2026", "2026-11-23T01:00+01:00"])
def test_a_date_may_be_spelled_in_any_way_that_has_one_reading(run, tmp_path, day):
    import_verdicts(run, tmp_path, f"catalog,qid,tid,verdict,decided_at\nimdb,Q1,{tid(1)},wrong,{day}\n")
    assert exported(run, tmp_path)[0]["decided_at"] == "2026-11-23 00:00:00"


def test_only_one_command_adds_verdicts_at_a_time(store, run, tmp_path):
    run("ingester", "backup", tmp_path / "backup")
    with adding_verdicts(store):
        assert "another command" in import_verdicts(run, tmp_path, "catalog,qid,tid,verdict\n", code=1).stderr
        assert "another command" in run("ingester", "restore", tmp_path / "backup", code=1).stderr


def test_the_latest_verdict_counts(store, run, tmp_path):
    state_links(store, 1, 2)
    rows = [(1, "right", "2026-03-01"), (1, "wrong", "2026-02-01"), (2, "right", "2026-02-01"), (2, "wrong", "")]
    lines = "".join(f"imdb,Q{n},{tid(n)},{verdict},{day}\n" for n, verdict, day in rows)
    import_verdicts(run, tmp_path, f"catalog,qid,tid,verdict,decided_at\n{lines}")
    assert (known(store, "right"), known(store, "wrong")) == ({pair(1)}, {pair(2)})


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("imdb,42,nm0000002,wrong,", "not a QID"),
        ("imdb,Q2,2,wrong,", "not an identifier"),
        ("imdb,Q2,nm0000002,maybe,", "neither right nor wrong"),
        ("imdb,Q2,nm0000002,wrong,01/02/2026", "write decided_at like"),
        ("imdb,Q2,nm0000002,wrong,46349", "write decided_at like"),
        (f"imdb,Q2,nm0000002,wrong,2026-01-31 14:{'9' * 30}", "write decided_at like"),
        ("imdb,Q2,nm0000002,wrong,2999-01-01", "future"),
        ("imbd,Q2,nm0000002,wrong,", "unknown catalog"),
        ("discogs,Q2,2,wrong,", "add a column `collection`"),
        ("imdb,Q1,nm0000001,right,", "opposite"),
    ],
)
def test_one_bad_row_refuses_the_file(store, run, tmp_path, row, problem):
    text = f"catalog,qid,tid,verdict,decided_at\nimdb,Q1,nm0000001,wrong,\n{row}\n"
    message = import_verdicts(run, tmp_path, text, code=1).stderr
    assert "line 3" in message and problem in message and known(store, "wrong") == set()


def test_a_backup_restores_verdicts_and_the_log_on_another_engine(any_store, wiki, run, tmp_path, monkeypatch):
    set_up(any_store, wiki, 3)
    run(*UPLOAD)
    wiki.remove("Q1")
    run(*COLLECT)
    run("ingester", "backup", tmp_path / "backup")
    log, verdicts = batches(run), exported(run, tmp_path)
    assert "nothing" in run("ingester", "restore", tmp_path / "backup").stdout

    monkeypatch.delenv("CATALINK_DB", raising=False)
    monkeypatch.setenv("CATALINK_HOME", str(tmp_path / "other"))
    run("ingester", "restore", tmp_path / "backup")
    assert (batches(run), exported(run, tmp_path)) == (log, verdicts)
    assert known(Store(tmp_path / "other"), "wrong") == {pair(1)}
    run("ingester", "undo", log[0]["id"], "--commit")
    assert wiki.values("Q2") == wiki.values("Q3") == []


def test_restoring_keeps_the_later_state_of_an_edit(any_store, wiki, run, tmp_path, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.delenv("CATALINK_DB", raising=False)
        elsewhere.setenv("CATALINK_HOME", str(tmp_path / "other"))
        set_up(Store(tmp_path / "other"), wiki, 1)
        run(*UPLOAD)
        run("ingester", "backup", tmp_path / "early")
        run("ingester", "undo", batches(run)[0]["id"], "--commit")
        run("ingester", "backup", tmp_path / "late")
        log = batches(run)
    for name in ("early", "late", "early"):
        run("ingester", "restore", tmp_path / name)
    assert batches(run) == log


def test_a_backup_replaces_only_a_backup_and_a_damaged_one_is_refused(store, wiki, run, home, tmp_path):
    set_up(store, wiki, 1)
    (tmp_path / "notes.txt").write_text("Keep these words. " * 20)
    for path in (home / "catalink.sqlite", tmp_path / "notes.txt"):
        assert "backup" in run("ingester", "backup", path, code=1).stderr
    for _ in range(2):
        run("ingester", "backup", tmp_path / "backup")
    (tmp_path / "cut").write_bytes((tmp_path / "backup").read_bytes()[:-5000])
    (tmp_path / "empty").touch()
    for name in ("cut", "empty", "notes.txt"):
        assert "backup" in run("ingester", "restore", tmp_path / name, code=1).stderr


def test_a_backup_that_holds_more_than_the_store_is_not_replaced(run, tmp_path, monkeypatch):
    import_verdicts(run, tmp_path, f"catalog,qid,tid,verdict\nimdb,Q1,{tid(1)},wrong\n")
    run("ingester", "backup", tmp_path / "backup")
    monkeypatch.setenv("CATALINK_HOME", str(tmp_path / "other"))
    import_verdicts(run, tmp_path, f"catalog,qid,tid,verdict\nimdb,Q2,{tid(2)},wrong\n")
    assert "that the store lacks" in run("ingester", "backup", tmp_path / "backup", code=1).stderr
    run("ingester", "restore", tmp_path / "backup")
    assert "2 verdicts" in run("ingester", "backup", tmp_path / "backup").stdout


def test_a_verdict_on_an_impossible_qid_does_not_end_collecting(store, wiki, run, tmp_path):
    set_up(store, wiki, 2)
    run(*UPLOAD)
    wiki.remove("Q2")
    import_verdicts(run, tmp_path, f"catalog,qid,tid,verdict\nimdb,Q9999999999,{tid(9)},wrong\n")
    assert "1 rejected" in run(*COLLECT).stdout
