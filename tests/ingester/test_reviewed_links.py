"""What becomes of reviewed links in an upload."""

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
    run(*UPLOAD)
    assert sorted(uploaded(wiki)) == [pair(1), chosen, pair(6)]


def test_exported_reviews_import_as_known(store, wiki, run, tmp_path):
    set_up(store, wiki, 2)
    for number, verdict in ((1, "wrong"), (1, "right"), (2, "unsure")):
        record_review(store, ACTOR.collection, pair(number), verdict)
    run("ingester", "verdicts", "export", tmp_path / "before.csv")
    run("ingester", "verdicts", "import", tmp_path / "before.csv")
    run("ingester", "verdicts", "export", tmp_path / "after.csv")
    before, after = ((tmp_path / name).read_text().splitlines() for name in ("before.csv", "after.csv"))
    assert before == after and len(after) == 2
