"""A rerun does only the work that a change calls for, and ends where a run from nothing does."""

import json
import os
import shutil

import pytest

from catalink.demo.dumps import write_dumps
from catalink.demo.item_files import write_items
from catalink.demo.world import make_world
from linker import tasks
from records.catalogs import get_entity
from store.database import open_store
from store.model_files import model_path

WORLD, ENTITY = make_world(size=300), get_entity("imdb", "person")


@pytest.fixture
def month(run, tmp_path):
    """Runs the four commands. Returns the links, and which steps did any work."""
    dump, items = write_dumps(WORLD, "imdb", tmp_path)[0], write_items(WORLD, ENTITY, tmp_path)

    def run_month(*link_options):
        before = {each.token for each in open_store().imports()}
        run("importer", "import", "imdb", "--dump", dump)
        run("importer", "wikidata", "imdb", "person", "--dump", items)
        trained = "Nothing has changed" not in run("linker", "train", "imdb", "person").stderr
        links = run("linker", "link", "imdb", "person", *link_options).stdout
        worked = {each.catalog for each in open_store().imports() if each.token not in before}
        return links, worked | ({"model"} if trained else set())

    run_month.dump = dump
    return run_month


def test_each_change_costs_only_the_steps_that_depend_on_it(month, run, home, store, tmp_path):
    links, worked = month()
    assert worked == {"imdb", "wikidata", "model", "links"}
    assert month() == (links, set())
    assert month("--floor", "0.9")[1] == {"links"}

    model_path(store, ENTITY, "lightgbm").write_bytes(b"damaged")
    assert month() == (links, {"model", "links"})

    next(home.glob("*-parts/imdb_people.*.sqlite")).unlink()
    assert month() == (links, {"imdb", "model", "links"})

    next(home.glob("*-parts/links_*.sqlite")).unlink()
    assert month() == (links, {"links"})

    stamps = month.dump.stat()
    month.dump.write_bytes(month.dump.read_bytes())
    os.utime(month.dump, ns=(stamps.st_atime_ns, stamps.st_mtime_ns))
    assert month() == (links, {"imdb", "model", "links"})
    assert "up to date" not in run("importer", "import", "imdb", "--dump", month.dump, "--force").stdout


def test_a_verdict_is_a_change_and_the_rerun_matches_a_run_from_nothing(month, run, home, tmp_path):
    qid, tid = month()[0].splitlines()[1].split(",")[:2]
    verdicts = tmp_path / "verdicts.csv"
    verdicts.write_text(f"catalog,collection,qid,tid,verdict\nimdb,people,{qid},{tid},wrong\n")
    run("ingester", "verdicts", "import", verdicts)
    links, worked = month()
    assert worked == {"model", "links"} and f"{qid},{tid}," not in links

    shutil.rmtree(home)
    run("ingester", "verdicts", "import", verdicts)
    assert month()[0] == links


def test_a_scheduled_run_keeps_the_settings_of_the_last_training(month, run):
    month()
    run("linker", "train", "imdb", "person", "--param", "n_estimators=30", "--candidates", 4)
    for reused in (1, 3):
        assert run("run", "imdb", "person", "--dump", month.dump).stderr.count("Nothing has changed") == reused
    model = json.loads(run("linker", "model", "imdb", "person").stdout)
    assert (model["params"]["n_estimators"], model["data"]["candidates"]) == (30, 4)


def test_links_do_not_stand_for_a_model_that_was_trained_while_they_were_made(month, run, monkeypatch):
    def link_while_training(store, entity, *arguments):
        link(store, entity, *arguments)
        tasks.train(store, entity, candidates=4)

    link = tasks.link
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(tasks, "link", link_while_training)
        month()
    assert "Nothing has changed" not in run("linker", "link", "imdb", "person").stderr


def test_linking_before_training_fetches_no_items(month, run, monkeypatch):
    monkeypatch.setattr("wikidata.items.fetch_items", lambda *arguments: pytest.fail("fetched"))
    run("importer", "import", "imdb", "--dump", month.dump)
    assert "run `linker train imdb person` first" in run("linker", "link", "imdb", "person", code=1).stderr
