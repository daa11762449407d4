"""Damaged caches, a full disk and damaged labels: a rerun gives the same links, or a message."""

import itertools
import random
import shutil
from contextlib import suppress

import pyarrow as pa
import pytest

from linker import tasks
from linker.blocking import index_files
from linker.classifiers.choice import choose_one
from linker.tables.blocking import Sides
from linker.tables.labels import PAIR_COLUMNS, read_labels
from records.tables import read_table
from runtime import files
from runtime.errors import CatalinkError
from tests.linker.world import make_world

QUICK = choose_one("lightgbm", ["n_estimators=10"])


@pytest.fixture
def links(store):
    """Links, having trained once, and returns the rows."""
    world = make_world(30, 20, 30).save(store)
    tasks.train(store, world.entity, QUICK)

    def linked():
        tasks.link(store, world.entity)
        return world.links(store)

    return linked


def test_a_cached_file_that_is_cut_short_or_gone_changes_no_link(links, store):
    expected, cache = links(), store.home / "cache"
    for name in ("letters", "row", "ids", "rows.arrow"):
        for path in list(cache.rglob(name)):
            path.write_bytes(path.read_bytes()[:16])
        assert links() == expected, name
    next(cache.rglob("token")).unlink()
    assert links() == expected


def test_a_disk_that_fills_at_any_file_loses_nothing(links, store, monkeypatch):
    expected, flush = links(), files.flush_to_disk
    for last in random.Random(0).sample(range(8), 3):
        shutil.rmtree(store.home / "cache")
        written = itertools.count()

        def flush_until_full(path, written=written, last=last):
            if next(written) >= last:
                raise OSError(28, "No space left on device")
            flush(path)

        with monkeypatch.context() as full:
            full.setattr(files, "flush_to_disk", flush_until_full)
            with pytest.raises(CatalinkError, match="No space left"):
                links()
        assert links() == expected


def test_an_import_that_takes_the_index_away_is_named(store, monkeypatch):
    world = make_world(20, 0, 10).save(store)
    monkeypatch.setattr(index_files, "_seal_of", lambda path: world.save(store) and path.with_suffix(".seal"))
    with pytest.raises(CatalinkError, match="an import has replaced the records"):
        tasks.train(store, world.entity)


@pytest.mark.parametrize("sides", [Sides(3), Sides(3, 3)])
def test_damaged_labels_are_read_or_refused(sides, tmp_path):
    rng, ids, read = random.Random(0), [pa.array(["a", "b", "c"])] * 2, 0
    for _ in range(40):
        pieces = ["left_id,right_id,label\n", *"a,b,1\nb,c,0\nc,c,\n"]
        for _ in range(2):
            pieces[rng.randrange(len(pieces))] = rng.choice(["", *'abc01?,;"\n ', "yes", "2", "[]"])
        (tmp_path / "labels.csv").write_text("".join(pieces))
        with suppress(CatalinkError):
            labels = read_labels(read_table(tmp_path / "labels.csv", PAIR_COLUMNS), ids, ["left", "right"], sides)
            assert set(labels.values) <= {0, 1} and (labels.pairs.item < labels.pairs.row).all()
            read += 1
    assert read
