"""Telling by their content what the given files are."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from importer.blocks import head_of
from importer.wikipedia.site import database_of
from importer.wikipedia.sql_dumps import database_in, table_in
from runtime.errors import CatalinkError


@dataclass(frozen=True)
class Dumps:
    pages: list[Path] = field(default_factory=list)
    page_props: list[Path] = field(default_factory=list)
    langlinks: list[Path] = field(default_factory=list)
    items: list[Path] = field(default_factory=list)


def sort_dumps(paths: Sequence[Path], language: str) -> Dumps:
    dumps = Dumps()
    for path in {path.resolve(): path for path in paths}.values():
        getattr(dumps, _kind_of(path, language)).append(path)
    if not dumps.pages:
        raise CatalinkError("no dump has pages; the dictionary is built whole, so also give pages-articles with --dump")
    return dumps


def _kind_of(path: Path, language: str) -> str:
    head = head_of(path).removeprefix(codecs.BOM_UTF8).lstrip()
    if head.startswith(b"<") and (b"<mediawiki" in head or b"<page>" in head):
        return "pages"
    if head.startswith((b"[", b"{")) and (b'"id"' in head or b'"entities"' in head):
        return "items"
    if (table := table_in(head)) not in ("page_props", "langlinks"):
        raise CatalinkError(
            f"cannot import {path}: it is not Wikipedia's pages as XML in UTF-8, its table page_props or langlinks, "
            "or a JSON dump of Wikidata"
        )
    # The pages of another edition have the same ids, and would get wrong items.
    if (database := database_in(head)) and database.endswith("wiki") and database != database_of(language):
        raise CatalinkError(f"cannot import {path}: it is a table of {database}, and --language is {language}")
    return table
