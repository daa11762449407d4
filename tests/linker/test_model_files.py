"""Stored models: they score as they did, and no file can do worse than be refused."""

import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.svm import SVC

from linker import tasks
from linker.classifiers.storable_trees import StorableTrees
from linker.features.compare import FEATURES
from linker.learning import stored_model
from linker.learning.stored_model import load_model
from store import model_files
from store.model_files import model_path, write_model
from tests.linker.quick import EVERY_CLASSIFIER, needs_networks, quick
from tests.linker.world import make_world


@pytest.fixture
def world(store):
    return make_world(linked=60, unlinked=30, strangers=200).save(store)


@pytest.fixture
def refusal(world, store, run):
    """Trains a model, has `damage` change its contents, and returns what `linker link` says."""

    def refused(name, damage):
        tasks.train(store, world.entity, quick(name))
        path = model_path(store, world.entity, name)
        contents = skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
        damage(contents)
        write_model(path, contents)
        message = run("linker", "link", "imdb", "person", "--classifier", name, code=1).stderr
        assert "run `linker train imdb person" in message and message.count("\n") == 1
        return message

    return refused


@pytest.mark.parametrize("name", EVERY_CLASSIFIER)
def test_a_reloaded_model_gives_the_same_scores_and_finds_the_links(name, world, store, monkeypatch):
    saved = []
    monkeypatch.setattr(tasks, "save_model", lambda *given: (saved.append(given[-1]), stored_model.save_model(*given)))
    tasks.train(store, world.entity, quick(name))
    loaded, features = load_model(store, world.entity, name), pd.DataFrame(saved[0].typical, columns=list(FEATURES))
    np.testing.assert_array_equal(loaded.model.pair_log_odds(features), saved[0].model.pair_log_odds(features))
    assert loaded.choice(name) == quick(name)
    tasks.link(store, world.entity, name)
    found = {qid: row["tid"] for qid, row in world.links(store).items() if row["score"] >= 0.5}
    assert len(found.items() ^ world.truth.items()) <= 2


@needs_networks
def test_a_stored_network_links_without_tensorflow(world, store):
    tasks.train(store, world.entity, quick("mlp"))
    blocked = "import sys; sys.modules.update(keras=None, tensorflow=None); from linker.cli import main; main()"
    command = [sys.executable, "-c", blocked, "link", "imdb", "person", "--classifier", "mlp"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.startswith("qid,tid,score")


def test_a_model_records_its_making_and_keeps_its_parameters_over_an_import(world, store, run):
    run("linker", "train", "imdb", "person", "--classifier", "lr", "--param", "C=3")
    before = json.loads(run("linker", "model", "imdb", "person", "--classifier", "lr").stdout)
    assert before["features"] == list(FEATURES) and before["data"]["items"] == 60
    assert {"catalink", "scikit-learn", "numpy"} <= before["libraries"].keys()
    world.save(store)
    run("linker", "link", "imdb", "person", "--classifier", "lr")
    after = load_model(store, world.entity, "lr")
    assert after.tokens != before["data"]["imports"] and after.model.pair_classifier.C == 3


@pytest.mark.parametrize(("name", "param"), [("lr", "solver=magic"), ("nb", "alpha=0.0"), ("svm", "gamma=0.0")])
def test_a_value_that_training_refuses_is_one_line(world, run, name, param):
    failed = run("linker", "train", "imdb", "person", "--classifier", name, "--param", param, code=1)
    stated, _, cause = failed.stderr.partition(f"cannot train {name} with --param {param}")
    assert stated == "Error: " and param.partition("=")[0] in cause and cause.count("\n") == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model["features"].pop(), "other features"),
        (lambda model: model["libraries"].update({"scikit-learn": "0.1"}), "other versions of scikit-learn"),
        (lambda model: model.update(data=print), "a type that no model has: 'builtins.print'"),
        (lambda model: model["model"].update(item_classifier=SVC()), "a type that no model has"),
        (lambda model: model["model"].update(pair_classifier=None), "cannot load"),
        (lambda model: model["model"]["trials"].update(score=np.zeros(1)), "cannot load"),
        (lambda model: model.update(candidates=-1), "out of range"),
        (lambda model: model.update(params=[]), "params"),
        (dict.clear, "cannot load"),
    ],
)
def test_a_model_that_does_not_fit_says_to_retrain(refusal, damage, message):
    assert message in refusal("nb", damage)


@pytest.mark.parametrize(("array", "value"), [("left_", 0), ("right_", 10**9), ("feature_", 10**9), ("sizes_", 10**9)])
def test_a_forest_that_points_outside_itself_is_refused(refusal, array, value):
    assert "forest" in refusal("rf", lambda model: getattr(model["model"]["pair_classifier"], array).put(0, value))


@pytest.mark.parametrize(
    ("line", "value"),
    [("left_child", 0), ("right_child", -999), ("split_feature", 9999), ("num_leaves", 999), ("num_class", 9)],
)
def test_boosted_trees_that_point_outside_themselves_are_refused(line, value):
    features = pd.DataFrame({"a": np.arange(100.0)})
    state = StorableTrees(n_estimators=2).fit(features, np.arange(100) // 50).__getstate__()
    state["booster_"] = re.sub(rf"(?m)^{line}=-?\d+", f"{line}={value}", state["booster_"])
    with pytest.raises(ValueError, match="boosted tree"):
        StorableTrees().__setstate__(state)


def test_a_file_that_is_no_model_or_too_large_is_refused(world, store, run, monkeypatch):
    path = model_path(store, world.entity, "lightgbm")
    path.parent.mkdir()
    path.write_bytes(b"\x80\x04N.")
    assert "cannot load the model" in run("linker", "link", "imdb", "person", code=1).stderr
    monkeypatch.setattr(model_files, "LARGEST_MODEL", 1 << 20)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("schema.json", " " * (2 << 20))
    assert "more than 1 MB" in run("linker", "link", "imdb", "person", code=1).stderr
