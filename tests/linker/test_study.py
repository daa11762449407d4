"""Tuning, and comparing classifiers."""

import json
from itertools import product

import numpy as np
import pytest

from linker import tasks
from linker.classifiers.choice import Choice
from linker.classifiers.linear import Logistic
from linker.classifiers.registry import KINDS, ONLY_BY_NAME
from linker.features.compare import THESIS_FEATURES
from linker.learning.stored_model import load_model
from linker.study import comparison, grids, tuning
from linker.study.evaluation import Rates
from linker.study.plan import Plan, Tuning
from linker.study.tables import tables_of
from records import schema
from records.catalogs import get_entity
from store.parts import items_of
from store.writing import replacing
from tests.linker.quick import QUICK, needs_networks
from tests.linker.world import make_world

EVALUATE = ("linker", "evaluate", "imdb", "person", "--k-folds", 2)


@pytest.fixture
def world(store):
    return make_world(linked=80, unlinked=20, strangers=200).save(store)


def add_actors(store, items):
    with replacing(store) as replacement:
        replacement.write(items_of(get_entity("imdb", "actor")), [schema.from_rows(items)], source="made up")


def test_rates_come_from_each_folds_counts():
    rates = Rates.of(hits=np.array([8, 6]), claimed=np.array([10, 6]), findable=np.array([10, 12]))
    assert (str(rates.precision), str(rates.recall), str(rates.f1)) == (
        "0.900 ± 0.100",
        "0.650 ± 0.150",
        "0.733 ± 0.067",
    )
    assert (rates.hits, rates.false_links, rates.missed) == (14, 2, 8)


@needs_networks
def test_all_classifiers_are_measured_on_pairs_found_once(world, run, monkeypatch):
    calls, gather = [], tasks.gather_examples
    monkeypatch.setattr(tasks, "gather_examples", lambda job: (calls.append(job), gather(job))[1])
    params = [f"--param={name}.{param}" for name, param in QUICK.items() if name not in ONLY_BY_NAME]
    rows = json.loads(run(*EVALUATE, "--classifier", "all", *params, "--json").stdout)
    assert [row["classifier"] for row in rows] == list(KINDS)[: -len(ONLY_BY_NAME)] and len(calls) == 1
    assert all(row["f1"]["mean"] > 0.85 and row["training_seconds"] >= 0 for row in rows)


def test_the_tables_average_over_entities(world, store, run):
    add_actors(store, world.items[:50])
    command = ("linker", "evaluate", "--classifier", "nb", "--classifier", "lr", "--thesis")
    rows, text = json.loads(run(*command, "--json").stdout), run(*command).stdout
    mean = np.mean([row["recall"]["mean"] for row in rows if row["classifier"] == "nb"])
    (average,) = [line for line in text.partition("Averages")[2].splitlines() if line.startswith("nb")]
    assert len(rows) == 4 and average.split()[5] == f"{mean:.3f}"
    assert "thesis F1" in text and "The best three" in text


def test_each_catalog_has_its_averages(world, store):
    (result,) = tasks.compare(store, world.entity, [Choice("nb")], Plan(2))
    entities = [("imdb", "actor"), ("imdb", "writer"), ("discogs", "band")]
    tables = tables_of({get_entity(*names): [result] for names in entities})
    assert [(table.title, table.rows[0][1]) for table in tables[1:]] == [
        ("Averages of imdb, best first", "2"),
        ("Averages of discogs, best first", "1"),
        ("Averages, best first", "3"),
    ]


def test_an_entity_with_too_few_links_does_not_cost_the_others(world, store, run):
    add_actors(store, world.items[:3])
    result = run("linker", "evaluate", "imdb", "--classifier", "nb", code=1)
    assert "imdb person" in result.stdout and "imdb actor: too little to learn from" in result.stderr


