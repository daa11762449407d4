"""Reading plain text, TEI and HTML into documents: their text, their year, and the persons that the markup names."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cssselect import SelectorError
from lxml import etree, html
from lxml.cssselect import CSSSelector

from runtime.decoding import decoded
from runtime.errors import CatalinkError, explained
from runtime.files import read_whole
from runtime.progress import note, tracked

LARGEST_FILE = 200 << 20
LARGEST_CORPUS = 500_000_000  # characters of text

_PERSONS = "persName, name[type=person], rs[type^=person], rs[type^=Person], [class*=person], [class*=persName]"
_NOT_TEXT = (
    "teiHeader, note:not([type=marginal]), fw, choice > orig, choice > sic, choice > abbr, name > orig, "
    "html > head, script, style, nav, footer, button"
)
_IDENTITIES = ("ref", "key", "data-ref", "data-key", "href")
_BLOCK = re.compile(
    "ab|p|div|head|note|l|item|cell|row|opener|closer|dateline|signed|section|article|h[1-6]|li|t[dhr]|d[dt]|blockquote"
)
_ENDING = re.compile(r"\.(txt|text|xml|tei|x?html?)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_DATES_OF_TEXT = "(front | body)//*[self::head or self::opener or self::dateline]//date | front//docDate"
_DATES_OF_PART = "(head | opener | dateline | closer)//date | docDate"
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_YEAR = r"(?<!\d)(1\d{3}|20\d\d)(?!\d)"
# In "No. 1456. He paid 1200 marks" neither number is a year.
_NO_YEAR = re.compile(
    r"(?:\b(?:nos?|nr|number|item|fol|p|pp)\b\.?|[£#§])\s?\d+"
    r"|\b\d+\s?(?:(?:marks?|marcas|pounds?|shillings|pence|acres|florins|men|pfund|pfennige?|gulden)\b|(?:li?|lb|fl)\.)",
    re.IGNORECASE,
)
_HEADING = re.compile(r".{0,40}\d{0,4}", re.DOTALL)
_PARAGRAPH_BREAK = re.compile(r"(?>\r*\n|\r)[ \t]*[\r\n]\s*")
_OPTION = re.compile(r", (?:use XML_PARSE_HUGE option|see xml\w+\.)|\n")  # libxml2's advice to programmers
_SPACES = re.compile(r"\s+")
# Line breaks inside plain text are only wrapping, so a block of markup ends in Unicode's paragraph separator.
BLOCK_END = "\u2029"


class Mark(NamedTuple):
    start: int
    end: int
    person: str  # empty if the markup does not say who it is


@dataclass(frozen=True)
class Document:
    """A TEI `text` or dated `div`, an HTML page, or a paragraph of plain text that starts at `offset` in its file."""

    name: str
    text: str
    year: float | None = None
    marks: list[Mark] = field(default_factory=list)
    offset: int = 0


@dataclass(frozen=True)
class Selectors:
    """CSS selectors, for TEI as for HTML."""

    within: str | None = None
    skip: str | None = None
    persons: str | None = None


def read_documents(paths: Sequence[Path], selectors: Selectors | None = None) -> list[Document]:
    files, passed_over = files_in(paths)
    documents, empty, size = [], 0, 0
    for path in tracked("Reading", files, len(files)):
        found = parse_documents(str(path), read_whole(path, LARGEST_FILE), selectors or Selectors())
        documents += found
        empty += not found
        if (size := size + sum(len(each.text) for each in found)) > LARGEST_CORPUS:
            raise CatalinkError(f"a corpus may have {LARGEST_CORPUS:,} characters at most, and {path} is past that")
    if passed_over:
        note(f"Files of other kinds, which were left out: {len(passed_over):,}, such as {passed_over[0]}.")
    if not documents:
        chosen = " that --within and --skip leave" if selectors and (selectors.within or selectors.skip) else ""
        raise CatalinkError(f"the corpus is empty: there is no text in {', '.join(map(str, paths[:3]))}{chosen}")
    if empty:
        note(f"Files without text: {empty:,} of {len(files):,}.")
    return documents


def parse_documents(name: str, content: bytes, selectors: Selectors) -> list[Document]:
    text = decoded(content, name)
    if not text or not text.strip():
        return []
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise CatalinkError(f"cannot read {name}: it is not plain text, TEI or HTML")
    ending, opening = _ENDING.search(name), text[:2000].lstrip().lower()
    kind = ending[1].lower() if ending else ""
    if "htm" in kind or (opening.startswith("<") and re.search("<html|<!doctype html", opening)):
        found = _html(name, text, selectors)
    elif kind in ("xml", "tei") or opening.startswith(("<?xml", "<tei")):
        found = _tei(name, content, selectors)
    else:
        found = _paragraphs(name, text)
    return [document for document in found if document.text.strip()]


def files_in(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, each once, and the folders' other files. Hidden ones are neither."""
    wanted: dict[Path, Path] = {}
    others = []
    for path in paths:
        for file in _visible(path) if path.is_dir() else [path]:
            if file is path or _ENDING.search(file.name):
                wanted.setdefault(file.resolve(), file)
            else:
                others.append(file)
    return list(wanted.values()), [file for file in others if file.resolve() not in wanted]


