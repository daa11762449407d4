"""Reading BibTeX."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Block, DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock, String
from pylatexenc.latex2text import LatexNodes2Text

from runtime.decoding import decoded
from runtime.errors import CatalinkError
from runtime.files import open_dump, read_whole

LARGEST_FILE = 500 << 20  # bytes, once unpacked
LONGEST_FIELD = 1_000_000  # characters
DEEPEST_BRACES = 50

_READ = ("author", "title", "abstract")
_FIRST_ENTRY = re.compile(r"\s*(?:%[^\n]*\n\s*)*@\w+\s*[{(]")
_HEAD = 20_000  # bytes
_SYNTAX = re.compile(r'\\.|[{}"#]')
_ADDRESS = re.compile(r"\\(?:href|url)\s*\{[^{}]*\}")
_COMMAND = re.compile(r"\\[a-zA-Z]+|\\")
_LATEX = LatexNodes2Text()

# Their warnings would repeat our errors, or be about a formula in an abstract.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).setLevel(logging.ERROR)


def is_bibtex(path: Path) -> bool:
    with open_dump(path) as stream:
        head = decoded(stream.read(_HEAD))
    return ".bib" in map(str.lower, path.suffixes) or bool(_FIRST_ENTRY.match(head))


def read_entries(path: Path) -> Iterator[tuple[str, str, str, list[str]]]:
    """Each entry's key, title, abstract and authors."""
    content = read_whole(path, LARGEST_FILE)
    strings: dict[str, str] = {}
    spelt_out = 0
    for block in parse_string(decoded(content, path), parse_stack=[]).blocks:
        try:
            match _repaired(block):
                case String() as string:
                    strings[string.key.lower()] = value = _value(string.value, strings)
                    spelt_out += len(value)
                case Entry() as entry:
                    authors, title, abstract = values = [_field(entry, name, strings) for name in _READ]
                    spelt_out += sum(map(len, values))
                    names = [name for name in map(_plain, split_multiple_persons_names(authors)) if name]
                    yield entry.key, _plain(title), _plain(abstract), [name for name in names if name != "others"]
            if spelt_out > 10 * len(content) + LONGEST_FIELD:
                raise ValueError("its @string abbreviations stand for over ten times the text of the file")
        except ValueError as error:
            raise CatalinkError(f"{path}, line {(block.start_line or 0) + 1}: {error}") from error


def _repaired(block: Block) -> Block | None:
    """Keys repeat in files that were put together, and some exports repeat `keywords` or `file`."""
    if isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock):
        return block.ignore_error_block
    if isinstance(block, ParsingFailedBlock):
        raise ValueError("broken BibTeX; is a brace missing?")
    return block


def _field(entry: Entry, name: str, strings: Mapping[str, str]) -> str:
    values = {_value(str(field.value), strings) for field in entry.fields if field.key.lower() == name} - {""}
    if len(values) > 1:
        raise ValueError(f"the entry has more than one {name}")
    return " ".join("".join(values).split())


def _value(written: str, strings: Mapping[str, str]) -> str:
    """Of `{Trees} # " and " # abbreviation`."""
    parts = [part[1:-1] if part[:1] in '{"' else strings.get(part.lower(), part) for part in _parts(written)]
    if sum(map(len, parts)) > LONGEST_FIELD:
        raise ValueError(f"a field may have {LONGEST_FIELD:,} characters at most")
    return "".join(parts)


def _parts(written: str) -> Iterator[str]:
    depth, quoted, start = 0, False, 0
    for mark in _SYNTAX.finditer(written):
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if depth > DEEPEST_BRACES:
            raise ValueError(f"braces may be nested {DEEPEST_BRACES} deep at most")
        if mark[0] == "#" and not depth and not quoted:
            yield written[start : mark.start()].strip()
            start = mark.end()
    yield written[start:].strip()


def _plain(text: str) -> str:
    if "\\" in text:
        text = _ADDRESS.sub("", text)
        try:
            # Exported abstracts say "5%" and mean no comment.
            text = _LATEX.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text))
        except Exception:  # A command that lacks its arguments fails in many ways, and the words are still good.
            text = _COMMAND.sub(" ", text)
    return " ".join(re.sub("[{}]", "", text).replace("~", " ").split())
