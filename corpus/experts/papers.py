"""Reading papers from a table or from BibTeX."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from corpus.experts import bibtex
from corpus.experts.bylines import split_bylines
from records.cells import JOINER
from records.tables import Table, read_table
from runtime.errors import CatalinkError
from runtime.skipped import describe_skipped

# The headers that Scopus, Web of Science, IEEE Xplore and Zotero export are among these, the fullest first.
_AUTHORS = ["author full names"]
_AUTHORS += [f"{column}{key}" for column in ("authors", "author") for key in ("", ".name", ".full_name")]
_NAME_PARTS = [
    (f"{column}.{given}", f"{column}.{surname}")
    for column in ("authors", "author")
    for given, surname in (("first", "last"), ("given", "family"), ("first_name", "last_name"))
]
_TITLES = ("title", "article title", "document title")
_TEXTS = ("abstract", "abstract note", "text")
_NO_TEXT = ("", "[No abstract available]")
# As Crossref's and PubMed's abstracts have it. "a<b" and "<unk>" are text.
_INLINE_TAG = re.compile(r"</?(?:jats:)?(?:i|b|em|strong|italic|bold|sub|sup|sc|span)(?: \w+=[^<>]*)?>")
_BLOCK_TAG = re.compile(r"</?(?:p|br|jats:[\w-]+)(?: [\w:-]+=[^<>]*)? ?/?>")
_ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass(frozen=True)
class Paper:
    id: str
    title: str
    text: str
    authors: list[str]


def read_papers(path: Path) -> tuple[list[Paper], dict[str, int]]:
    """The papers, and how many documents were ignored for each reason."""
    found = (Paper(*entry) for entry in bibtex.read_entries(path)) if bibtex.is_bibtex(path) else _of_table(path)
    papers: dict[tuple[str, ...], Paper] = {}
    ignored: Counter[str] = Counter()
    for paper in found:
        paper = replace(paper, title=" ".join(_without_markup(paper.title).split()), text=_without_markup(paper.text))
        if not paper.authors:
            ignored["no authors"] += 1
        elif papers.setdefault((paper.title or paper.id, paper.text, *paper.authors), paper) is not paper:
            ignored["repeated"] += 1
    if not papers:
        reason = f"all its documents were ignored ({describe_skipped(ignored)})" if ignored else "it holds no papers"
        raise CatalinkError(f"the corpus {path} is empty: {reason}")
    return list(papers.values()), dict(ignored)


def _without_markup(text: str) -> str:
    text = _BLOCK_TAG.sub("\n\n", _INLINE_TAG.sub("", text))
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text).strip()


def _of_table(path: Path) -> Iterator[Paper]:
    table = read_table(path)
    if not len(table):
        return
    if not any(map(table.find, (*_TITLES, *_TEXTS))):
        raise CatalinkError(f"{path} has no column named title, abstract or text; it has {', '.join(table.columns)}")
    columns = (_cells(table, name) for name in ("id", next(filter(table.find, _TITLES), "title"), *_TEXTS))
    for number, (authors, key, title, *texts) in enumerate(zip(_authors(table), *columns, strict=True), 1):
        text = "\n\n".join(each for each in texts if each not in _NO_TEXT)
        yield Paper(key or str(number), title, text, authors)


def _cells(table: Table, name: str) -> list[str]:
    return table[name].fill_null("").to_pylist() if table.find(name) else [""] * len(table)


def _authors(table: Table) -> list[list[str]]:
    columns = [_cells(table, name) for name in _AUTHORS if table.find(name)]
    columns += [list(_put_together(table, *parts)) for parts in _NAME_PARTS if table.find(parts[1])]
    if not columns:
        raise CatalinkError(
            f"{table.source} has no authors in a column of that name; it has {', '.join(table.columns)}"
        )
    return split_bylines([next(filter(None, cells), "") for cells in zip(*columns, strict=True)])


def _put_together(table: Table, given_column: str, surname_column: str) -> Iterator[str]:
    for row, cells in enumerate(zip(_cells(table, given_column), _cells(table, surname_column), strict=True)):
        given, surnames = (cell.split(JOINER) for cell in cells)
        if len(given) != len(surnames):
            raise table.error(row, f"an author lacks {given_column} or {surname_column}; give each name as one text")
        yield JOINER.join(f"{surname}, {first}" for surname, first in zip(surnames, given, strict=True)) + JOINER
