"""What the timing scripts share: running a command in a workspace of its own, and printing the table. Needs Linux."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process stands between the script and the command.
_GO_BETWEEN = """
import os, resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
os.write(int(sys.argv[1]), f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}".encode())
sys.exit(code)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def timed(command, folder, db="", **settings):
    """Run a command in `folder`, with the workspace `folder`/home. `settings` are further environment variables."""
    environment = os.environ | {"CATALINK_HOME": str(Path(folder, "home").absolute()), "CATALINK_DB": db, **settings}
    reading, writing = os.pipe()
    words = [sys.executable, "-S", "-c", _GO_BETWEEN, str(writing), *map(str, command)]
    start = time.perf_counter()
    done = subprocess.run(words, cwd=folder, env=environment, stdout=subprocess.DEVNULL, pass_fds=[writing])
    seconds = time.perf_counter() - start
    os.close(writing)
    with os.fdopen(reading) as report:
        usage = report.read()
    if done.returncode:
        raise SystemExit(f"{command} failed")
    cpu_seconds, kilobytes = map(float, usage.split())
    return Cost(seconds, cpu_seconds, kilobytes * 1024 / 1e9)


def print_growth(rows):
    """`rows` holds (what was run, its usual input in words, the Cost there, the Cost at ten times that)."""
    print("| command | usual input | seconds | at ten times that | growth in CPU time | peak GB |")
    print("|---|---|---|---|---|---|")
    for name, usual, small, large in rows:
        growth = large.cpu_seconds / small.cpu_seconds
        print(
            f"| `{name}` | {usual} | {small.seconds:.1f} | {large.seconds:.1f} | {growth:.1f} | {large.peak_gb:.1f} |"
        )