def _visible(folder: Path) -> list[Path]:
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return [file for file in files if not any(part.startswith(".") for part in file.relative_to(folder).parts)]


def _paragraphs(name: str, text: str) -> Iterator[Document]:
    """A year at the head of a paragraph holds until the next one."""
    start, year = 0, None
    for end in [*(found.end() for found in _PARAGRAPH_BREAK.finditer(text)), len(text)]:
        opening = _NO_YEAR.sub(lambda found: " " * len(found[0]), text[start : min(end, start + 60)])
        year = year_in(_HEADING.findall(opening)[0]) or year
        yield Document(name, text[start:end], year, offset=start)
        start = end


def year_in(heading: str) -> int | None:
    """In "1001 (1380 V 19)" the first number is a shelf mark. Two years with nothing to choose by give none."""
    years = re.findall(r"\([^()]*?" + _YEAR, heading) or re.findall(_YEAR, heading)
    return int(years[0]) if years and abs(int(years[0]) - int(years[-1])) <= 1 else None


def _html(name: str, text: str, selectors: Selectors) -> Iterator[Document]:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    with explained(f"cannot read {name} as HTML", etree.LxmlError):
        root: Any = html.document_fromstring(text.encode(), parser)
    if fatal := [error for error in parser.error_log if error.level_name == "FATAL"]:
        raise CatalinkError(f"cannot read {name} as HTML: {_OPTION.sub('', fatal[0].message)}")
    year = year_in(root.findtext(".//title") or "") or year_in(root.xpath("string(//time/@datetime)"))
    yield _Flattener(root, selectors).document(name, root, year)


def _tei(name: str, content: bytes, selectors: Selectors) -> Iterator[Document]:
    parser = etree.XMLParser(resolve_entities="internal", huge_tree=True, collect_ids=False)  # type: ignore[arg-type]
    try:
        root: Any = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise CatalinkError(f"{name} is broken XML: {_OPTION.sub('', error.msg)}") from error
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    texts = [part for text in list(root.iter("text")) or [root] for part in (text, *_dated_parts(text))]
    flattener, names = _Flattener(root, selectors, set(texts)), set()
    of_file = _year_of(root.xpath("teiHeader//origDate | teiHeader//creation//date"))
    for number, text in enumerate(texts, 1):
        label = text.get(_XML_ID, number)
        label = f"{label}-{number}" if label in names else label
        names.add(label)
        year = _year_of(text.xpath(_DATES_OF_PART if text.tag.startswith("div") else _DATES_OF_TEXT))
        yield flattener.document(f"{name}#{label}" if len(texts) > 1 else name, text, year or of_file)