def test_the_measure_of_the_thesis_has_ten_features_and_no_blocking_misses(store, monkeypatch):
    world = make_world(linked=60, unlinked=0, strangers=200)
    for _ in range(20):
        world.add_item("Xq", tid=world.add_record("Wyjh"))
    seen, fit = [], Logistic.fit
    monkeypatch.setattr(Logistic, "fit", lambda self, *data: (seen.append(data[0]), fit(self, *data))[1])
    (result,) = tasks.compare(store, world.save(store).entity, [Choice("lr")], Plan(2, thesis=True))
    assert list(seen[-1].columns) == THESIS_FEATURES and seen[-1].notna().all(axis=None)
    assert result.evaluation.recall.mean < 0.8 and result.thesis.recall.mean > 0.9


def test_single_tests_on_one_fold(world, run):
    (row,) = json.loads(run(*EVALUATE, "--classifier", "lr", "--single", "--json").stdout)
    assert (row["folds"], row["items"]) == (1, 40) and row["hits"] + row["missed"] == pytest.approx(40)
    assert "right   wrong   missed" in run(*EVALUATE, "--classifier", "lr", "--single").stdout


def test_nested_tuning_never_sees_the_fold_that_it_is_tested_on(world, run, monkeypatch):
    monkeypatch.setitem(grids.GRIDS, "lr", {"C": (0.1, 1.0)})
    seen = []
    monkeypatch.setattr(comparison, "tune", lambda *given: (seen.append(set(given[1].group)), tuning.tune(*given))[1])
    text = run(*EVALUATE, "--classifier", "lr", "--nested").stdout
    assert [len(each) for each in seen] == [40, 40] and not seen[0] & seen[1]
    assert text.count("--param C=") == 2


@pytest.mark.parametrize(("search", "tried"), [("quick", 4), ("grid", 6)])
def test_tuning_stores_the_best_parameters_and_keeps_the_given_ones(world, store, run, monkeypatch, search, tried):
    # No feature lies 9 deviations above its mean, so only 0.5 or the default can win.
    monkeypatch.setitem(grids.GRIDS, "nb", {"binarize": (9.0, 0.2, 0.5), "alpha": (0.0001, 1.0), "sample": (0.5, 1.0)})
    options = ("--classifier", "nb", "--tune", "--search", search, "--k-folds", 2, "--param", "sample=1")
    assert f"best of {tried} tried" in run("linker", "train", "imdb", "person", *options).stdout
    stored = load_model(store, world.entity, "nb")
    assert stored.params["binarize"] in (0.2, 0.5) and stored.params["sample"] == 1 and stored.data["tuned"]
    assert stored.params.items() <= stored.model.pair_classifier.get_params().items()


def test_both_searches_leave_a_bad_start():
    space = tuning.Space({"a": range(5), "b": range(5)}, {"a": 0, "b": 0}, dict)
    for search in (tuning._axis_by_axis, tuning._whole_grid):
        assert search(space, lambda at: -abs(at["a"] - 3) - abs(at["b"] - 1)) == {"a": 3, "b": 1}


@pytest.mark.parametrize(
    ("name", "size"), [("nb", 45), ("lr", 240), ("lsvm", 60), ("rf", 48), ("slp", 64), ("mlp", 54)]
)
def test_the_grids_have_the_size_of_the_thesis(name, size):
    assert len(list(product(*grids.GRIDS[name].values()))) == size


def test_tuning_an_ensemble_chooses_its_members(world, store, monkeypatch):
    monkeypatch.setattr(tuning, "MEMBERS", ("nb", "lr"))
    choice = Choice("vs", {"lightgbm.n_estimators": 20})
    tuned = tasks.train(store, world.entity, choice, tuning=Tuning(folds=2)).tuned
    members = tuned.choice.params["members"]
    assert tuned.tried > 3 and tuned.after >= tuned.before and set(members) <= {"lightgbm", "nb", "lr"}
    stored = load_model(store, world.entity, "vs")
    assert len(stored.model.pair_classifier.voters_) == len(members) >= 2
    assert stored.choice("vs").make().members == members


def test_given_members_are_those_to_choose_among(world, store):
    tuned = tasks.train(store, world.entity, Choice("vs", {"members": ("nb", "lr")}), tuning=Tuning(folds=2)).tuned
    assert tuned.tried >= 3 and set(tuned.choice.params["members"]) <= {"nb", "lr"}


def test_a_search_without_tuning_is_a_mistake(run):
    assert "need --nested" in run(*EVALUATE, "--search", "grid", code=2).stderr
