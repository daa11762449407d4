"""What the bot looks for on an item just before it edits."""

import pytest

from ingester import history
from tests.ingester.scenes import (
    UPLOAD,
    known,
    pair,
    set_up,
    tid,
)
from tests.wikidata.entities import NO_VALUE, SOME_VALUE, deprecated, item


def added_and_dropped(comment, later_edits=0):
    def act(wiki):
        wiki.add("Q1", "P345", tid(1), comment="/* wbeditentity-update:0| */")
        wiki.remove("Q1", comment=comment)
        for number in range(later_edits):
            wiki.add("Q1", "P214", str(number))

    return act


def dropped_before_two_merges(wiki):
    wiki.create(item("Q8", P345=tid(1)), item("Q9"))
    wiki.remove("Q8", comment="/* undo:0||3|Someone */")
    wiki.merge("Q8", "Q9")
    wiki.merge("Q9", "Q1")


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda wiki: wiki.merge("Q1", "Q2"), "merged"),
        (lambda wiki: wiki.delete("Q1"), "deleted"),
        (lambda wiki: wiki.add("Q1", "P345", tid(9)), "gained"),
        (lambda wiki: wiki.add("Q1", "P345", SOME_VALUE), "gained"),
        (lambda wiki: wiki.add("Q1", "P345", tid(1)), "holds this value already"),
        (lambda wiki: wiki.add("Q1", "P345", deprecated(tid(1))), "as deprecated"),
        (lambda wiki: wiki.add("Q1", "P345", NO_VALUE), "has no such value"),
        (lambda wiki: wiki.create(item("Q9", P345=tid(1))), "another item holds"),
        (added_and_dropped(None), "removed this value before"),
        (dropped_before_two_merges, "removed this value before"),
        (added_and_dropped(None, later_edits=45), "removed this value before"),
        (added_and_dropped("/* undo:0||3|Someone */"), "removed this value before"),
        (added_and_dropped("Reverted edits by Someone"), "removed this value before"),
        (
            added_and_dropped("/* wbsetclaim-update:2||1 */ [[Property:P345]]: nm9"),
            "removed this value before",
        ),
    ],
)
def test_an_item_is_read_again_before_the_write(store, wiki, run, meanwhile, reason):
    set_up(store, wiki, 2)
    meanwhile(wiki)
    assert reason in run(*UPLOAD).stdout
    assert [edit["qid"] for edit in wiki.edits] == ["Q2"]
    assert known(store, "wrong") == ({pair(1)} if "removed" in reason or "deprecated" in reason else set())


def test_other_identifiers_that_were_removed_or_deprecated_are_no_obstacle(store, wiki, run):
    set_up(store, wiki, 1)
    wiki.add("Q1", "P345", tid(1) + "0")
    wiki.remove("Q1")
    wiki.add("Q1", "P345", deprecated(tid(8)))
    wiki.create(item("Q9", P345=deprecated(tid(1))))
    run(*UPLOAD)
    assert wiki.values("Q1") == [tid(8), tid(1)]


def test_a_history_too_long_to_read_is_a_skip(store, wiki, run, monkeypatch):
    monkeypatch.setattr(history, "_MOST_REVISIONS_READ", 1)
    set_up(store, wiki, 1)
    for value in "12":
        wiki.add("Q1", "P214", value, comment="/* wbeditentity-update:0| */")
    assert "too long" in run(*UPLOAD).stdout and wiki.writes == []
