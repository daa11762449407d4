#!/usr/bin/env python3
"""Time `importer import` on generated dumps, in a temporary workspace. Prints one line of JSON a catalog.

    benchmark_imports.py --size 500000
    benchmark_imports.py imdb --dump name.basics.tsv.gz --db mysql+pymysql://user@host/empty_database

The dumps are the demo's, scaled up. They show speed only.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from catalink.demo.dumps import write_dumps
from catalink.demo.world import World, make_world
from records.catalogs import all_catalogs
from store.database import Store


def generate(catalog: str, size: int, folder: Path) -> list[Path]:
    """The dump of people or artists, with no works."""
    things = [thing for thing in make_world(size // 2).things if thing.kind != "work"]
    if catalog == "imdb":  # It has no bands.
        for thing in things:
            thing.kind, thing.number = "person", thing.number - 89_000_000
    return write_dumps(World(things), catalog, folder)[:1]


def measure(catalog: str, dumps: list[Path], home: Path, db: str | None) -> dict[str, object]:
    command = [sys.executable, "-c", "from importer.cli import main; main()", "import", catalog]
    environment = os.environ | {"CATALINK_HOME": str(home), "CATALINK_DB": db or ""}
    start = time.perf_counter()
    process = subprocess.Popen([*command, *(f"--dump={dump}" for dump in dumps)], env=environment, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit("the import failed")
    rows = sum(each.rows for each in Store(home, db).imports(catalog) if each.row_model == "record")
    return {
        "catalog": catalog,
        "records": rows,
        "seconds": round(seconds, 1),
        "records_per_second": round(rows / seconds),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": usage.ru_maxrss >> 10,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalogs", nargs="*", default=list(all_catalogs()))
    parser.add_argument("--size", type=int, default=500_000, help="about how many records to generate")
    parser.add_argument("--dump", type=Path, action="append", help="a dump to time instead")
    parser.add_argument("--db", help="an empty MariaDB database, instead of SQLite")
    options = parser.parse_args()
    for catalog in options.catalogs:
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder) / "home"
            if Store(home, options.db).imports(catalog):
                raise SystemExit(f"--db holds {catalog} already, which this would replace")
            # In another process, since an import's peak memory would include its parent's.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                dumps = options.dump or pool.apply(generate, (catalog, options.size, Path(folder)))
            print(json.dumps(measure(catalog, dumps, home, options.db)), flush=True)


if __name__ == "__main__":
    main()
