import numpy as np
import pytest

from linker.learning.examples import gather_examples
from linker.learning.thinning import thin, thinning_towards
from linker.pairing.job import Job
from records import schema
from tests.linker.world import make_world

RICH = {
    "names": ["Ada Example", "A. Example", "Ада Экзампл"],
    "born": ["1950"],
    "urls": ["https://en.wikipedia.org/wiki/Ada_Example"],
}


def items(*kinds):
    return schema.from_rows({"id": f"Q{n}", **fields} for fields, count in kinds for n in range(count))


def thinned(unlinked):
    linked = items((RICH, 2000))
    return thin(linked, thinning_towards(linked, unlinked), np.random.default_rng(0)).to_pylist()


def test_nothing_is_lost_where_the_unlinked_items_are_as_rich():
    assert thinned(items((RICH, 300))) == thinned(items()) == items((RICH, 2000)).to_pylist()


def test_copies_become_as_poor_as_the_unlinked_items():
    copies = thinned(items((RICH, 600), (RICH | {"born": []}, 200), (RICH | {"names": ["Ада"] * 3}, 200)))
    foreign = [copy for copy in copies if "Ada Example" not in copy["names"]]
    assert np.mean([not copy["born"] for copy in copies]) == pytest.approx(0.2, abs=0.03)
    assert len(foreign) / len(copies) == pytest.approx(0.2, abs=0.03)
    assert all(copy["names"] == ["Ада Экзампл"] and not copy["urls"] for copy in foreign)


def test_an_items_copies_share_a_fold(store):
    examples = gather_examples(Job(store, make_world(100, 20, 100).save(store).entity))
    assert len(examples.qid) > len(set(zip(examples.qid.to_pylist(), examples.folds(5), strict=True))) == 100


def test_every_identifier_of_an_item_is_a_right_link_and_no_url_gives_one_away(store):
    world = make_world(30, 0, 30)
    tids = [
        world.add_record("Ada Example", urls=[f"https://mirror.example/?id=nm{len(world.records) + 1:07d}"])
        for _ in "ab"
    ]
    urls = [f"https://mirror.example/?id={tid}" for tid in tids]
    qid = world.add_item("Ada Example", tid=tids[0], identifiers=[f"P345:{tids[1]}"], urls=urls)
    examples = gather_examples(Job(store, world.save(store).entity))
    own = np.array(examples.qid.take(examples.pairs.candidates.item).to_pylist()) == qid
    assert set(examples.pairs.tid.filter(own & examples.label).to_pylist()) == set(tids)
    assert examples.pairs.features["url_exact"][own].isna().all()
