"""Names and parameters as users type them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linker.classifiers import registry
from linker.classifiers.choice import Choice, choose, choose_one
from linker.study.grids import GRIDS
from runtime.errors import CatalinkError


@pytest.fixture(autouse=True)
def networks_installed(monkeypatch):
    monkeypatch.setattr(registry, "has_networks", lambda: True)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Naive_Bayes", "nb"), ("support_vector_machines", "svm"), ("voting_classifier", "vs"), ("random-forest", "rf")],
)
def test_long_names(typed, name):
    assert choose_one(typed).name == name


@pytest.mark.parametrize(
    ("name", "param", "expected"),
    [
        ("lr", "c = 10", {"C": 10.0}),
        ("lr", "lr.tol=1e-5", {"tol": 0.00001}),
        ("lsvm", "dual=False", {"dual": False}),
        ("rf", "max_features=None", {"max_features": None}),
        ("mlp", "hidden_layer_dims=[64, 8]", {"hidden_layer_dims": (64, 8)}),
        ("mlp", "hidden_layer_dims=64", {"hidden_layer_dims": (64,)}),
        ("vs", "members=default,random_forest,rf", {"members": ("lightgbm", "rf", "rf")}),
        ("gc", "random_forest.n_estimators=5", {"rf.n_estimators": 5}),
    ],
)
def test_values(name, param, expected):
    assert choose_one(name, [param]).params == expected


@pytest.mark.parametrize(
    ("name", "param", "message"),
    [
        ("xgb", "C=1", "unknown classifier 'xgb'; choose from lightgbm, nb"),
        ("lr", "C", "KEY=VALUE"),
        ("lr", "depth=3", "lr has no parameter 'depth'; choose from C, "),
        ("lr", "C=nan", "C must be a number"),
        ("rf", "n_estimators=1.5", "must be a whole number"),
        ("mlp", "hidden_layer_dims=wide", "must be whole numbers, like 128,32"),
        ("vs", "members=lr,vs", "none of them is an ensemble"),
        ("vs", "svm.C=1", "no parameter 'svm.c'"),
    ],
)
def test_mistakes_are_named(name, param, message):
    with pytest.raises(CatalinkError, match=message):
        choose_one(name, [param])


def test_a_parameter_goes_to_each_classifier_that_has_it():
    choices = choose(["all"], ["rf.n_estimators=5"])
    assert len(choices) == 12
    assert [each.name for each in choices if each.params] == ["rf", "vh", "vs", "gc", "sc"]


@pytest.mark.parametrize("name", GRIDS)
def test_what_tuning_prints_can_be_typed_back(name):
    for key, values in GRIDS[name].items():
        assert Choice(name).make().get_params()[key] in values
        for choice in (Choice(name, {key: value}) for value in values):
            assert choose_one(name, choice.options.split()[1::2]) == choice


@given(st.sampled_from(["mlp.hidden_layer_dims=", "lr.C=", "members=", "rf.max_features=", ""]), st.text())
def test_any_text_gives_a_classifier_or_a_message(key, text):
    with suppress(CatalinkError):
        assert choose_one("vs", [key + text]).make().members


def test_without_the_extra_a_network_names_the_install_command(monkeypatch, run):
    monkeypatch.setattr(registry, "has_networks", lambda: False)
    for name in ("slp", "vs"):
        failed = run("linker", "train", "imdb", "person", "--classifier", name, code=1)
        assert "pip install 'catalink[networks]'" in failed.stderr
    assert [each.name for each in choose(["all"])] == ["lightgbm", "nb", "lr", "lsvm", "svm", "rf"]
    assert choose_one("vs", ["members=lr,rf"]).parts == ["lr", "rf"]
