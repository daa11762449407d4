"""Learning how a script writes Latin names, on a made-up way of writing that no transliteration table knows."""

import random

import numpy as np
import pyarrow as pa
import pytest

from linker.foreign.sound_model import SoundModel
from linker.foreign.transducer import Transducer, Words
from linker.tasks import link, train
from records import schema
from records.names import fold
from records.scripts import SCRIPTS
from records.sounds import skeletons
from tests.linker.world import made_up_word, make_world

# It writes l as a "d" and z as an "m", which no skeleton takes for alike.
ODD_CYRILLIC = str.maketrans("bdfgklmnprstvzaeiou", "бдфгкдмнпрствмаеиоу")


def written(name):
    return name.lower().translate(ODD_CYRILLIC)


@pytest.fixture(scope="module")
def model():
    rng = random.Random(0)
    names = [f"{made_up_word(rng)} {made_up_word(rng)}" for _ in range(300)]
    rows = [{"id": f"Q{n}", "names": [name, written(name)]} for n, name in enumerate(names)]
    return SoundModel(schema.from_rows([*rows, {"id": "Q999", "names": ["Tobirak", "тобишак"]}]))


def evidence(model, qid, foreign, latin):
    return model.evidence(
        pa.array([qid]), fold(pa.array([foreign])), pa.array([latin]), np.array([SCRIPTS.index("Cyrillic")])
    )[0]


def test_a_learnt_correspondence_is_evidence(model):
    assert evidence(model, "Q1000", written("lazuli"), "lazuli") > 8
    assert evidence(model, "Q1000", written("lazuli"), "kasuri") < 0


def test_the_latin_skeleton_is_among_the_guesses(model):
    foreign = fold(pa.array([written("zalet")]))
    guesses, _, chances = model.skeletons(pa.array(["Q1000"]), foreign, np.array([SCRIPTS.index("Cyrillic")]), 8)
    assert skeletons(pa.array(["zalet"]))[0] in guesses
    assert list(chances) == sorted(chances, reverse=True) and chances.sum() <= 1


def test_an_item_gains_nothing_from_what_it_taught(model):
    assert evidence(model, "Q999", "тобишак", "tobirak") < evidence(model, "Q1000", "тобишак", "tobirak") - 5


def test_the_chances_of_all_targets_add_up_to_one():
    letters = [chr(code) for code in range(ord("a"), ord("z") + 1)]
    targets = [""]
    for _ in range(2):
        targets = ["", *(text + letter for text in targets for letter in [*letters, "0"])]
    sources, targets = (Words.of(pa.array(texts), np.zeros(len(targets))) for texts in ([""] * len(targets), targets))
    assert np.exp2(Transducer(pa.array(letters)).log_chances(sources, targets)).sum() == pytest.approx(1, abs=1e-4)


def test_items_without_a_latin_name_are_linked(store):
    world = make_world(300, 100, 1000)
    for item in world.items:
        item["names"] = [*(item["names"] if item["identifiers"] else []), written(item["names"][0])]
    train(store, world.save(store).entity)
    link(store, world.entity)
    found = {qid: row["tid"] for qid, row in world.links(store).items() if row["score"] >= 0.5}
    assert len(found.items() & world.truth.items()) >= 0.95 * len(found.keys() | world.truth.keys())
