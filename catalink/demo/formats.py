"""Writers of the three catalogs' file formats."""

import gzip
import io
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

Rows = Iterable[Sequence[object]]

_COPY_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})


def write_gzip(path: Path, text: str) -> Path:
    path.write_bytes(gzip.compress(text.encode(), compresslevel=1, mtime=0))
    return path


def tab_separated(rows: Rows) -> str:
    return "".join("\t".join(r"\N" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def copy_text(rows: Rows, width: int) -> str:
    """A MusicBrainz table. Short rows are filled up with nulls."""
    return tab_separated(
        [cell.translate(_COPY_ESCAPES) if isinstance(cell, str) else cell for cell in row] + [None] * (width - len(row))
        for row in rows
    )


def write_tar_bz2(path: Path, files: Mapping[str, str]) -> Path:
    with tarfile.open(path, "w:bz2") as archive:
        for name, text in files.items():
            member, content = tarfile.TarInfo(name), text.encode()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path
