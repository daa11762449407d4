"""Time each command from dump to links on a set from make_large, with Splink beside it in the same run.

python -m scripts.benchmark_large SET_FOLDER        # needs Linux, and: pip install splink
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scripts.score_links import curve, f1, lay_out, rates, read_items

COMMANDS = [
    "importer import imdb --dump name.basics.tsv.gz",
    "importer wikidata imdb person --dump items.jsonl.gz",
    "linker train imdb person",
    "linker link imdb person --output links.csv",
]
SPLINK = [sys.executable, Path(__file__).with_name("splink_peer.py").absolute(), "name.basics.tsv.gz", "items.jsonl.gz"]


def timed(command, folder):
    """Seconds, and peak memory in GB."""
    environment = {key: value for key, value in os.environ.items() if key != "CATALINK_DB"}
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment | {"CATALINK_HOME": "home"}, stdout=sys.stderr) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def accuracy(path, truth):
    with path.open(encoding="utf-8", newline="") as file:
        answers = [(float(row["score"]), truth.get(row["qid"]) == row["tid"], None) for row in csv.DictReader(file)]
    at_half = f1(*rates([hit for score, hit, _ in answers if score >= 0.5], len(truth)))
    return f"F1 {at_half:.3f} at 0.5, and {max(f1(*point) for point in curve(answers, len(truth))):.3f} at best"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    base = parser.parse_args().set
    with tempfile.TemporaryDirectory() as scratch:
        folder, items = Path(scratch), [read_items(base / name) for name in ("linked.jsonl.gz", "test.jsonl.gz")]
        truth = lay_out(folder, base / "name.basics.tsv.gz", *items, 0, 2)
        rows = {" ".join(command.split()[:2]): timed(command.split(), folder) for command in COMMANDS}
        rows["dump to links"] = sum(seconds for seconds, _ in rows.values()), max(peak for _, peak in rows.values())
        rows["Splink"] = timed([*SPLINK, "splink.csv"], folder)
        print("| | seconds | against Splink | peak GB |\n|---|---|---|---|")
        for name, (seconds, peak) in rows.items():
            print(f"| {name} | {seconds:.1f} | {seconds / rows['Splink'][0]:.2f} | {peak:.1f} |")
        print(f"\ncatalink: {accuracy(folder / 'links.csv', truth)}\nSplink: {accuracy(folder / 'splink.csv', truth)}")


if __name__ == "__main__":
    main()
