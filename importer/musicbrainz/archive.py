"""The files of a MusicBrainz export, from its archive in one pass or from its unpacked folder."""

import io
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from importer.blocks import head_of
from runtime.errors import CatalinkError, explained
from runtime.files import open_dump

_TAR_MAGIC, _TAR_MAGIC_OFFSET = b"ustar", 257
_READ_SIZE, _LARGEST_READ = 1 << 20, 64 << 20
_MOST_FILES = 10_000  # An export has one for each table, and tarfile remembers each.


def check_export(path: Path) -> None:
    if path.is_dir():
        if not any((_tables_folder(path) / name).is_file() for name in ("artist", "release_group")):
            raise CatalinkError(f"cannot import {path}: the folder holds no mbdump/artist")
    elif not head_of(path).startswith(_TAR_MAGIC, _TAR_MAGIC_OFFSET):
        raise CatalinkError(f"cannot import {path}: it is neither MusicBrainz's mbdump.tar.bz2 nor its unpacked folder")


def export_files(path: Path, wanted: set[str]) -> Iterator[tuple[str, BinaryIO]]:
    """The wanted files that the export has, by their names without a folder."""
    return _folder_files(path, wanted) if path.is_dir() else _archive_files(path, wanted)


def _tables_folder(folder: Path) -> Path:
    return folder / "mbdump" if (folder / "mbdump").is_dir() else folder


def _folder_files(folder: Path, wanted: set[str]) -> Iterator[tuple[str, BinaryIO]]:
    tables = _tables_folder(folder).resolve()
    for name in sorted(wanted):  # Capitals come first, as in the archive.
        path = (tables.parent if name.isupper() else tables) / name
        if path.is_file():
            with open_dump(path) as stream:
                yield name, stream


def _archive_files(path: Path, wanted: set[str]) -> Iterator[tuple[str, BinaryIO]]:
    with open_dump(path) as stream, explained(f"cannot read {path}", tarfile.TarError, ValueError, RecursionError):
        forward = _Forward(stream)
        with tarfile.open(fileobj=forward, mode="r:") as archive:
            for number, member in enumerate(archive):
                if number == _MOST_FILES:
                    raise CatalinkError(f"cannot read {path}: it holds over the limit of {_MOST_FILES:,} files")
                name = member.name.rpartition("/")[2]
                if member.isfile() and name in wanted:
                    yield name, cast(BinaryIO, archive.extractfile(member))
        # tarfile takes a missing or broken header for the end, where a whole archive has only zeros left.
        # Reading on also checks the compression's own checksum.
        zeros = [not chunk.strip(b"\0") for chunk in iter(lambda: stream.read(_READ_SIZE), b"")]
        if not zeros or not all(zeros):
            raise CatalinkError(f"cannot read {path}: the archive is cut off or corrupt")


class _Forward(io.BytesIO):
    """Lets tarfile skip ahead in a stream. Its own stream mode copies every byte several times."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._position = stream, 0

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _LARGEST_READ:  # tarfile believes any size that a header states.
            raise tarfile.ReadError("the archive is corrupt")
        data = self._stream.read(size)
        self._position += len(data)
        if len(data) < size:
            raise EOFError
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        while self._position < position:
            self.read(min(position - self._position, _READ_SIZE))
        return self._position
