"""The demo, and the whole job on its made-up world."""

import csv
import os
import re

import pytest

from catalink.demo.dumps import write_dumps
from catalink.demo.item_files import true_links, write_items
from catalink.demo.workspace import demo_workspace
from catalink.demo.world import make_world
from importer.importing import import_catalog
from records.catalogs import all_catalogs, all_entities
from runtime.errors import CatalinkError
from store.database import DEMO, Store
from tests.importer.dump_server import serve_dumps

WORLD = make_world(size=700)


def assert_right_links(path, truth):
    with path.open(encoding="utf-8", newline="") as file:
        confident = {row["qid"]: row["tid"] for row in csv.DictReader(file) if row["decision"] == "confident"}
    assert confident.items() <= truth.items()
    assert len(confident) > 0.7 * sum(tid is not None for tid in truth.values())


@pytest.mark.parametrize("entity", all_entities(), ids=str)
def test_every_entity_goes_from_dump_to_right_links(run, tmp_path, entity):
    names = entity.catalog, entity.name
    run("importer", "import", entity.catalog, *(f"--dump={each}" for each in write_dumps(WORLD, names[0], tmp_path)))
    run("importer", "wikidata", *names, "--dump", write_items(WORLD, entity, tmp_path))
    run("linker", "train", *names)
    run("linker", "link", *names, "--output", tmp_path / "links.csv")
    assert_right_links(tmp_path / "links.csv", true_links(WORLD, entity))


def test_the_demo_keeps_to_its_own_workspace_and_can_never_be_uploaded(run, home, tmp_path, monkeypatch):
    monkeypatch.setenv("CATALINK_DB", f"sqlite:///{tmp_path}/mine.sqlite")
    monkeypatch.chdir(tmp_path)
    environment = dict(os.environ)

    output = run("demo").stdout

    counts = re.findall(r"(\d+) of the (\d+) confident links are right", output)
    assert len(counts) == len(all_catalogs()) and all(right == found != "0" for right, found in counts)
    assert [path.name for path in tmp_path.iterdir()] == ["catalink-demo"]
    assert {key: value for key, value in os.environ.items() if "CATALINK" in key}.items() <= environment.items()
    assert os.environ["CATALINK_HOME"] == str(home)
    monkeypatch.delenv("CATALINK_DB")
    monkeypatch.setenv("CATALINK_HOME", "catalink-demo/workspace")
    export = ["ingester", "export", "imdb", "actor", "--to", "quickstatements", "--output", "out"]
    assert "demo" in run(*export, code=1).stderr


def test_a_folder_that_is_no_demo_is_left_alone(run, tmp_path):
    (tmp_path / "inputs").mkdir()
    assert "is not a demo" in run("demo", "--folder", tmp_path, code=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["inputs"]


def test_no_real_dump_is_downloaded_into_a_demo(run, tmp_path, monkeypatch):
    with demo_workspace(tmp_path / "demo"), serve_dumps() as site, monkeypatch.context() as settings:
        site.use(settings)
        assert "takes no download" in run("run", "imdb", code=1).stderr
    assert site.requests == []


def test_an_earlier_demo_is_replaced_unless_it_holds_a_real_store(tmp_path):
    dumps = write_dumps(make_world(size=5), "imdb", tmp_path / "dumps")
    with demo_workspace(tmp_path / "demo") as store:
        import_catalog(store, "imdb", dumps)
    (tmp_path / "demo/notes.txt").touch()
    with demo_workspace(tmp_path / "demo") as store:
        assert (store.imports(), store.fact(DEMO)) == ([], True)
        import_catalog(store, "imdb", dumps)
        store.set_fact(DEMO, False)

    with pytest.raises(CatalinkError, match="is not a demo"), demo_workspace(tmp_path / "demo"):
        pass
    assert Store(store.home).imports() and (tmp_path / "demo/notes.txt").exists()


@pytest.mark.parametrize("catalog", all_catalogs())
def test_the_same_seed_gives_the_same_dumps(tmp_path, catalog):
    first, second = (write_dumps(make_world(size=20), catalog, tmp_path / name) for name in "ab")
    assert [each.read_bytes() for each in first] == [each.read_bytes() for each in second]
