"""What becomes of reviewed links in an upload."""

from datetime import timedelta

from store.models import now
from store.reviews import record_review
from tests.ingester.scenes import ACTOR, UPLOAD, known, pair, put_links, set_up, tid


def uploaded(wiki):
    return [(edit["qid"], *wiki.values(edit["qid"])) for edit in wiki.edits]


def test_a_confirmed_link_joins_the_next_upload_once(store, wiki, run):
    set_up(store, wiki, 3, decision="uncertain")
    for number, verdict in ((1, "right"), (2, "right"), (2, "undone")):
        record_review(store, ACTOR.collection, pair(number), verdict)
    put_links(store, [pair(3)], decision="uncertain")  # Linking again leaves a confirmed item out.
    run(*UPLOAD)
    run(*UPLOAD)
    assert uploaded(wiki) == [pair(1)] and not known(store, "approved")


def test_a_review_overrules_a_confident_link(store, wiki, run):
    set_up(store, wiki, 6)
    chosen = "Q4", tid(5)
    for link, verdict in {pair(1): "right", pair(2): "wrong", pair(3): "unsure", chosen: "right"}.items():
        record_review(store, ACTOR.collection, link, verdict)
    assert "2 of 3 confident links wrong" in run(*UPLOAD, code=3).stderr
    run("ingester", "verdicts", "close-audit", "imdb", "actor")
    run(*UPLOAD)
    assert sorted(uploaded(wiki)) == [pair(1), chosen, pair(6)]


def review(store, numbers, verdict):
    for number in numbers:
        record_review(store, ACTOR.collection, pair(number), verdict)


def test_a_failed_audit_holds_confident_links_back_through_a_new_linking(store, wiki, run, tmp_path):
    set_up(store, wiki, 5)
    review(store, (1, 2), "wrong")
    put_links(store, map(pair, (3, 4, 5)))
    run(*UPLOAD, code=3)
    run("ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", tmp_path / "out", code=3)
    assert wiki.requests == [] and not (tmp_path / "out").exists()
    review(store, [2], "undone")
    assert "3 made" in run(*UPLOAD).stdout


def test_an_audit_passes_at_the_target_and_an_old_one_hides_no_new_errors(store, wiki, run, monkeypatch):
    set_up(store, wiki, 12)
    put_links(store, map(pair, range(1, 13)), details={"precision_target": 0.75})
    with monkeypatch.context() as last_week:
        last_week.setattr("store.reviews.now", lambda: now() - timedelta(days=7))
        review(store, range(1, 7), "right")
    review(store, (7, 8), "wrong")
    run(*UPLOAD[:-1], code=3)
    review(store, range(1, 7), "right")
    run(*UPLOAD[:-1])


def test_rejecting_doubtful_links_is_no_audit(store, wiki, run):
    set_up(store, wiki, 3, decision="uncertain")
    review(store, (1, 2), "wrong")
    put_links(store, [pair(3)])
    assert "1 made" in run(*UPLOAD).stdout


def test_exported_reviews_import_as_known(store, wiki, run, tmp_path):
    set_up(store, wiki, 2)
    for number, verdict in ((1, "wrong"), (1, "right"), (2, "unsure")):
        record_review(store, ACTOR.collection, pair(number), verdict)
    run("ingester", "verdicts", "export", tmp_path / "before.csv")
    run("ingester", "verdicts", "import", tmp_path / "before.csv")
    run("ingester", "verdicts", "export", tmp_path / "after.csv")
    before, after = ((tmp_path / name).read_text().splitlines() for name in ("before.csv", "after.csv"))
    assert before == after and len(after) == 2
