"""Decompressing a file by its content, and stopping when it grows out of all proportion."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import indexed_bzip2
from xopen import xopen

from runtime.errors import cause_of
from runtime.parallel import worker_count

GZIP, _BZIP2 = b"\x1f\x8b", b"BZh"
COMPRESSIONS = (GZIP, _BZIP2, b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
READ_SIZE = 1 << 20

# Far above what real text reaches, and far below the 1,000 of gzip's densest bomb.
HIGHEST_RATIO = 200
HARMLESS_SIZE = 128 << 20


def is_bomb(packed_size: int, unpacked_size: int) -> bool:
    return unpacked_size > max(HARMLESS_SIZE, HIGHEST_RATIO * packed_size)


BOMB = f"it unpacks to over the limit of {HIGHEST_RATIO} times its size; if it is sound, unpack it first"


@contextmanager
def unpacked(path: Path, advance: Callable[[float], None]) -> Iterator[BinaryIO]:
    """`advance` hears of the bytes read from the disk. Every format fails with `OSError` or `EOFError`."""
    with ExitStack() as held:
        counted = _CountedFile(path, advance)
        file = held.enter_context(io.BufferedReader(counted, READ_SIZE))
        if not file.peek().startswith(COMPRESSIONS):
            yield file
            return
        if file.peek().startswith(_BZIP2) and path.is_file():
            source = held.enter_context(closing(indexed_bzip2.open(str(path), parallelization=worker_count())))
            guarded = _Guarded(source, lambda: counted.reach(source.tell_compressed() // 8))
        else:
            guarded = _Guarded(held.enter_context(xopen(file, "rb", threads=0)), lambda: counted.position)
        yield io.BufferedReader(guarded, READ_SIZE)


class _CountedFile(io.FileIO):
    def __init__(self, path: Path, advance: Callable[[float], None]) -> None:
        super().__init__(path)
        self.name = ""  # xopen would trust a name over the content.
        self.position, self._advance = 0, advance

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self.reach(self.position + size)
        return size

    def reach(self, position: int) -> int:
        self._advance(position - self.position)
        self.position = position
        return position


class _Guarded(io.RawIOBase):
    def __init__(self, source: Any, packed_size: Callable[[], int]) -> None:
        self._source, self._packed_size, self._size = source, packed_size, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._source.readinto(memoryview(buffer)[: 8 * READ_SIZE])
        except (OSError, EOFError, MemoryError):
            raise
        except Exception as error:  # Each library has errors of its own.
            if "End of file" in str(error):
                raise EOFError from error
            raise OSError(f"the compressed data is corrupt ({cause_of(error)})") from error
        self._size += size
        if is_bomb(self._packed_size(), self._size):
            raise OSError(BOMB)
        return size
