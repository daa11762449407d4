"""Time each stage from dump to links, with its peak memory, and with a peer in the same run. Needs Linux.

    python -m scripts.benchmark_large SET_FOLDER [--db mysql+pymysql://user@host/empty_database]

The set comes from make_large or make_music. The peer is Splink for IMDb (pip install splink), the XML parser alone for
Discogs, and decompression alone for MusicBrainz. catalink runs as one process; a MariaDB server is not counted.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.score_links import best_rows, curve, f1, lay_out, rates, read_items
from scripts.timing import Cost, timed

PARSING = """
import sys; from lxml import etree; from xopen import xopen
for _, artist in etree.iterparse(xopen(sys.argv[1], "rb"), tag="artist"):
    artist.clear()
    while artist.getprevious() is not None: del artist.getparent()[0]
"""
DECOMPRESSING = """
import sys, indexed_bzip2
with indexed_bzip2.open(sys.argv[1], parallelization=0) as dump:
    while dump.read(1 << 20): pass
"""
SPLINK = Path(__file__).with_name("splink_peer.py").absolute()
# By dump: the catalog, the entity, the peer, and Python's arguments for it.
SETS = {
    "name.basics.tsv.gz": ("imdb", "person", "Splink", [SPLINK, "name.basics.tsv.gz", "items.jsonl.gz", "splink.csv"]),
    "artists.xml.gz": ("discogs", "musician", "parsing alone", ["-c", PARSING, "artists.xml.gz"]),
    "mbdump.tar.bz2": ("musicbrainz", "musician", "decompression alone", ["-c", DECOMPRESSING, "mbdump.tar.bz2"]),
}


def together(rows):
    seconds, cpu_seconds, peaks = zip(*rows, strict=True)
    return Cost(sum(seconds), sum(cpu_seconds), max(peaks))


def accuracy(path, truth):
    answers = [(float(row["score"]), truth.get(qid) == row["tid"], None) for qid, row in best_rows(path).items()]
    at_half = f1(*rates([hit for score, hit, _ in answers if score >= 0.5], len(truth)))
    return f"F1 {at_half:.3f} at 0.5, and {max(f1(*point) for point in curve(answers, len(truth))):.3f} at best"


def prepare(dump, folder):
    """Returns the links to be found, where the set has them."""
    if (dump.parent / "test.jsonl.gz").exists():
        items = [read_items(dump.parent / name) for name in ("linked.jsonl.gz", "test.jsonl.gz")]
        return lay_out(folder, dump, *items, 0, 2)
    for name in (dump.name, "items.jsonl.gz"):
        (folder / name).symlink_to(dump.with_name(name).absolute())
    return None


def measure(dump, folder, db):
    catalog, entity, *_ = SETS[dump]
    commands = [
        f"importer import {catalog} --dump {dump}",
        f"importer wikidata {catalog} {entity} --dump items.jsonl.gz",
        f"linker train {catalog} {entity}",
        f"linker link {catalog} {entity} --output links.csv",
    ]
    rows = {f"`{' '.join(command.split()[:2])}`": timed(command.split(), folder, db) for command in commands}
    rows["dump to links"] = together(rows.values())
    rows["all four again, nothing changed"] = together([timed(command.split(), folder, db) for command in commands])
    return rows | {f"`{each}`": timed(each.split(), folder, db) for each in ("importer status", "catalink --help")}


def record_count(folder, db):
    environment = os.environ | {"CATALINK_HOME": "home", "CATALINK_DB": db}
    status = subprocess.run(["importer", "status", "--json"], cwd=folder, env=environment, capture_output=True)
    catalogs = json.loads(status.stdout)["catalogs"]
    return max((part["rows"] for each in catalogs.values() for part in each.values()), default=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--db", default="", help="an empty MariaDB database, in place of SQLite")
    options = parser.parse_args()
    dump = next(options.set / name for name in SETS if (options.set / name).exists())
    *_, peer, arguments = SETS[dump.name]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if record_count(folder, options.db):
            raise SystemExit("--db holds imports already, which this would replace")
        truth = prepare(dump, folder)
        rows = measure(dump.name, folder, options.db)
        rows[peer] = timed([sys.executable, *arguments], folder, "")
        print(f"| | seconds | against {peer} | peak GB |\n|---|---|---|---|")
        for name, (seconds, _, peak) in rows.items():
            print(f"| {name} | {seconds:.1f} | {seconds / rows[peer][0]:.2f} | {peak:.1f} |")
        records = record_count(folder, options.db)
        print(f"\n{records:,} records, imported at {records / rows['`importer import`'][0]:,.0f} a second")
        if truth:
            print(
                f"catalink: {accuracy(folder / 'links.csv', truth)}\n{peer}: {accuracy(folder / 'splink.csv', truth)}"
            )


if __name__ == "__main__":
    main()
