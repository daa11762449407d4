"""Replacing parts, on both engines."""

import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import inspect

from records.schema import RECORD, from_rows
from runtime.errors import CatalinkError
from store.database import open_store
from store.parts import Part
from store.reading import is_readable, look_up, open_columns, read_part
from store.row_models import Record, Redirect
from store.writing import replacing

PEOPLE, WORKS = Part("test", "people", Record), Part("test", "works", Record)


def named(*identifiers):
    return from_rows({"id": each, "names": [f"Name {each}"]} for each in identifiers)


def write(store, part, *batches):
    with replacing(store) as replacement:
        return replacement.write(part, batches, source="test")


def ids(store, part=PEOPLE):
    """By way of SQL, with the columnar copy checked against it."""
    copied = read_part(store, part)
    shutil.rmtree(store.home / "cache", ignore_errors=True)
    assert read_part(store, part) == copied
    return copied["id"].to_pylist()


def stored_tables(store):
    """What takes up room: tables or files of parts, and columnar copies."""
    names = [*inspect(store.backend.engine).get_table_names(), *(path.name for path in store.home.glob("*/*"))]
    return sorted(name for name in names if "test_" in name and not name.endswith(".lock"))


def in_another_process(code):
    preamble = "import os, resource, signal\nfrom tests.store.test_imports import *\nstore = open_store()\n"
    command = [sys.executable, "-c", preamble + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])


def test_an_import_replaces_its_own_part_and_leaves_no_old_copy(any_store):
    write(any_store, PEOPLE, named("a"))
    write(any_store, WORKS, named("w"))
    count = len(stored_tables(any_store))

    write(any_store, PEOPLE, named("c"), named(), named("b"))

    assert len(stored_tables(any_store)) == count == 4
    assert (ids(any_store), ids(any_store, WORKS)) == (["c", "b"], ["w"])


def test_the_old_import_is_current_until_the_new_one_is_whole(any_store):
    write(any_store, PEOPLE, named("old"))
    with replacing(any_store) as replacement:
        replacement.write(PEOPLE, [named("new")], source="test")
        assert len(look_up(any_store, PEOPLE, "id", ["old"])) == 1
    assert ids(any_store) == ["new"]


@pytest.mark.parametrize("failure", [CatalinkError, KeyboardInterrupt])
def test_a_failed_import_replaces_no_part(any_store, failure):
    def failing():
        yield named("half")
        raise failure

    write(any_store, PEOPLE, named("old"))
    before = stored_tables(any_store)
    with pytest.raises(failure), replacing(any_store) as replacement:
        replacement.write(PEOPLE, [named("new")], source="test")
        replacement.write(WORKS, failing(), source="test")

    assert stored_tables(any_store) == before
    assert (ids(any_store), any_store.current(WORKS)) == (["old"], None)


KILLS = {
    "loading": "map(lambda each: named(each) if each else kill(), ['a', 'b', 'c', ''])",
    "publishing": "[named('new')]",
}


@pytest.mark.parametrize("moment", KILLS)
def test_a_kill_leaves_the_old_import_and_no_lock(any_store, moment):
    write(any_store, PEOPLE, named("old"))
    killed = in_another_process(f"""
        from sqlalchemy import event
        kill = lambda: os.kill(os.getpid(), signal.SIGKILL)
        # Between the two statements that publish, on each engine.
        last_steps = ("RENAME", "INSERT INTO imports" if store.name.startswith("sqlite") else "RENAME")
        watch = lambda _c, _k, statement, *_: statement.startswith(last_steps) and kill()
        event.listen(store.backend.engine, "before_cursor_execute", watch)
        with replacing(store) as replacement:
            replacement.write(PEOPLE, {KILLS[moment]}, source="test")
    """)

    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert len(look_up(any_store, PEOPLE, "id", ["old"])) == len(read_part(any_store, PEOPLE)) == 1
    write(any_store, PEOPLE, named("next"))
    assert len(stored_tables(any_store)) == 2
    assert ids(any_store) == ["next"]


def test_a_full_disk_is_one_line_and_leaves_the_old_import(any_store):
    write(any_store, PEOPLE, named("old"))
    before = stored_tables(any_store)
    # A limit on a file's size fails a write as a full disk does.
    failed = in_another_process("""
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
        # The first fills the database, and the second, which does not compress, the columnar copy.
        for name in (lambda: "x" * 200, lambda: os.urandom(100).hex()):
            try:
                write(store, PEOPLE, from_rows({"id": str(n), "names": [name()]} for n in range(30_000)))
            except CatalinkError as error:
                print(error)
    """)

    assert not failed.stderr
    lines = failed.stdout.splitlines()
    assert [bool(re.match("cannot .*(too large|disk)", line)) for line in lines] == [True, True], lines
    assert (stored_tables(any_store), ids(any_store)) == (before, ["old"])


