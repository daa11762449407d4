"""Reading files that may be compressed, and writing files whole or not at all."""

import io
import lzma
import os
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import indexed_bzip2
from isal import isal_zlib
from xopen import xopen

from runtime.errors import CatalinkError, explained
from runtime.parallel import worker_count
from runtime.progress import step

_READ_SIZE = 1 << 20
_GZIP, _BZIP2, _XZ = b"\x1f\x8b", b"BZh", b"\xfd7zXZ"
_ISAL_ERROR: Any = isal_zlib.error  # Its stub calls it an instance.


class _CountingFile(io.FileIO):
    def __init__(self, path: Path, advance: Callable[[float], None]) -> None:
        super().__init__(path)
        self.name = ""  # xopen would trust a name over the content.
        self._advance = advance

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self._advance(size)
        return size


class _Bzip2File(io.RawIOBase):
    """Decompresses on every core, and fails as the other formats do."""

    def __init__(self, path: Path, advance: Callable[[float], None]) -> None:
        self._advance, self._reported = advance, 0
        self._file = indexed_bzip2.open(str(path), parallelization=worker_count())

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._file.readinto(buffer)
        except (RuntimeError, ValueError) as error:
            if "End of file" in str(error):
                raise EOFError from error
            raise OSError(f"the bzip2 data is corrupt ({error})") from error
        position = self._file.tell_compressed() // 8
        self._advance(position - self._reported)
        self._reported = position
        return size

    def close(self) -> None:
        self._file.close()
        super().close()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a failure to read or decompress as an error that names the file."""
    try:
        with explained(f"cannot read {path}", OSError, zlib.error, lzma.LZMAError, _ISAL_ERROR):
            yield
    except EOFError as error:
        raise CatalinkError(f"cannot read {path}: the file is cut off") from error


@contextmanager
def open_dump(path: Path) -> Iterator[BinaryIO]:
    """Stream a plain, gzip, bzip2 or xz file, with a progress bar."""
    with reading(path), step(f"Reading {path.name}", path.stat().st_size) as advance, ExitStack() as held:
        file = held.enter_context(io.BufferedReader(_CountingFile(path, advance), _READ_SIZE))
        if file.peek().startswith(_BZIP2) and path.is_file():
            yield held.enter_context(io.BufferedReader(_Bzip2File(path, advance), _READ_SIZE))
        else:
            yield held.enter_context(xopen(file, "rb", threads=0))


def is_compressed(path: Path) -> bool:
    return _header(path).startswith((_GZIP, _BZIP2, _XZ))


def compression_time(path: Path) -> int:
    """The Unix time that a gzip file's header holds, or 0."""
    header = _header(path)
    return int.from_bytes(header[4:], "little") if header.startswith(_GZIP) else 0


def _header(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(8)


def line_blocks(stream: BinaryIO, source: object, size: int, longest_line: int) -> Iterator[bytes]:
    """Blocks of whole lines, of about `size` bytes. Only the last can lack its line feed."""
    while block := stream.read(size):
        rest = b"" if block.endswith(b"\n") else stream.readline(longest_line)
        if len(rest) == longest_line:
            raise CatalinkError(f"cannot read {source}: a line is over the limit of {longest_line >> 20} MB")
        yield block + rest


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which replaces `path` once the block has succeeded."""
    if path.exists() and not path.is_file() and not path.is_dir():  # Such as /dev/stdout.
        yield path
        return
    target = path.resolve()
    partial = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        with explained(f"cannot write {path}", OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            flush_to_disk(partial)
            partial.replace(target)
    finally:
        if partial.exists():
            partial.unlink()


def remove_unfinished(folder: Path) -> None:
    """Remove what a kill under `written_whole` has left, in a folder that nobody else is writing to."""
    for partial in folder.glob(".*"):
        partial.unlink()


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def emptied(folder: Path) -> Iterator[None]:
    """Remove a scratch folder after the block, and before it: a killed run leaves it behind."""
    shutil.rmtree(folder, ignore_errors=True)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
