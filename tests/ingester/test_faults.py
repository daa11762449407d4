"""An upload and its undo, under random faults and real kills. FAULT_TEST_EDITS=1000 gives the full size."""

import multiprocessing
import os
import random
import threading
from collections import Counter

from catalink.cli import main
from tests.ingester.scenes import UPLOAD, batches, known, pair, set_up, states, tid

# A timed kill can come after the process has ended, so there must be edits enough for three of the other kills.
EDITS = int(os.environ.get("FAULT_TEST_EDITS", "40"))

FAULTS = ["maxlag", "throttled", "429", "503", "request_lost", "reply_lost", "reply_cut", "gateway_timeout"]
KILLS = ["kill_before_edit", "kill_after_edit", "kill_at_any_moment"]

# Each restart is a process of its own, forked from one that has done the slow imports.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["ingester.links", "ingester.showing", "wikidata.dump", "pandas", "pyarrow.dataset", "httpcore"]
)


def command(arguments, environment):
    os.environ.clear()
    os.environ.update(environment)
    main(arguments)


class Saboteur:
    def __init__(self, wiki):
        self.wiki, self.random, self.process = wiki, random.Random(4), None
        self.injected = Counter()
        # Each kind of kill comes up in turn, so that a small run has them all.
        writes = range(3, 10 * EDITS, 20)
        self.kills = {write + self.random.randrange(15): KILLS[n % 3] for n, write in enumerate(writes)}
        wiki.fault = self.fault

    def fault(self, parameters):
        others = [*FAULTS, "expire_tokens", "expire_sessions"]
        fault = self.kills.get(len(self.wiki.writes))
        fault = fault or (self.random.choice(others) if self.random.random() < 0.25 else None)
        self.injected[fault] += 1
        if fault in ("expire_tokens", "expire_sessions"):
            getattr(self.wiki, fault)()
        elif fault == "kill_at_any_moment":
            threading.Timer(self.random.random() / 20, self.process.kill).start()
        elif fault in KILLS:
            self.process.kill()
            return "request_lost" if fault == "kill_before_edit" else "reply_lost"
        return fault

    def run_to_the_end(self, *arguments):
        while True:
            self.process = PROCESSES.Process(target=command, args=(list(map(str, arguments)), dict(os.environ)))
            self.process.start()
            self.process.join()
            if (code := self.process.exitcode) == 0:
                return
            assert code < 0, "only a kill may end a run early"
            self.injected["killed"] += 1


def test_each_link_lands_exactly_once_and_undo_restores_every_item(store, wiki, run, monkeypatch):
    monkeypatch.setenv("CATALINK_HTTP_ATTEMPTS", "20")
    set_up(store, wiki, EDITS)
    before, numbers, saboteur = wiki.claims(), range(1, EDITS + 1), Saboteur(wiki)

    saboteur.run_to_the_end(*UPLOAD, "--limit", EDITS)
    assert all(wiki.values(f"Q{n}") == [tid(n)] for n in numbers)
    assert len(wiki.edits) == states(run)["done"] == EDITS
    assert known(store, "taken") == set(map(pair, numbers))
    writes = len(wiki.writes)
    run(*UPLOAD)
    assert len(wiki.writes) == writes

    for batch in batches(run):
        saboteur.run_to_the_end("ingester", "undo", batch["id"], "--commit")
    assert wiki.claims() == before and len(wiki.edits) == 2 * EDITS
    assert states(run)["undone"] == EDITS and "pending" not in states(run)
    assert saboteur.injected["killed"] >= 3 and all(saboteur.injected[kill] for kill in KILLS)
    print(dict(saboteur.injected))
