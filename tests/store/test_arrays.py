"""Derived arrays under a kill, a failure and a second writer."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from runtime.errors import CatalinkError
from store.arrays import has_arrays, map_array, write_arrays

KINDS = {"keys": "u8", "rows": "i4"}
PIECE = {"keys": np.array([3, 1]), "rows": np.array([7, 5])}
KILLED = f"""
import os, pathlib, sys
from store.arrays import write_arrays
write_arrays(pathlib.Path(sys.argv[1]), {KINDS}, (os.kill(os.getpid(), 9) for _ in "x"), [])
"""


def read(folder):
    return [map_array(folder / name, kind).tolist() for name, kind in KINDS.items()]


@pytest.mark.parametrize(("count", "expected"), [(0, [[], []]), (2, [[1, 1, 3, 3], [7, 5, 7, 5]])])
def test_pieces_are_joined_and_sorted_where_asked(tmp_path, count, expected):
    write_arrays(tmp_path, KINDS, [PIECE] * count, ["keys"])
    assert read(tmp_path) == expected


def test_what_a_kill_leaves_is_never_read_and_is_cleared_away(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=False)
    assert list(tmp_path.glob(".*")) and not has_arrays(tmp_path, ["keys"])
    write_arrays(tmp_path, KINDS, [PIECE], ["keys"])
    assert read(tmp_path) == [[1, 3], [7, 5]] and not list(tmp_path.glob(".*"))


def test_a_full_disk_leaves_no_array(tmp_path):
    def pieces():
        yield PIECE
        raise OSError(28, "No space left on device")

    with pytest.raises(CatalinkError, match=r"cannot write .*No space left"):
        write_arrays(tmp_path, KINDS, pieces(), ["keys"])
    assert {path.name for path in tmp_path.iterdir()} <= {"lock"}


def test_a_second_writer_waits_and_does_nothing(tmp_path):
    begun, may_end, unused = threading.Event(), threading.Event(), iter([PIECE])

    def slowly():
        begun.set()
        may_end.wait(10)
        yield PIECE

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(write_arrays, tmp_path, KINDS, slowly(), ["keys"])
        begun.wait(10)
        second = pool.submit(write_arrays, tmp_path, KINDS, unused, ["keys"])
        may_end.set()
        first.result(), second.result()
    assert read(tmp_path) == [[1, 3], [7, 5]] and next(unused) is PIECE
