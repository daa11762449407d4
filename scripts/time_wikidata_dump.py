"""Time the reader of Wikidata's JSON dump against decompression alone.

    python -m scripts.time_wikidata_dump [--dump FILE | --entities 100000] [--catalog NAME]

Without --dump it generates one, in roughly the real dump's mix: mostly articles and other things that no
catalog wants, a tenth people, and lines of about 12 KB that compress to a twelfth.
Run it from the project's root, on a quiet machine.
"""

import argparse
import random
import tempfile
import time
import uuid
from pathlib import Path

import orjson
from xopen import xopen

from records.catalogs import all_entities
from runtime.files import open_dump
from store.database import Store
from tests.wikidata.entities import date, item, string
from wikidata.dump import DumpSource
from wikidata.items import import_items
from wikidata.notebook import open_notebook

LANGUAGES = [first + second for first in "abcde" for second in "lmnrst"]
FIRST_NUMBER = 3_000_000  # above the declared classes


def claims_for(rng, number, other):
    draw = rng.random()
    if draw < 0.38:  # an article
        authors = [string(f"Author {rng.randrange(10**6)}") for _ in range(rng.randint(1, 8))]
        return {"P31": "Q13442814", "P2093": authors, "P2860": [other() for _ in range(rng.randint(0, 16))]}
    if draw < 0.48:  # a person, of whom one in ten acts or plays
        wanted = rng.random() < 0.1
        return {
            "P31": "Q5",
            "P106": rng.choice(["Q33999", "Q639669"]) if wanted else other(),
            "P345": f"nm{number:08d}" if wanted and rng.random() < 0.5 else None,
            "P569": date(f"{rng.randint(1900, 2000)}-03-11"),
            **{pid: other(0.02) for pid in ("P19", "P27", "P734", "P735", "P21", "P69")},
            **{pid: str(rng.randrange(10**9)) for pid in ("P214", "P213", "P227", "P244")},
        }
    if draw < 0.485:  # a film
        cast = [other() for _ in range(10)]
        return {"P31": "Q2431196", "P345": f"tt{number:08d}", "P161": cast, "P136": other(0.02)}
    if draw < 0.52:  # a class
        return {"P31": other(), "P279": other(), "P703": other(), "P352": str(number)}
    return {"P31": other(), **{f"P{rng.randint(2000, 9000)}": other() for _ in range(rng.randint(2, 16))}}


def generated(count, seed):
    rng = random.Random(seed)

    def other(share=1.0):
        return f"Q{FIRST_NUMBER + rng.randrange(max(int(count * share), 1))}"

    phrases = [f"a generated entity of kind {rng.getrandbits(48):x}" for _ in range(500)]
    source = item("Q1", P248="Q5412157", P813=date("2020-01-01"), P854="https://source.example/")["claims"]
    snaks = {pid: [statements[0]["mainsnak"]] for pid, statements in source.items()}
    for number in range(FIRST_NUMBER, FIRST_NUMBER + count):
        name = " ".join(f"{rng.getrandbits(20):x}" for _ in range(3))
        entity = item(
            f"Q{number}",
            labels=dict.fromkeys(rng.sample(LANGUAGES, rng.randint(1, 10)), name),
            descriptions={each: rng.choice(phrases) for each in rng.sample(LANGUAGES, rng.randint(1, 30))},
            **claims_for(rng, number, other),
        )
        for statement in (each for statements in entity["claims"].values() for each in statements):
            statement["id"] = f"Q{number}${uuid.UUID(int=rng.getrandbits(128))}".upper()
            statement["references"] = [{"hash": f"{rng.getrandbits(160):040x}", "snaks": snaks}]
        yield entity


def write_generated(path, count, seed):
    with xopen(path, "wb", compresslevel=6, threads=0) as file:
        for number, entity in enumerate(generated(count, seed)):
            file.write((b",\n" if number else b"[\n") + orjson.dumps(entity))
        file.write(b"\n]\n")
    return path


def decompress(path):
    with open_dump(path) as stream:
        return sum(map(len, iter(lambda: stream.read(1 << 20), b"")))


def timed(function, *arguments):
    """The result, with the seconds by the clock and those of the processor, over all threads."""
    clock, processor = time.perf_counter(), time.process_time()
    return function(*arguments), time.perf_counter() - clock, time.process_time() - processor


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dump", type=Path, help="a .gz or .bz2 dump to read; it is generated if it is not there")
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--catalog", help="read this catalog's entities only")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    entities = [each for each in all_entities() if options.catalog in (None, each.catalog)]
    with tempfile.TemporaryDirectory() as folder:
        dump = options.dump or Path(folder) / "generated.json.gz"
        if not dump.exists():
            write_generated(dump, options.entities, options.seed)
        size, alone, alone_cpu = timed(decompress, dump)
        imports, whole, _ = timed(import_items, Store(Path(folder)), entities, dump)
        with open_notebook(Path(folder) / "passes.sqlite") as notebook:
            _, passes, passes_cpu = timed(DumpSource, dump, entities, notebook)
        ratio = size / dump.stat().st_size
    records = sum(each.rows for each in imports)
    print(f"{size / 1e6:,.0f} MB of JSON, {ratio:.1f} times the file's size; {records:,} records")
    print(f"decompression alone: {alone:.2f} s a pass")
    print(f"the reader: {passes / 2:.2f} s a pass, {2 * alone / passes:.0%} of that speed")
    print(f"by processor time: {alone_cpu:.2f} s against {passes_cpu / 2:.2f} s, {2 * alone_cpu / passes_cpu:.0%}")
    print(f"the whole import, with storing: {whole:.1f} s")


if __name__ == "__main__":
    main()