def test_identifiers_are_compared_exactly(any_store):
    spellings = ["ab", "AB", "ab ", "áb", "007", "7", "𝄞", "😀"]
    write(any_store, PEOPLE, named(*spellings))
    for spelling in spellings:
        assert look_up(any_store, PEOPLE, "id", [spelling])["id"].to_pylist() == [spelling]


ODD = ["𠮷田 😀", "NULL", "\\N", "\\", '"', '""', "a,b", "a\nb", "a\r\n", "\t", " ", "a\0b", "é" * 70_000]


def test_odd_text_and_numbers_survive_the_database(any_store):
    rows = [{"id": str(n), "kind": text[:9], "names": [text], "urls": [text, "", text]} for n, text in enumerate(ODD)]
    table = from_rows([*rows, {"id": "NULL", "names": [""], "latitude": 0.1 + 0.2, "longitude": -1e-300}])
    write(any_store, PEOPLE, table)
    assert look_up(any_store, PEOPLE, "id", table["id"].to_pylist()).to_pylist() == table.to_pylist()


def test_a_list_separator_in_a_value_splits_nothing(any_store):
    write(any_store, PEOPLE, from_rows([{"id": "a", "names": ["one\x1ftwo"]}]))
    assert look_up(any_store, PEOPLE, "id", ids(any_store))["names"].to_pylist() == [["one two"]]


def test_rows_that_a_part_cannot_hold_are_counted(any_store):
    stored = write(any_store, PEOPLE, named("a", None, "", "x" * 256, "a"), named("b", "a"))
    assert stored.skipped == {"missing or overlong identifier": 3, "repeated identifier": 2}
    assert (stored.rows, stored.filled["names"], stored.filled["born"]) == (2, 2, 0)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.text("aé", min_size=1, max_size=2).map("{:0>9}".format) | st.text("ab", min_size=1))))
def test_the_first_of_each_identifier_is_kept(store, batches):
    write(store, PEOPLE, *(named(*batch) for batch in batches))
    first_of_each = list(dict.fromkeys(each for batch in batches for each in batch))
    assert read_part(store, PEOPLE)["id"].to_pylist() == first_of_each


def test_an_empty_part_can_be_read(any_store):
    redirects = Part("test", "redirects", Redirect)
    write(any_store, redirects)
    assert len(read_part(any_store, redirects)) == len(look_up(any_store, redirects, "old_id", ["a"])) == 0


def test_columns_that_a_source_lacks_are_empty(any_store):
    write(any_store, PEOPLE, pa.table({"id": ["a"]}))
    assert ids(any_store) == ["a"]
    assert look_up(any_store, PEOPLE, "id", ["a"]) == from_rows([{"id": "a"}], RECORD)


def test_a_look_up_takes_more_keys_than_one_query_can(any_store):
    keys = [str(number) for number in range(25_000)]
    write(any_store, PEOPLE, pa.table({"id": keys}))
    assert look_up(any_store, PEOPLE, "id", keys + keys)["id"].to_pylist() == keys


def test_a_reader_keeps_its_rows_while_an_import_replaces_them(any_store):
    columns = open_columns(any_store, write(any_store, PEOPLE, named("old")))
    write(any_store, PEOPLE, named("new"))
    assert columns.read()["id"].to_pylist() == ["old"]


def test_a_replaced_import_is_never_rebuilt_from_its_successors_rows(any_store):
    old = write(any_store, PEOPLE, named("old"))
    write(any_store, PEOPLE, named("new"))
    with pytest.raises(CatalinkError, match="imported again"):
        open_columns(any_store, old)


def test_one_writer_of_a_part_at_a_time(any_store):
    with replacing(any_store) as replacement:
        replacement.claim(PEOPLE)
        with pytest.raises(CatalinkError, match="another command is writing test people"):
            write(open_store(), PEOPLE, named("a"))
        write(open_store(), WORKS, named("w"))
    assert [each.part for each in any_store.imports()] == ["works"]


@pytest.mark.parametrize("size", [0, 100])
def test_a_cut_off_copy_is_rebuilt(store, size):
    os.truncate(open_columns(store, write(store, PEOPLE, named("a"))).path, size)
    assert ids(store) == ["a"]


def test_a_damaged_part_does_not_count_as_imported(store):
    stored = write(store, PEOPLE, named("a"))
    assert is_readable(store, stored)
    os.truncate(next(store.home.glob("*-parts/test_*")), 100)
    assert not is_readable(store, stored)
