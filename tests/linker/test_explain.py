"""`linker explain`."""

import json

import numpy as np
import pandas as pd
import pytest

from linker import tasks
from linker.classifiers.choice import choose_one
from linker.explanation.explaining import explain
from linker.explanation.fields import shown
from linker.explanation.shares import feature_shares
from tests.linker.quick import quick
from tests.linker.world import make_world


@pytest.fixture
def world(store):
    world = make_world(linked=80, unlinked=20, strangers=200)
    world.namesake = world.add_item("Ida \x1b[2JLowell", "Ida Lowell", born=["1900"])
    world.add_record("Ida Lowell", born=["1980"])
    world.nobody = world.add_item("Xq")
    tasks.train(store, world.save(store).entity, quick("lightgbm"))
    return world


def test_a_linear_score_is_shared_out_exactly():
    class Linear:
        def pair_log_odds(self, features):
            return features.to_numpy() @ [2, -1, 0]

    start, shares = feature_shares(Linear(), pd.Series({"a": 3, "b": 5, "c": 9}), np.array([[0, 0, 0], [2, 2, 2.0]]))
    assert start == 1 and shares.to_dict() == {"a": 4, "b": -4, "c": 0}


@pytest.mark.parametrize("choice", [quick("lightgbm"), quick("svm"), choose_one("vh", ["members=nb,lr,lr"])], ids=str)
def test_the_reasons_add_up_to_the_score_of_the_record_that_link_chose(world, store, choice):
    tasks.train(store, world.entity, choice)
    tasks.link(store, world.entity, choice.name)
    qid, tid = next(iter(world.truth.items()))
    found = explain(store, world.entity, qid, classifier=choice.name)
    assert found.record["id"] == tid == found.last_link["tid"] and found.pair_score > 0.5
    assert found.typical_log_odds + sum(each.log_odds for each in found.reasons) == pytest.approx(
        found.log_odds, abs=1e-3
    )


def test_a_wrong_year_takes_from_the_score_in_plain_words(world, run):
    text = run("linker", "explain", "imdb", world.namesake.lower()).stdout
    assert any("1900" in line and "1980" in line for line in text.splitlines())
    assert any("takes" in line and "birth" in line for line in text.splitlines())
    assert "It cannot be confident: the dates of birth or release differ." in text and "\x1b" not in text


def test_a_linked_item_is_explained_with_its_own_record(world, run):
    found = json.loads(run("linker", "explain", "imdb", "Q2", "--json").stdout)
    assert f"P345:{found['record']['id']}" in found["item"]["identifiers"] and found["item_score"] > 0.5
    assert "linked to this record already" in found["remarks"][0]


def test_any_record_can_be_asked_about(world, store):
    taken = explain(store, world.entity, next(iter(world.truth)), "nm0000001")
    assert taken.record["id"] == "nm0000001" and taken.item_score is None
    assert taken.rivals[0].record["id"] == next(iter(world.truth.values())) and "another item" in taken.remarks[0]
    assert "Blocking does not find" in explain(store, world.entity, world.nobody, world.records[-1]["id"]).remarks[0]


def test_an_identifier_is_taken_as_typed_and_else_in_lower_case(world, store, run):
    world.records.append({"id": "nmX", "names": ["Jo Hyx"]})
    world.save(store)
    for typed, found in {"nmX": "nmX", "NM0000001": "nm0000001"}.items():
        assert json.loads(run("linker", "explain", "imdb", "Q2", typed, "--json").stdout)["record"]["id"] == found


def test_occupations_are_shown_by_trade():
    assert shown({"occupations": ["Q1", "Q639669", "Q36834", "Q33999"]}, "occupations") == "musician; actor; Q1"


def test_what_is_missing_is_named(world, run):
    for arguments, message in [
        (["Q999999"], "no item Q999999"),
        (["nm0000001"], "not an item's QID"),
        (["Q2", "nm9999999"], "no record nm9999999"),
        ([world.nobody], "no candidate"),
        (["Q2", "--classifier", "rf"], "linker train imdb person --classifier rf"),
    ]:
        assert message in run("linker", "explain", "imdb", *arguments, code=1).stderr
