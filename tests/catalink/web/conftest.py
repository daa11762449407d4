"""One trained and linked workspace, of which each test gets a copy, and a real browser."""

import os
import shutil

import pytest

from catalink.web.app import make_app
from linker.options import Options
from linker.tasks import link, train
from scripts.browser import chromium, find_chromium
from store.database import Store, open_store
from tests.linker.world import make_world

ACTOR = {"occupations": ["Q33999"], "gender": "female"}
HOSTILE = "<img src=x onerror=document.title=1></bdi><script>document.title=1</script>"
ARABIC = "ليلى مراد (الثانية)"


@pytest.fixture(scope="session")
def staged(tmp_path_factory):
    """The world, the store's folder, and the item and the records of each special case."""
    store, world, cases = Store(tmp_path_factory.mktemp("web")), make_world(), {}

    def case(label, item, *records):
        cases[label] = world.add_item(*item.pop("names"), **item), *(world.add_record(**each) for each in records)

    for record in world.records[-14:]:  # Nothing agrees but the name, so these are doubtful.
        world.add_item(*record["names"])
    dated, work = ACTOR | {"born": ["1950"]}, world.add_record("A Shared Work")
    case("plain", {"names": ["Quentina Wharf"], **dated}, {"names": ["Quentina Wharf"], **dated})
    twin = {"names": ["Wilhelmina Ashcroft"], **dated}
    case("tie", dict(twin), twin, twin)
    odd = {"names": ["Yolanda Quirke", HOSTILE, ARABIC], "descriptions": [HOSTILE], "urls": ["javascript:alert(1)"]}
    odd |= dated | {"related": [work]}
    case("odd", odd | {"gender": "male"}, odd)
    world.save(store)
    train(store, world.entity)
    link(store, world.entity, options=Options(precision=0.95))
    return world, store.home, cases


@pytest.fixture
def world(staged, home, monkeypatch):
    monkeypatch.setenv("CATALINK_RUN_PRECISION", "0.95")
    shutil.copytree(staged[1], home, dirs_exist_ok=True)
    return staged[0]


@pytest.fixture
def cases(staged):
    return staged[2]


@pytest.fixture
def client(world):
    return make_app(open_store()).test_client()


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with chromium() as launched:
        yield launched
