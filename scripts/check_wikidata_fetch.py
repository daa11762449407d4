"""Check that a large fetch through a faulty stand-in for Wikidata loses and repeats nothing.

    python -m scripts.check_wikidata_fetch [--items 200000]

The stand-in is Oxigraph and a fake of the API, on loopback. It spoils a share of all replies, cuts off
large results, and stops the fetch once halfway. Run it from the project's root.
"""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from runtime.errors import CatalinkError
from store.database import Store
from store.parts import holdings_of, items_of
from store.reading import read_part
from tests.wikidata.servers import serve_wikidata
from tests.wikidata.world import ACTOR, crowd
from wikidata.items import refresh_items

COMMON = ["429", "503", "dropped", "dropped_midway", "cut"]
FAULTS = {"sparql": [*COMMON, "timeout", "qlever_timeout"], "api": [*COMMON, "maxlag"]}


class Saboteur:
    def __init__(self, share, stop_after, seed):
        self._share, self._stop_after, self._rng = share, stop_after, random.Random(seed)
        self.faults, self.delivered = Counter(), Counter()

    def __call__(self, request):
        if len(self.delivered) >= self._stop_after:
            self._stop_after, fault = float("inf"), "403"
        elif self._rng.random() < self._share:
            fault = self._rng.choice(FAULTS[request.service])
        else:
            self.delivered.update(request.ids)
            return None
        self.faults[f"{request.service} {fault}"] += 1
        return fault


def fetch_until_done(store):
    try:
        return refresh_items(store, ACTOR)
    except CatalinkError as error:
        print(f"stopped: {error}")
        return refresh_items(store, ACTOR)


def differences(store, people):
    records = read_part(store, items_of(ACTOR))
    holders = read_part(store, holdings_of(ACTOR.collection))["qid"].to_pylist()
    names = zip(records["id"].to_pylist(), records["names"].to_pylist(), strict=True)
    found = Counter((qid, each[0]) for qid, each in names) + Counter(holders)
    expected = Counter((each["id"], each["labels"]["en"]["value"]) for each in people)
    expected.update(each["id"] for each in people if "P345" in each["claims"])
    return {"lost": (expected - found).total(), "repeated or extra": (found - expected).total()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--items", type=int, default=200_000)
    parser.add_argument("--fault-share", type=float, default=0.05)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    people, classes = crowd(options.items, options.seed)
    with tempfile.TemporaryDirectory() as home, serve_wikidata(people + classes) as wikidata:
        os.environ.update(wikidata.environment, CATALINK_HOME=home)
        wikidata.fault = saboteur = Saboteur(options.fault_share, options.items // 2, options.seed)
        wikidata.most_rows = max(options.items // 8, 10)
        store = Store(Path(home))
        stored = fetch_until_done(store)
        problems = differences(store, people) | {"skipped": sum(stored.skipped.values())}
    problems["fetched twice"] = saboteur.delivered.total() - len(saboteur.delivered)
    print(f"{stored.rows:,} items from {len(wikidata.requests):,} requests")
    print("faults:", ", ".join(f"{fault}: {count}" for fault, count in sorted(saboteur.faults.items())))
    print(", ".join(f"{problem}: {count}" for problem, count in problems.items()))
    sys.exit(any(problems.values()))


if __name__ == "__main__":
    main()
