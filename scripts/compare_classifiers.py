"""Print the table in docs/classifiers.md: `linker evaluate --classifier all` on each set's linked items.

    python -m scripts.compare_classifiers --data FOLDER [SET]...

The test items are loaded without their links, so they only tell training what unlinked items are like.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from scripts.score_links import TARGETS, as_mbdump, lay_out, read_items

SETS = ["people", "people-crowded", "films"]
RATES = {"precision": "precision", "recall": "recall", "f1": "F1"}


def evaluate(base):
    """One result for each classifier."""
    dump = next(base / file for file in TARGETS if (base / file).exists())
    catalog, entity, _ = TARGETS[dump.name]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lay_out(folder, dump, read_items(base / "linked.jsonl.gz"), read_items(base / "test.jsonl.gz"), 0, 2)
        records = as_mbdump(folder / dump.name) if catalog == "musicbrainz" else folder / dump.name
        environment = {key: value for key, value in os.environ.items() if key != "CATALINK_DB"}

        def run(*command):
            return subprocess.check_output(command, env=environment | {"CATALINK_HOME": str(folder / "home")})

        run("importer", "import", catalog, "--dump", records)
        run("importer", "wikidata", catalog, entity, "--dump", folder / "items.jsonl.gz")
        return json.loads(run("linker", "evaluate", catalog, entity, "--classifier", "all", "--json"))


def print_table(name, results):
    headers = [f"{name}, {results[0]['items']:,} items", *RATES.values(), "confident precision", "confident recall"]
    print(f"| {' | '.join(headers)} |\n{'|---' * len(headers)}|")
    for found in results:
        rates = [f"{found[rate]['mean']:.3f} ± {found[rate]['deviation']:.3f}" for rate in RATES]
        confident = [found["confident_precision"], found["confident_recall"]]
        shares = ["-" if confident[0] is None else f"{each:.3f}" for each in confident]
        print(f"| `{found['classifier']}` | {' | '.join([*rates, *shares])} |")
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path(), help="the folder that holds the sets")
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET")
    options = parser.parse_args()
    for name in options.sets:
        print_table(name, evaluate(options.data / name))


if __name__ == "__main__":
    main()
