"""Reading a text file as it is, so that offsets into the text are offsets into the file."""

import codecs
import re
import sys
from pathlib import Path

from runtime.decoding import decoded
from runtime.errors import CatalinkError
from runtime.files import read_whole

LARGEST_DOCUMENT = 5 << 20  # bytes, once decompressed
STANDARD_INPUT = Path("-")

# A dot alone is no sign of an ending: TAC has names such as XIN_ENG_20100703.0052.
_ENDINGS = re.compile(r"(?<=.)(\.(txt|text|md|xml|sgml?|html?))?(\.(gz|bz2|xz))?$", re.IGNORECASE)
_NOT_TEXT = re.compile(r"\A%PDF-|\A\{\\rtf|\x00")


def read_text(path: Path, largest: int = LARGEST_DOCUMENT) -> str:
    """Line ends stay as they are. So does UTF-8's byte order mark, as it does for whoever reads the file as UTF-8."""
    content = sys.stdin.buffer.read(largest + 1) if path == STANDARD_INPUT else read_whole(path, largest)
    if len(content) > largest:
        raise CatalinkError(f"standard input is over the limit of {largest >> 20} MB; split it")
    text = decoded(content, path)
    if _NOT_TEXT.search(text):
        raise CatalinkError(f"{path} is no plain text, XML or HTML; save it as text in UTF-8")
    return "\ufeff" + text if content.startswith(codecs.BOM_UTF8) else text


def document_id(path: Path) -> str:
    return "stdin" if path == STANDARD_INPUT else re.sub(r"\s", "_", _ENDINGS.sub("", path.name, 1))


def by_id(paths: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        if (other := found.setdefault(name := document_id(path), path)) != path:
            raise CatalinkError(f"{other} and {path} would both be the document {name}; rename one")
    return found
