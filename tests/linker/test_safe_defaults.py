"""What keeps a default run from a stale result, a broken promise or a lost file."""

from dataclasses import replace

import numpy as np
import pytest

from linker import tasks
from linker.classifiers.choice import choose_one
from linker.learning import examples
from linker.learning.stored_model import load_model, save_model
from linker.options import Options
from linker.pairing import target
from linker.pairing.job import Job
from store.verdicts import VerdictBook
from tests.linker.world import make_world


def judge(store, world, items, verdict):
    book = VerdictBook(store, world.entity.collection, "file")
    for item in items:
        book.note(item["id"], item["identifiers"][0].partition(":")[2], verdict, "")
    book.save()


def test_a_confirmed_link_teaches_even_beyond_the_sample_and_weighs_nothing_there(store, monkeypatch):
    monkeypatch.setattr(examples, "MOST_ITEMS", 20)
    world = make_world(60, 0, 30).save(store)
    sampled = set(examples.gather_examples(Job(store, world.entity)).qid.to_pylist())
    beyond = [item for item in world.items if item["id"] not in sampled][:5]
    judge(store, world, beyond, "right")
    found = examples.gather_examples(Job(store, world.entity))
    added = ~np.isin(found.qid.to_pylist(), list(sampled))
    assert set(found.qid.filter(added).to_pylist()) == {item["id"] for item in beyond}
    assert found.label[added[found.pairs.candidates.item]].sum() == 5 and not found.weight[added].any()


def test_link_learns_from_a_new_verdict_and_after_a_library_is_upgraded(store, run, monkeypatch):
    world = make_world(40, 10, 30).save(store)
    tasks.train(store, world.entity)
    judge(store, world, world.items[:3], "wrong")
    assert "trained again" in run("linker", "link", "imdb", "person").stderr
    assert "trained again" not in run("linker", "link", "imdb", "person").stderr

    (before,) = store.home.glob("cache/*/index-*")
    for module in ("linker.inputs", "linker.blocking.index"):
        monkeypatch.setattr(f"{module}.software", lambda: "upgraded")
    assert "trained again" in run("linker", "link", "imdb", "person").stderr
    assert list(store.home.glob("cache/*/index-*")) == [before.with_name("index-upgraded")]


def test_a_classifier_that_breaks_the_promise_in_cross_validation_makes_none(store):
    world = make_world(400, 60, 100).save(store)
    tasks.train(store, world.entity, choose_one("lr"))
    stored = load_model(store, world.entity, "lr")
    assert stored.model.trials.tested_precision >= 0.99

    def confident(**options):
        obstacle = tasks.link(store, world.entity, "lr", Options(**options)).details["obstacle"]
        return obstacle or sum(row["decision"] == "confident" for row in world.links(store).values())

    assert confident() > 20
    failed = replace(stored.model, trials=replace(stored.model.trials, tested_precision=0.977))
    save_model(store, world.entity, "lr", replace(stored, model=failed))
    assert "a precision of only 0.9770" in confident()
    assert confident(precision=0.95) > 20 and confident(threshold=0.9) > 20


def test_an_import_that_lands_while_a_job_starts_is_not_mixed_with_the_old_one(store, monkeypatch):
    world, waiting = make_world(20, 0, 10).save(store), [make_world(20, 0, 50)]

    def open_after_an_import(*arguments):
        if waiting:
            waiting.pop().save(store)
        return open_collection(*arguments)

    open_collection = target.open_collection
    monkeypatch.setattr(target, "open_collection", open_after_an_import)
    found = target.Target(store, world.entity)
    assert found.rows == len(found.index.year) > len(world.records)


@pytest.mark.parametrize("command", ["link", "baseline", "extract", "report"])
def test_an_output_never_replaces_another_kind_of_file(command, store, run, tmp_path):
    (table := tmp_path / "authors.csv").write_text("id,name\n1,Ann Lee\n")
    for path in (table, *store.home.glob("*.sqlite")):
        before = path.read_bytes()
        assert "would replace" in run("linker", command, "imdb", "person", "--output", path, code=2).stderr
        assert path.read_bytes() == before


@pytest.mark.parametrize("command", [["baseline"], ["report", "--classifier", "nb", "--k-folds", "2"]])
def test_an_output_replaces_an_empty_file_and_its_own_kind(command, store, run, tmp_path):
    make_world(20, 5, 10).save(store)
    (output := tmp_path / "out").touch()
    for _ in range(2):
        run("linker", *command, "imdb", "person", "--output", output)
    assert output.stat().st_size


def test_match_takes_a_precision_or_a_threshold_as_link_does(run, tmp_path):
    (table := tmp_path / "table.csv").touch()
    options = "--output", "out.csv", "--precision", 0.9, "--threshold", 0.5
    for command in (["match", table, table], ["link", "imdb", "person"]):
        assert "not both" in run("linker", *command, *options, code=2).stderr
