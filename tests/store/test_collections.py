import pyarrow as pa
import pytest

from records.catalogs import get_catalog
from records.schema import complete, fields, from_rows
from runtime.errors import CatalinkError
from store import collections
from store.collections import find_records, imports_of, open_collection
from store.parts import Part, records_of
from store.row_models import AlternativeTitle, Credit
from tests.store.test_imports import write

PEOPLE, WORKS = get_catalog("imdb").collections.values()
CREDITS, TITLES = Part("imdb", "credits", Credit), Part("imdb", "titles", AlternativeTitle)


def credits(*pairs):
    return pa.table(list(map(list, zip(*pairs, strict=True))), names=["work", "contributor"])


def column(store, collection, name):
    """Read whole and through the indexes, which must agree."""
    whole = complete(open_collection(store, collection).read())
    assert find_records(store, collection, whole["id"].to_pylist()).to_pylist() == whole.to_pylist()
    return whole[name].to_pylist()


@pytest.fixture
def filled(any_store):
    works = [from_rows([{"id": each, "names": [each.upper()]}], fields("id", "names")) for each in "abc"]
    write(any_store, records_of(WORKS), *works)
    write(any_store, records_of(PEOPLE), from_rows([{"id": "x", "related": ["c"]}, {"id": "y"}]))
    write(any_store, CREDITS, credits(("c", "x"), ("a", "x"), ("gone", "y")), credits(("a", "y"), ("a", "x")))
    write(any_store, TITLES, pa.table({"work": ["b", "b", "b", "gone"], "title": ["Bee", "B", None, "G"]}))
    return any_store


@pytest.mark.parametrize("slice_size", [1, 2, 100])
def test_titles_and_credits_join_their_records(filled, monkeypatch, slice_size):
    monkeypatch.setattr(collections, "_ROWS_PER_MERGE", slice_size)
    assert column(filled, WORKS, "names") == [["A"], ["B", "Bee"], ["C"]]
    assert column(filled, WORKS, "related") == [["x", "y"], [], ["x"]]
    assert column(filled, PEOPLE, "related") == [["c", "a"], ["gone", "a"]]
    assert [each.part for each in imports_of(filled, PEOPLE)] == ["people", "credits"]


def test_a_merge_is_never_stale_and_old_ones_go(filled):
    old = open_collection(filled, WORKS).folder
    write(filled, CREDITS, credits(("b", "y")))
    assert column(filled, WORKS, "related") == [[], ["y"], []]
    assert not old.exists()


def test_empty_credits_add_nothing(filled):
    write(filled, CREDITS)
    assert column(filled, PEOPLE, "related") == [["c"], []]


def test_many_credits_keep_their_order(store):
    write(store, records_of(WORKS), from_rows([{"id": "a"}]))
    people = [[str(batch * 1000 + number) for number in range(1000)] for batch in range(60)]
    write(store, CREDITS, *(credits(*(("a", each) for each in batch)) for batch in people))
    assert column(store, WORKS, "related") == [[each for batch in people for each in batch]]


def test_an_unknown_identifier_finds_nothing(filled):
    assert len(find_records(filled, WORKS, ["gone"])) == len(find_records(filled, WORKS, [])) == 0


def test_reading_before_importing_names_the_command(store):
    with pytest.raises(CatalinkError, match="run `importer import imdb` first"):
        open_collection(store, PEOPLE)
