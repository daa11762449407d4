"""The queues, what becomes of a verdict, and the overview."""

import subprocess
import threading
import time

import pytest

from catalink.web.app import make_app
from ingester.links import plan_links
from linker.options import Options
from linker.serving.queue import Audit
from linker.tasks import link
from runtime.errors import CatalinkError
from scripts.browser import CATALINK
from store.backup import back_up, restore
from store.database import Store
from store.known_links import known_links
from store.ledger import WIKIDATA, Batch, Edit, Offer
from store.models import now
from store.pairs import as_tuples
from store.parts import items_of, records_of
from store.reviews import Reviews, record_review
from store.verdicts import VerdictBook, offers_in, scope
from tests.catalink.web.pages import AUDIT, DOUBTFUL, asked, judge, parsed
from tests.ingester.scenes import ACTOR, known, pair, put


def test_the_queue_starts_nearest_to_an_even_chance_and_ends_with_a_tie(client, world, store, cases):
    links, order, html = world.links(store), [], client.get(DOUBTFUL).text
    while next_pair := asked(html):
        order.append(next_pair[0])
        html = judge(client, next_pair, "unsure")["html"]
    doubts = [abs(links[qid]["score"] - 0.5) for qid in order[:-1]]
    assert doubts == sorted(doubts) and order[-1] == cases["tie"][0]
    assert {qid for qid, row in links.items() if row["decision"] == "uncertain"} <= set(order)
    assert all(links[qid]["decision"] != "confident" for qid in order)


def test_the_audit_counts_only_its_random_sample(client, world, store):
    links, sample, html = world.links(store), [], client.get(AUDIT).text
    for verdict in ["right"] * 8 + ["wrong", "unsure"]:
        sample.append(asked(html))
        html = judge(client, sample[-1], verdict, AUDIT)["html"]
    assert all(links[qid]["decision"] == "confident" for qid, _ in sample)
    assert [qid for qid, _ in sample] != [qid for qid in links if qid in dict(sample)]
    chosen = next(qid for qid, row in links.items() if qid not in {*dict(sample), asked(html)[0]})
    judge(client, (chosen, links[chosen]["tid"]), "wrong", AUDIT)
    for path in (AUDIT, "/"):
        text = " ".join(parsed(client.get(path).text).text.split())
        assert "precision 0.889, and at least 0.550 with 90% confidence: 8 right, 1 wrong, 1 unsure" in text


def test_230_right_links_show_a_precision_of_99_percent():
    assert Audit(229, 0, 0).at_least < 0.99 < Audit(230, 0, 0).at_least


def test_a_rejected_link_leaves_the_next_upload_at_once(client, world, store, cases):
    def planned():
        return {(edit.qid, edit.value) for edit in plan_links(store, world.entity).edits}

    judge(client, cases["plain"], "wrong")
    assert planned() and cases["plain"] not in planned()
    judge(client, cases["plain"], "undone")
    assert cases["plain"] in planned()


def test_a_record_is_confirmed_for_one_item_and_an_item_for_one_record(client, cases):
    qid, one, other = cases["tie"]
    judge(client, (qid, one), "right")
    for second in ((qid, other), (cases["plain"][0], one)):
        assert judge(client, second, "right", code=409)["error"] == f"{qid} is confirmed as {one} already"


def test_a_review_that_is_taken_back_leaves_other_verdicts_standing(any_store, tmp_path):
    store, collection = any_store, ACTOR.collection
    put(store, records_of(collection), [{"id": pair(1)[1]}])
    put(store, items_of(ACTOR), [{"id": f"Q{n}"} for n in (1, 2, 3)])
    book = VerdictBook(store, collection, WIKIDATA)
    book.note(*pair(1), "wrong", "removed from Wikidata")
    book.save()
    for number, verdicts in {1: ["right", "undone"], 2: ["wrong", "unsure"], 3: ["right", "undone", "right"]}.items():
        for verdict in verdicts:
            record_review(store, collection, pair(number), verdict)
    assert (known(store, "wrong"), known(store, "right"), known(store, "approved")) == ({pair(1)}, *[{pair(3)}] * 2)
    back_up(store, tmp_path / "backup")
    restore(restored := Store(tmp_path / "restored"), tmp_path / "backup")
    assert Reviews(restored, collection).latest == {pair(2): "unsure", pair(3): "right"}


def test_a_verdict_does_not_fail_a_transaction_that_has_read(store):
    review = threading.Thread(target=record_review, args=(store, ACTOR.collection, pair(1), "right"))
    with store.session() as session:
        offers_in(session, ACTOR.collection, "a channel")
        review.start()
        review.join(0.2)
        session.add(Offer(**scope(ACTOR.collection), channel="a channel", qid="Q2", tid="2", checked_at=now()))
    review.join()
    assert Reviews(store, ACTOR.collection).latest == {pair(1): "right"}


