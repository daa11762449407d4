"""What a released version stored must open whole in every later one. Each folder here is such a workspace."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from records.catalogs import get_entity
from store.collections import open_collection
from store.database import open_store
from store.edit_log import all_batches, edits_of
from store.known_links import known_links
from store.pairs import as_tuples


@pytest.mark.parametrize("saved", sorted(Path(__file__).parent.glob("workspace_*")), ids=lambda path: path.name)
def test_records_edits_and_verdicts_are_all_there(saved, home):
    for script in saved.rglob("*.sql"):
        path = home / script.relative_to(saved).with_suffix("")
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script.read_text("utf-8"))

    store, entity = open_store(), get_entity("imdb", "person")

    assert open_collection(store, entity.collection).read()["names"].to_pylist() == [["Ada Quill", "Ада Квилл"]]
    assert [(edit.qid, edit.state) for batch in all_batches(store) for edit in edits_of(store, batch)] == [
        ("Q1", "done")
    ]
    known = known_links(store, entity)
    assert as_tuples(known.taken) == [("Q1", "nm9000001")]
    assert sorted(as_tuples(known.wrong)) == [("Q2", "nm9000002"), ("Q3", "nm9000002")]
