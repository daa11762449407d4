"""Real Dask processes on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from catalink.demo.dumps import write_dumps
from catalink.demo.item_files import write_items
from catalink.demo.world import make_world
from linker.pairing import pairs
from records.catalogs import get_entity
from runtime import cluster
from runtime.cluster import distribute
from runtime.errors import CatalinkError

distributed = pytest.importorskip("distributed", reason="the extra `cluster` is not installed")

WORLD = make_world(size=300)


@contextmanager
def process(program, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host=127.0.0.1", "--no-dashboard"]
    options = ["--dashboard-address=127.0.0.1:0", *map(str, arguments)]
    with subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL) as running:
        try:
            yield running
        finally:
            running.kill()


@pytest.fixture
def scheduler_process(tmp_path):
    with process("scheduler", "--port=0", f"--scheduler-file={tmp_path / 'scheduler.json'}") as running:
        yield running


@pytest.fixture
def scheduler(scheduler_process, tmp_path):
    """Its address."""
    path, deadline = tmp_path / "scheduler.json", time.monotonic() + 60
    while not (path.exists() and path.read_text().endswith("}")):
        assert time.monotonic() < deadline, "the scheduler did not start"
        time.sleep(0.05)
    address = json.loads(path.read_text())["address"]
    yield address
    if cluster._connected.cache_info().currsize:
        cluster._connected(address, cluster.ClusterSettings.load().wait_seconds).close()
    cluster._connected.cache_clear()


@pytest.fixture
def workers(scheduler):
    with ExitStack() as running, distributed.Client(scheduler, set_as_default=False) as client:
        started = [running.enter_context(process("worker", scheduler, "--nthreads=1", "--no-nanny")) for _ in range(2)]
        client.wait_for_workers(2, timeout=60)
        yield started


def test_two_workers_give_the_links_of_one_process_although_one_is_killed(
    run, scheduler, workers, tmp_path, monkeypatch
):
    monkeypatch.setattr(pairs, "_NAMES_PER_BATCH", 150)
    dumps = {name: write_dumps(WORLD, name, tmp_path) for name in ("imdb", "discogs", "musicbrainz")}
    items = write_items(WORLD, get_entity("discogs", "musician"), tmp_path)

    def results(home, before_linking):
        monkeypatch.setenv("CATALINK_HOME", str(tmp_path / home))
        found = [run("importer", "import", name, *(f"--dump={each}" for each in dumps[name])).stdout for name in dumps]
        run("importer", "wikidata", "discogs", "musician", "--dump", items)
        run("linker", "train", "discogs", "musician")
        report = json.loads(run("linker", "evaluate", "--k-folds", 2, "--json").stdout)
        before_linking()
        return found, [each["f1"] for each in report], run("linker", "link", "discogs", "musician").stdout

    def kill_a_worker_midway():
        def killing(*arguments):
            for number, batch in enumerate(with_records(*arguments)):
                yield batch
                if number == 1:
                    workers[0].kill()

        with_records = pairs._with_records
        monkeypatch.setattr(pairs, "_with_records", killing)

    def time_out(partition):
        raise TimeoutError("a slow disk")

    alone = results("alone", lambda: None)
    monkeypatch.setenv("CATALINK_CLUSTER_SCHEDULER", scheduler)
    assert set(distribute(lambda _: time.sleep(0.3) or os.getpid(), range(8))) == {each.pid for each in workers}
    assert results("together", kill_a_worker_midway) == alone
    assert workers[0].poll() is not None and set(distribute(lambda _: os.getpid(), range(4))) == {workers[1].pid}

    with pytest.raises(CatalinkError, match="needs that folder at the same path"):
        list(distribute(abs, [1], reads=tmp_path / "elsewhere"))
    with pytest.raises(CatalinkError, match="a slow disk"):
        list(distribute(time_out, [1]))
    monkeypatch.setattr("runtime.dask_client.of_code", lambda *parts: "older")
    with pytest.raises(CatalinkError, match="runs another version of catalink"):
        list(distribute(abs, [1]))


def test_a_bad_address_no_worker_or_a_lost_scheduler_is_an_error(
    run, scheduler, scheduler_process, tmp_path, monkeypatch
):
    command = "importer", "import", "imdb", "--dump", write_dumps(WORLD, "imdb", tmp_path)[0]
    monkeypatch.setenv("CATALINK_CLUSTER_WAIT_SECONDS", "1")
    monkeypatch.setenv("CATALINK_CLUSTER_SCHEDULER", "nonsense://127.0.0.1:1")
    assert "cannot use the cluster" in run(*command, code=1).stderr
    monkeypatch.setenv("CATALINK_CLUSTER_SCHEDULER", scheduler)
    assert "has had no worker for 1 s" in run(*command, code=1).stderr
    for ending in (signal.SIGSTOP, signal.SIGKILL):
        scheduler_process.send_signal(ending)
        assert "cannot use the cluster" in run(*command, code=1).stderr
