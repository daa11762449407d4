"""Reading BibTeX."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import DuplicateBlockKeyBlock, Entry
from pylatexenc.latex2text import LatexNodes2Text

from records.table_files import LARGEST_FILE
from runtime.decoding import decoded
from runtime.errors import CatalinkError, explained
from runtime.files import open_dump

_FIRST_ENTRY = re.compile(r"\s*(?:%[^\n]*\n\s*)*@\w+\s*[{(]")
_HEAD = 20_000  # bytes
_LATEX = LatexNodes2Text()

# Its warnings would repeat our error, with lines counted from 0.
logging.getLogger("bibtexparser").setLevel(logging.ERROR)


def is_bibtex(path: Path) -> bool:
    with open_dump(path) as stream:
        head = decoded(stream.read(_HEAD))[0]
    return ".bib" in map(str.lower, path.suffixes) or bool(_FIRST_ENTRY.match(head))


def read_entries(path: Path) -> Iterator[tuple[str, str, str, list[str]]]:
    """Each entry's key, title, abstract and authors."""
    with open_dump(path) as stream:
        content = stream.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise CatalinkError(f"cannot read {path}: BibTeX may have {LARGEST_FILE >> 30} GB at most")
    library = parse_string(decoded(content)[0])
    entries = list(library.entries)
    for block in library.failed_blocks:
        if not isinstance(block, DuplicateBlockKeyBlock):
            line = (block.start_line or 0) + 1
            raise CatalinkError(f"{path}, line {line}: broken BibTeX; is a brace missing, or a field repeated?")
        if isinstance(block.ignore_error_block, Entry):  # Keys repeat in files that were put together.
            entries.append(block.ignore_error_block)
    for entry in entries:
        fields = {field.key.lower(): " ".join(str(field.value).split()) for field in entry.fields}
        with explained(f"{path}: cannot read the LaTeX of {entry.key}", RecursionError, IndexError, ValueError):
            names = [_plain(name) for name in split_multiple_persons_names(fields.get("author", ""))]
            title, abstract = _plain(fields.get("title", "")), _plain(fields.get("abstract", ""))
        yield entry.key, title, abstract, [name for name in names if name not in ("", "others")]


def _plain(text: str) -> str:
    if "\\" in text:
        # Exported abstracts say "5%" and mean no comment.
        text = _LATEX.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text))
    return " ".join(re.sub("[{}]", "", text).replace("~", " ").split())
