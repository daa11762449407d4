"""How soon the next card appears in Chromium, and how many reconciliation queries are answered in a second.

    CATALINK_HOME=WORKSPACE python -m scripts.benchmark_serve imdb person        # needs Linux

The workspace must be trained and linked. Each query is a stored item's first name, birth date and occupations, and
none is sent twice. The cards are marked unsure, and that is undone afterwards.
"""

import argparse
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np

from records.catalogs import get_entity
from scripts.browser import chromium, serving
from store.database import open_store
from store.parts import items_of
from store.reading import read_part
from wikidata.properties import BORN

CARDS, BATCHES = 50, 200
# From the key to the first frame that shows the next card.
PRESS = """key => new Promise(done => {
  const start = performance.now();
  new MutationObserver((_, self) => {
    self.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  }).observe(document.getElementById("stage"), { childList: true });
  dispatchEvent(new KeyboardEvent("keydown", { key }));
})"""


def cpu_seconds(server):
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def time_cards(address, server, entity):
    with chromium() as browser:
        page, start = browser.new_page(), time.perf_counter()
        page.goto(f"{address}/review/{entity.catalog}/{entity.name}/doubtful", timeout=0)
        print(f"The first card, with loading: {time.perf_counter() - start:.1f} s\n")
        print("| next card | median ms | 95% ms | slowest ms | server's CPU ms |\n|---|---|---|---|---|")
        for title, pause in (("a key every half second", 0.5), ("keys without a pause", 0)):
            before, waits = cpu_seconds(server), []
            for _ in range(CARDS):
                time.sleep(pause)
                waits.append(page.evaluate(PRESS, "u"))
            figures = [*np.percentile(waits, [50, 95, 100]), (cpu_seconds(server) - before) / CARDS * 1000]
            print(f"| {title} | {' | '.join(f'{each:.0f}' for each in figures)} |", flush=True)
        for _ in range(2 * CARDS):
            page.evaluate(PRESS, "z")


def queries(entity):
    items = read_part(open_store(), items_of(entity))
    for row in np.random.default_rng(0).permutation(len(items)):
        (item,) = items.slice(row, 1).to_pylist()
        properties = [{"pid": BORN[entity.kind][0], "v": item["born"]}, {"pid": "P106", "v": item["occupations"]}]
        yield {"query": next(iter(item["names"]), ""), "properties": properties}


def time_queries(address, server, entity):
    asked = queries(entity)
    print("\n| finding | batch | clients | queries a second | server's CPU ms a batch |\n|---|---|---|---|---|")
    with httpx.Client(timeout=None, trust_env=False) as client:
        for title, ending in (("records", ""), ("items", "/wikidata")):
            url = f"{address}/reconcile/{entity.catalog}/{entity.name}{ending}"

            def send(batch, url=url):
                client.post(url, data={"queries": batch}).raise_for_status()

            send(json.dumps({"warm": next(asked)}))
            for size, clients, count in ((10, 1, BATCHES), (10, 16, 2 * BATCHES), (100, 1, BATCHES // 5)):
                batches = [json.dumps({str(at): next(asked) for at in range(size)}) for _ in range(count)]
                before, start = cpu_seconds(server), time.perf_counter()
                with ThreadPoolExecutor(clients) as pool:
                    list(pool.map(send, batches))
                rate, cpu = size * count / (time.perf_counter() - start), (cpu_seconds(server) - before) / count
                print(f"| {title} | {size} | {clients} | {rate:,.0f} | {cpu * 1000:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog")
    parser.add_argument("entity")
    entity = get_entity(*vars(parser.parse_args()).values())
    with serving() as (address, server):
        time_cards(address, server, entity)
        time_queries(address, server, entity)


if __name__ == "__main__":
    main()