def test_reviewing_goes_on_during_a_run_and_loses_no_verdict(client, world, store, tmp_path):
    rows = (
        f"{each['id']}\t{each['names'][0]}\t{each.get('born', [1950])[0]}\t\\N\tactor\t\\N\n" for each in world.records
    )
    dump = tmp_path / "name.basics.tsv"
    dump.write_text("nconst\tprimaryName\tbirthYear\tdeathYear\tprimaryProfession\tknownForTitles\n" + "".join(rows))
    linked, said = store.imports("links")[0].token, {}
    html = client.get(DOUBTFUL).text
    with subprocess.Popen([*CATALINK, "run", "imdb", "person", "--dump", dump], stderr=subprocess.PIPE) as running:
        while running.poll() is None:
            said[next_pair := pair(len(said) + 50_000)] = "wrong"
            html = judge(client, next_pair, "wrong")["html"]
            assert asked(html)
            time.sleep(0.05)
        assert running.returncode in (0, 3), running.stderr.read()
    assert store.imports("links")[0].token != linked
    assert Reviews(store, world.entity.collection).latest == said
    assert set(as_tuples(known_links(store, world.entity).wrong)) == set(said)


def test_the_page_takes_up_new_links_without_a_restart(client, world, store):
    assert asked(client.get(AUDIT).text)
    link(store, world.entity, options=Options(threshold=1))
    deadline = time.monotonic() + 60
    while asked(client.get(AUDIT).text):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_overview_shows_decisions_reverts_and_reports(client, world, store, cases, home):
    scene = {**scope(world.entity.collection), "entity": "person", "task": "upload", "wiki": "w", "sandbox": False}
    with store.session() as session:
        session.add(Batch(id="abc123", **scene))
        for number, state in enumerate(["done", "done", "undone", "refused"]):
            edit = {"action": "add", "property": "P345", "is_link": True, "statement_id": "", "base_revision": 1}
            qid, tid = pair(number + 1)
            session.add(Edit(batch="abc123", number=number, qid=qid, value=tid, state=state, sent_at=now(), **edit))
    judge(client, pair(1), "wrong")
    assert "linker report imdb person" in client.get("/report/imdb/person").json["error"]
    (home / "reports").mkdir()
    (home / "reports" / "imdb_person.html").write_text("<h1>A report</h1>")

    page = parsed(client.get("/").text)
    confident = sum(row["decision"] == "confident" for row in world.links(store).values())
    assert page.select_one(".figures .confident b").text == str(confident)
    assert [cell.text.strip() for cell in page.select("#batches td.number")] == ["3", "1", "1", "1"]
    with client.get(page.select_one("a[href^='/report']")["href"]) as report:
        assert report.text == "<h1>A report</h1>"


@pytest.mark.parametrize(("path", "code"), [("/", 200), (DOUBTFUL, 409), ("/reconcile/imdb/person/preview?id=1", 409)])
def test_an_empty_workspace_says_what_to_run(store, path, code):
    reply = make_app(store).test_client().get(path)
    assert reply.status_code == code and ("catalink run" if code == 200 else "importer wikidata") in reply.text


def judged_on_wikidata(store, world, link, verdict):
    book = VerdictBook(store, world.entity.collection, WIKIDATA)
    book.note(*link, verdict, "by somebody")
    book.save()


def posted(client, link, verdict):
    return client.post(DOUBTFUL, json={"left": link[0], "right": link[1], "verdict": verdict})


def test_a_link_rejected_elsewhere_meanwhile_is_neither_asked_nor_confirmed(client, world, store):
    shown = asked(client.get(DOUBTFUL).text)
    judged_on_wikidata(store, world, shown, "wrong")
    assert "rejected" in posted(client, shown, "right").json["error"]
    assert asked(client.get(DOUBTFUL).text) != shown


def test_rejecting_a_link_confirmed_elsewhere_frees_its_item(client, world, store, cases):
    qid, first, second = cases["tie"]
    judged_on_wikidata(store, world, (qid, first), "right")
    assert posted(client, (qid, second), "right").status_code == 409
    judge(client, (qid, first), "wrong")
    assert posted(client, (qid, second), "right").status_code == 200


def test_a_record_that_does_not_exist_cannot_be_confirmed(client, cases):
    assert posted(client, (cases["tie"][0], "nm9999991"), "right").status_code == 400


def test_a_failed_card_loses_no_verdict_and_is_made_again(client, world, store, cases, monkeypatch):
    def failing(desk, link):
        raise CatalinkError("a <passing> fault")

    with monkeypatch.context() as for_now:
        for_now.setattr("catalink.web.stations.make_card", failing)
        assert "a &lt;passing&gt; fault" in judge(client, cases["plain"], "wrong")["html"]
    assert cases["plain"] in as_tuples(known_links(store, world.entity).wrong)
    assert asked(client.get(DOUBTFUL).text)
