import bz2
import gzip
import io
import lzma
import random
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.errors import CatalinkError
from runtime.files import is_compressed, line_blocks, open_dump, read_whole, written_whole

CONTENT = random.Random(0).randbytes(150_000).hex().encode()
COMPRESSIONS = [gzip.compress, lambda data: bz2.compress(data, 1), lzma.compress]


def read(path):
    with open_dump(path) as stream:
        return stream.read()


@pytest.mark.parametrize("compress", [bytes, *COMPRESSIONS])
def test_the_content_tells_the_compression_and_all_its_streams_are_read(tmp_path, compress):
    (tmp_path / "dump.xz").write_bytes(compress(CONTENT) + compress(b"more"))
    assert read(tmp_path / "dump.xz") == CONTENT + b"more"
    assert is_compressed(tmp_path / "dump.xz") == (compress is not bytes)


@pytest.mark.parametrize("compress", COMPRESSIONS)
def test_a_cut_or_changed_file_is_never_read_as_whole(tmp_path, compress):
    packed, path = compress(CONTENT), tmp_path / "dump"
    for position in (20, len(packed) // 2, len(packed) - 6):
        path.write_bytes(packed[:position])
        with pytest.raises(CatalinkError, match=f"cannot read {path}: the file is cut off"):
            read(path)
        path.write_bytes(packed[:position] + bytes([packed[position] ^ 0x55]) + packed[position + 1 :])
        with pytest.raises(CatalinkError, match=f"cannot read {path}"):
            read(path)


@given(st.text("ab\n").map(str.encode), st.integers(1, 9))
def test_blocks_hold_whole_lines_and_lose_nothing(content, size):
    blocks = list(line_blocks(io.BytesIO(content), "test", size, 1000))
    assert b"".join(blocks) == content
    assert all(block.endswith(b"\n") for block in blocks[:-1])


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "links.csv"
    path.write_text("old")
    with pytest.raises(CatalinkError, match=f"cannot write {path}: No space"), written_whole(path) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("links.csv", "old")]


def test_writing_through_a_link_keeps_the_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "new/target")
    with written_whole(tmp_path / "link") as partial:
        partial.write_text("new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "new/target").read_text() == "new"


def test_a_file_where_the_folder_should_be_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CatalinkError, match=r"cannot write .*: Not a directory"), written_whole(tmp_path / "file/out"):
        pass


@pytest.mark.parametrize("compress", COMPRESSIONS)
def test_a_decompression_bomb_is_refused_long_before_its_end(tmp_path, compress):
    (tmp_path / "bomb").write_bytes(compress(b"\n" * (4 << 20)) * 200)
    size = 0
    with pytest.raises(CatalinkError, match="bomb: it unpacks to over"), open_dump(tmp_path / "bomb") as stream:
        while True:
            size += len(stream.read(1 << 20))
    assert size < 200 << 20


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_file_over_its_limit_is_not_held_in_memory(tmp_path, compress):
    (tmp_path / "large").write_bytes(compress(bytes(20 << 20)))
    tracemalloc.start()
    with pytest.raises(CatalinkError, match="over the limit of 1 MB"):
        read_whole(tmp_path / "large", 1 << 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 << 20 and len(read_whole(tmp_path / "large", 20 << 20)) == 20 << 20


def test_a_write_clears_away_a_killed_one_but_not_a_running_one(tmp_path):
    path = tmp_path / "links[1].csv"
    (tmp_path / f".0123abcd.{path.name}").write_text("killed")
    with written_whole(path) as first:
        first.write_text("first")
        with written_whole(path) as second:
            second.write_text("second")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(path.name, "first")]


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "backup").touch(0o600)
    with written_whole(tmp_path / "backup") as partial:
        partial.write_text("new")
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600
