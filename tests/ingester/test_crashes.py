"""Every command that writes is killed, runs out of disk or runs twice at once, and a rerun then finishes its job.

FAULT_ROUNDS=20 gives each command twenty such faults in place of one.
"""

import json
import os
import random
import resource
import signal
import sys
from collections import Counter

import pytest

from store.database import open_store
from store.verdicts import all_verdicts
from tests.ingester.scenes import COLLECT, UPLOAD, batches, known, pair, put_links, set_up, states, tid
from tests.ingester.test_faults import PROCESSES, command
from tests.wikidata.entities import item, write_dump

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "1"))
LINKS = range(1, 3 + 2 * ROUNDS)


def faulty_command(arguments, environment, cpu_seconds, file_size, errors):
    sys.stderr = os.fdopen(errors.fileno(), "w", closefd=False)
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))
    # Unhandled, this signal ends the process as abruptly as SIGKILL, at a moment that no other load can move.
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    command(arguments, environment)


class Crashing:
    def __init__(self, run):
        self._run, self._chance, self.endings = run, random.Random(ROUNDS), Counter()

    def __call__(self, *arguments):
        for _ in range(ROUNDS):
            self.fault(self._chance.choice(["kill", "kill", "full disk", "twice"]), list(map(str, arguments)))
        return self._run(*arguments)

    def fault(self, fault, arguments):
        cpu_seconds = self._chance.uniform(0.01, 0.4 if "--commit" in arguments else 0.1) if fault == "kill" else 0
        file_size = int(2 ** self._chance.uniform(6, 17)) if fault == "full disk" else resource.RLIM_INFINITY
        started = [self._start(arguments, cpu_seconds, file_size) for _ in range(2 if fault == "twice" else 1)]
        for process, errors in started:
            with open(errors.fileno(), closefd=False) as file:
                said = file.read()
            process.join()
            assert process.exitcode in (0, 1, -signal.SIGPROF) and "Traceback" not in said, (fault, arguments, said)
            self.endings[fault, process.exitcode] += 1

    def _start(self, arguments, *limits):
        reading, writing = PROCESSES.Pipe(duplex=False)
        process = PROCESSES.Process(target=faulty_command, args=(arguments, dict(os.environ), *limits, writing))
        process.start()
        writing.close()
        return process, reading


@pytest.fixture
def crashing(run):
    yield (crashing := Crashing(run))
    print(dict(crashing.endings))


def test_a_month_of_crashes(store, wiki, mixnmatch, run, crashing, tmp_path, monkeypatch):
    monkeypatch.setenv("CATALINK_MIXNMATCH_CATALOGS", '{"imdb actor": 77}')
    set_up(store, wiki, len(LINKS), decision="uncertain")
    wiki.create(item("Q1000", P345=tid(LINKS.stop)))
    before, export = wiki.claims(), ("ingester", "export", "imdb", "actor", "--output", tmp_path / "out", "--to")
    rows = [{"qid": f"Q{n}", "name": "A"} for n in LINKS] + [{"qid": "Q1000", "name": "B", "tid": tid(LINKS.stop)}]
    (tmp_path / "items").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    (tmp_path / "verdicts").write_text(f"catalog,qid,tid,verdict\nimdb,Q1,{tid(9999)},wrong\n")
    dump = write_dump(tmp_path / "dump", [item("Q2000", "C", P31="Q215380")])

    crashing("importer", "wikidata", "imdb", "actor", "--dump", tmp_path / "items")
    crashing("importer", "wikidata", "discogs", "band", "--dump", dump)
    crashing("ingester", "verdicts", "import", tmp_path / "verdicts")
    crashing(*export, "mixnmatch")
    crashing("ingester", "mnm", "imdb", "actor", "--commit")
    assert {entry["q"] for entry in mixnmatch.entries.values()} == set(LINKS)
    put_links(store, map(pair, LINKS))
    crashing(*export, "quickstatements")
    lines = {path.name: len(path.read_text().splitlines()) for path in (tmp_path / "out").iterdir()}
    assert lines == {"catalog.csv": len(LINKS) + 1, "matches.jsonl": len(LINKS), "quickstatements.tsv": len(LINKS)}

    crashing(*UPLOAD)
    crashing("sync", "bio", "imdb", "actor", "--output", tmp_path)
    crashing("ingester", "apply", tmp_path / "imdb_actor_bio_plan.csv", "--commit")
    assert len(wiki.edits) == states(run)["done"] == len(LINKS) + 1
    wiki.remove("Q1")
    crashing(*COLLECT)
    for batch in batches(run):
        crashing("ingester", "undo", batch["id"], "--commit")
    assert wiki.claims() == before and len(wiki.edits) == 2 * len(LINKS) + 1

    crashing("ingester", "backup", tmp_path / "backup")
    log = batches(run)
    monkeypatch.delenv("CATALINK_DB", raising=False)
    monkeypatch.setenv("CATALINK_HOME", str(tmp_path / "other"))
    crashing("ingester", "restore", tmp_path / "backup")
    assert batches(run) == log and len(all_verdicts(open_store())) == 2
    assert known(open_store(), "wrong") == {pair(1), ("Q1", tid(9999))}


def test_an_edit_whose_outcome_could_not_be_logged_is_found_and_not_repeated(store, wiki, run, monkeypatch):
    set_up(store, wiki, 2)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    wiki.fault = lambda parameters: resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        result = run(*UPLOAD, code=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot use the store" in result.stderr and len(wiki.edits) == 1 and states(run) == {"pending": 1}
    wiki.fault = lambda parameters: None
    run(*UPLOAD)
    assert len(wiki.edits) == 2 and states(run) == {"done": 2}
