"""Reading files that may be compressed, and writing files whole or not at all."""

import glob
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from runtime.errors import CatalinkError, explained
from runtime.progress import step
from runtime.unpacking import COMPRESSIONS, GZIP, READ_SIZE, unpacked


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a failure to read or decompress as an error that names the file."""
    try:
        with explained(f"cannot read {path}", OSError):
            yield
    except EOFError as error:
        raise CatalinkError(f"cannot read {path}: the file is cut off") from error


@contextmanager
def open_dump(path: Path) -> Iterator[BinaryIO]:
    """Stream a plain, gzip, bzip2 or xz file, with a progress bar. A decompression bomb is refused."""
    with (
        reading(path),
        step(f"Reading {path.name}", path.stat().st_size) as advance,
        unpacked(path, advance) as stream,
    ):
        yield stream


def read_whole(path: Path, largest: int) -> bytes:
    """A file's content, unpacked, of at most `largest` bytes."""
    content = io.BytesIO()
    with open_dump(path) as stream:
        stated = path.stat().st_size
        while max(stated, content.tell()) <= largest:
            if not content.write(stream.read(READ_SIZE)):
                return content.getvalue()
    raise CatalinkError(f"cannot read {path}: it is over the limit of {largest >> 20:,} MB; split it")


def is_compressed(path: Path) -> bool:
    return _header(path).startswith(COMPRESSIONS)


def compression_time(path: Path) -> int:
    """The Unix time that a gzip file's header holds, or 0."""
    header = _header(path)
    return int.from_bytes(header[4:], "little") if header.startswith(GZIP) else 0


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
    with explained(f"cannot write {path}", OSError), ExitStack() as held:
        with suppress(FileExistsError):  # A file is in the folder's place, which the writing reports more plainly.
            target.parent.mkdir(parents=True, exist_ok=True)
        for earlier in target.parent.glob(f".{'[0-9a-f]' * 8}.{glob.escape(target.name)}"):
            with suppress(OSError), _claimed(earlier, "r+b"):  # It was left by a kill, or it would be locked.
                earlier.unlink()
        held.callback(partial.unlink, missing_ok=True)
        held.enter_context(_claimed(partial, "xb"))
        yield partial
        flush_to_disk(partial)
        if target.is_file():
            with suppress(OSError):  # Some file systems keep no modes.
                shutil.copymode(target, partial)
        partial.replace(target)


@contextmanager
def _claimed(path: Path, mode: str) -> Iterator[None]:
    """Raises `BlockingIOError` while another writer has the file."""
    if sys.platform == "win32":  # There, a file that is open cannot be removed anyway.
        yield
        return
    import fcntl

    with path.open(mode) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            if mode != "xb":  # A file system without locks must not stop the writing itself.
                raise
        yield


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
