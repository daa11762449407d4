"""Damaged files and replies end in a result or in a message, and never in a traceback or a stray edit."""

import gzip
import json
import sqlite3
from contextlib import closing, suppress

import pytest

from ingester import link_files
from ingester.collecting import collect_verdicts
from ingester.link_files import plan_from_file
from ingester.links import plan_links
from ingester.mixnmatch.offering import send_to_mixnmatch
from ingester.plan_file import COLUMNS, read_plan
from ingester.undoing import undo
from ingester.uploading import upload
from ingester.verdicts_file import export_verdicts, import_verdicts
from records.catalogs import get_catalog
from runtime.errors import CatalinkError
from store.backup import restore
from store.database import Store
from store.edit_log import all_batches
from store.ledger import Action
from store.models import now
from tests.damage import chances, damaged_bytes, damaged_json
from tests.ingester.loopback import Reply
from tests.ingester.scenes import ACTOR, COLLECT, UPLOAD, known, pair, put_links, set_up, tid
from tests.wikidata.entities import item

PLAN = f"add,Q1,P569,1952-03,{tid(1)},,imdb,actor,{now():%F}\ndeprecate,Q2,P345,{tid(2)},,Q7,imdb,actor,{now():%F}"
FILES = {
    "links.csv": f"qid,tid,decision,method\nQ1,{tid(1)},confident,model\nQ2,{tid(2)},uncertain,rule\n",
    "links.json": json.dumps({"Q1": tid(1), "Q3": [tid(3)]}),
    "plan.csv": f"{','.join(COLUMNS)}\n{PLAN}\n",
    "verdicts.csv": f"catalog,qid,tid,verdict,decided_at\nimdb,Q1,{tid(1)},wrong,2026-01-31 14:05+01:00\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file(store, tmp_path, name):
    path, refused = tmp_path / name, 0
    for chance in chances(15):
        path.write_bytes(damaged_bytes(chance, FILES[name].encode()))
        try:
            if name.startswith("links"):
                edits = plan_from_file(store, ACTOR, Action.ADD, path).edits
                assert all(edit.qid != "Q2" and ACTOR.collection.is_identifier(edit.value) for edit in edits)
            else:
                (read_plan if name == "plan.csv" else import_verdicts)(store, path)
        except CatalinkError as error:
            assert name in str(error)
            refused += 1
    assert refused


def test_a_json_file_over_the_limit_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr(link_files, "_LARGEST_JSON", 1 << 20)
    (tmp_path / "links.json.gz").write_bytes(gzip.compress(b" " * (2 << 20)))
    assert "1 MB" in run("ingester", "identifiers", "imdb", "actor", tmp_path / "links.json.gz", code=1).stderr


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE edits SET state = 'sent'",
        "UPDATE edits SET new_statement = '[1]'",
        "UPDATE edits SET sent_at = 5",
        "UPDATE edits SET number = 'one'",
        "UPDATE verdicts SET qid = x'ff'",
        "UPDATE offers SET channel = 'mixnmatch:x'",
        "DROP TABLE merges; CREATE VIEW merges AS WITH RECURSIVE m(old_id, new_id) AS "
        "(SELECT 1, 1 UNION ALL SELECT old_id + 1, 1 FROM m) SELECT * FROM m WHERE new_id = 2",
    ],
)
def test_a_backup_with_an_impossible_row_restores_nothing(store, wiki, run, tmp_path, damage):
    set_up(store, wiki, 2)
    run("ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", tmp_path)
    run(*UPLOAD, "--limit", 1)
    wiki.remove("Q1")
    run(*COLLECT)
    run("ingester", "backup", tmp_path / "backup")
    with closing(sqlite3.connect(tmp_path / "backup")) as file:
        file.executescript(damage)
    other = Store(tmp_path / "other")
    with pytest.raises(CatalinkError, match="backup"):
        restore(other, tmp_path / "backup")
    assert all_batches(other) == [] and export_verdicts(other, tmp_path / "verdicts.csv") == 0


def damage_one_reply(chance, fake, patch, among):
    answer, chosen, count = fake.answer, chance.randrange(among), iter(range(10_000))

    def damaged(request):
        reply = answer(request)
        if next(count) != chosen:
            return reply
        return Reply(damaged_json(chance, json.loads(reply.body)), reply.status, reply.headers)

    patch.setattr(fake, "answer", damaged)


def test_a_damaged_reply_of_wikidata(store, wiki, monkeypatch):
    set_up(store, wiki, 0)
    for number, chance in enumerate(chances(8), 2):
        qid, record = pair(number)
        wiki.create(item(qid, P214="1"))
        wiki.remove(qid, "P214", comment="/* undo:0||3|Someone */")
        put_links(store, [pair(number)])
        with monkeypatch.context() as patch, suppress(CatalinkError):
            damage_one_reply(chance, wiki, patch, among=22)
            batch = upload(store, plan_links(store, ACTOR)).batch
            collect_verdicts(store, get_catalog("imdb"))
            for each in all_batches(store):
                if each.id == batch:
                    undo(store, each)
        assert wiki.values(qid) in ([], [record]) and sum(edit["qid"] == qid for edit in wiki.edits) <= 2


def test_an_item_that_comes_without_its_statements_is_no_rejection(store, wiki, run):
    set_up(store, wiki, 1)
    run(*UPLOAD)
    del wiki.entities["Q1"]["claims"]
    assert "Q1 in an unknown layout" in run(*COLLECT, code=1).stderr and known(store, "wrong") == set()


def test_a_damaged_reply_of_mixnmatch(store, wiki, mixnmatch, monkeypatch):
    monkeypatch.setenv("CATALINK_MIXNMATCH_CATALOGS", '{"imdb actor": 77}')
    set_up(store, wiki, 2, decision="uncertain")
    for chance in chances(6):
        mixnmatch.entries.pop(tid(2), None)
        with monkeypatch.context() as patch, suppress(CatalinkError):
            damage_one_reply(chance, mixnmatch, patch, among=3)
            send_to_mixnmatch(store, ACTOR)
    assert {entry["user"] for entry in mixnmatch.entries.values()} == {0}
