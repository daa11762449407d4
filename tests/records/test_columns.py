"""The whole-column operations, against plain Python."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from records import lists, schema
from records.catalogs import all_entities, get_entity
from records.declared import declared
from records.hashing import hash_texts
from records.trades import described_trades, stated_trades
from runtime.errors import CatalinkError

ROWS = st.lists(st.lists(st.sampled_from(["a", "b", "t:a", "t:", "é"]), max_size=4), max_size=6)


def column(rows):
    """A slice, since a column that does not start at its buffer's start is where such code goes wrong."""
    return pa.array([["before"], *rows], schema.TEXTS)[1:]


@given(ROWS)
def test_list_operations(rows):
    values = column(rows)
    assert lists.group(*lists.flatten(values), len(rows)).to_pylist() == rows
    assert lists.distinct(values).to_pylist() == [list(dict.fromkeys(row)) for row in rows]
    assert lists.firsts(values).to_pylist() == [row[0] if row else None for row in rows]
    assert lists.concatenate(values, values).to_pylist() == [row * 2 for row in rows]
    assert lists.tagged(values, "t").to_pylist() == [[v[2:] for v in row if v.startswith("t:")] for row in rows]


def test_cross_and_best():
    left, right, sizes = lists.cross(np.array([2, 0, 1]), np.array([2, 3, 1]))
    assert (left.tolist(), right.tolist(), sizes.tolist()) == ([0, 0, 1, 1, 2], [0, 1, 0, 1, 5], [4, 0, 1])
    assert lists.best_of_rows(np.array([1.0, 3, 3, -1]), np.array([3, 1])).tolist() == [1, 3]


@given(st.lists(st.text(max_size=30), max_size=10))
def test_hashes_are_equal_for_equal_texts_only(texts):
    hashes = hash_texts(pa.array(["before", *texts], pa.string())[1:]).tolist()
    assert hashes == [hash_texts(pa.array([text]))[0] for text in texts]
    assert len(set(hashes)) == len(set(texts))


def test_trades():
    def named(bits):
        return [[name for bit, name in enumerate(declared("trades")) if each >> bit & 1] for each in bits]

    descriptions = [["US-amerikanische Filmregisseurin"], ["актёр"], ["factory owner"], []]
    assert named(described_trades(column(descriptions))) == [["director"], ["actor"], [], []]
    assert named(stated_trades(column([["Q2405480", "Q177220"], ["Q5"]]))) == [["actor", "musician"], []]


def test_catalogs():
    assert len(all_entities()) == 13
    people = get_entity("IMDb", "Actor").collection
    assert people.is_identifier("nm12345678") and not people.is_identifier("tt1234567")
    with pytest.raises(CatalinkError, match="choose from musician, band, musical_work"):
        get_entity("discogs", "actor")