def _dated_parts(text: Any) -> list[Any]:
    """A cartulary is one `text` with a `div` for each charter, and these are of different years."""
    years, waiting = {}, text.findall("body")
    while waiting:
        element = waiting.pop()
        if element.tag != "body" and (year := _year_of(element.xpath(_DATES_OF_PART))):
            years[element] = year
        waiting += reversed(element.xpath("*[starts-with(name(), 'div')]"))
    return list(years) if len(set(years.values())) > 1 else []


def _year_of(dates: list[Any]) -> int | None:
    for date in dates:
        stated = [value for key, value in date.items() if key.startswith(("when", "from", "notBefore"))]
        if stated and re.match(r"0\d{3}(?!\d)", stated[0]):  # In running text, three digits are seldom a year.
            return int(stated[0][:4])
        if year := year_in(stated[0] if stated else "".join(date.itertext())):
            return year
    return None


@cache
def _selector(css: str) -> Any:
    with explained(f"{css!r} is no CSS selector", SelectorError, etree.XPathError, ValueError, RecursionError):
        # Tags lose their namespace when a file is read.
        return CSSSelector(re.sub(r"\btei\|", "", css))


def _selected(css: str | None, root: Any) -> set[Any]:
    with explained(f"cannot use the selector {css!r}", etree.XPathError):
        return set(_selector(css)(root)) if css else set()


class _Flattener:
    """Turns elements into running text, with each run of white space as one character."""

    def __init__(self, root: Any, selectors: Selectors, documents: Collection[Any] = ()) -> None:
        self._documents = documents
        self._skipped = _selected(_NOT_TEXT, root) | _selected(selectors.skip, root)
        self._wanted = _selected(selectors.within, root) if selectors.within else None
        self._persons = _selected(selectors.persons or _PERSONS, root)

    def document(self, name: str, top: Any, year: int | None) -> Document:
        self._pieces: list[str] = []
        self._length = 0
        spans, starts = [], {}
        inside = 1 if self._wanted is None else sum(above in self._wanted for above in top.iterancestors())
        if top.tag.startswith("div") and not self._skipped.isdisjoint(top.iterancestors()):
            return Document(name, "")
        walk: Any = etree.iterwalk(top, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            left_out = element in self._skipped or (element in self._documents and element is not top)
            if event == "start" and left_out:
                walk.skip_subtree()
            elif event == "start":
                inside += element in (self._wanted or ())
                self._break_at(element)
                if element in self._persons:
                    starts[element] = self._length
                self._add(element.text if inside else None)
            else:
                if event == "end" and not left_out:
                    if element in starts:
                        spans.append((starts[element], self._length, element))
                    self._break_at(element)
                    inside -= element in (self._wanted or ())
                self._add(element.tail if inside and element is not top else None)
        text = "".join(self._pieces)
        marks = [_mark(text, *span) for span in spans]
        return Document(name, text, year, sorted(mark for mark in marks if mark.start < mark.end))

    def _break_at(self, element: Any) -> None:
        if element.tag in ("lb", "br", "gap") and element.get("break") != "no":
            self._add(" ")
        elif self._pieces and _BLOCK.fullmatch(element.tag) and self._pieces[-1][-1] != BLOCK_END:
            self._pieces.append(BLOCK_END)
            self._length += 1

    def _add(self, text: str | None) -> None:
        text = _SPACES.sub(" ", text or "")
        if not self._pieces or self._pieces[-1][-1].isspace():
            text = text.lstrip()
        if text:
            self._pieces.append(text)
            self._length += len(text)


def _mark(text: str, start: int, end: int, element: Any) -> Mark:
    marked = text[start:end]
    person = next((element.get(key) for key in _IDENTITIES if element.get(key)), "")
    return Mark(end - len(marked.lstrip()), start + len(marked.rstrip()), person)
