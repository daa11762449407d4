"""The files of TAC's entity linking tasks and of their scorer, neleval. In them, a span's end is inclusive."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lxml import etree

from corpus.text.documents import read_text
from corpus.text.measures import Annotation, entity_of
from corpus.text.mentions import Mention
from runtime.errors import CatalinkError, explained

LARGEST_GOLD = 100 << 20  # bytes, once decompressed

Scored = tuple[float, Annotation]

_OFFSET = re.compile(r"[0-9]{1,12}")
_TAC_SPAN = re.compile(r"(\S+): ?([0-9]{1,12}) ?[-–] ?([0-9]{1,12})")
_QID = re.compile(r"(?:https?://www\.wikidata\.org/(?:entity|wiki)/)?(Q[0-9]+)", re.IGNORECASE)
_NIL = re.compile(r"NIL.*|(?i:nil[0-9]*)|")
_LEVELS = ("NAM", "NOM")
_LINES_LOOKED_AT = 10


def neleval_lines(documents: Mapping[str, Sequence[Mention]]) -> Iterator[str]:
    """NIL mentions with the same type and wording are one cluster: names in all documents, nominals in one."""
    clusters: dict[object, int] = {}
    for document, mentions in documents.items():
        for each in mentions:
            name = each.type, " ".join(each.text.casefold().split()), is_nominal(each.type) and document
            entity = entity_of(each) or f"NIL{clusters.setdefault(name, len(clusters) + 1):04d}"
            cells = [document, each.start, each.end - 1, entity, f"{each.score:.4f}"]
            yield "\t".join(map(str, [*cells, tac_type(each.type)] if each.type else cells))


def tac_type(name: str) -> str:
    """NOM-PER is PER/NOM to neleval."""
    parts = re.split(r"[-_./]", name)
    if len(parts) == 2 and sum(part in _LEVELS for part in parts) == 1:
        return "/".join(sorted(parts, key=lambda part: part in _LEVELS))
    return name


def comparable_type(name: str | None) -> str | None:
    """PER, NAM-PER and PER/NAM are the same type."""
    return tac_type(name.upper()).removesuffix("/NAM") if name else None


def is_nominal(name: str | None) -> bool:
    return (comparable_type(name) or "").endswith("/NOM")


def holds_annotations(path: Path, text: str) -> bool:
    """Whether the file is in one of the layouts that `read_annotations` takes."""
    rows = [cells for (_, cells), _ in zip(_rows(text), range(_LINES_LOOKED_AT), strict=False)]
    return any(_is_neleval(cells) or _is_tac(cells) for cells in rows) or _queries_beside(path) is not None


def read_annotations(path: Path, text: str) -> list[Annotation]:
    """neleval's own layout, TAC's since 2015, or TAC 2014's NAME.tab with its NAME.xml. A span keeps its best link."""
    queries = _queries_beside(path)
    spans = _query_spans(queries) if queries else {}
    best: dict[tuple[str, int, int], Scored] = {}
    for number, cells in _rows(text):
        try:
            for scored in _candidates(cells, spans):
                span = scored[1].document, scored[1].start, scored[1].end
                best[span] = max(best.get(span, scored), scored, key=lambda each: each[0])
        except ValueError as error:
            raise CatalinkError(f"cannot read {path}, line {number}: {error}") from None
    return [annotation for _, annotation in best.values()]


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(?:\r*\n|\r|\Z)", text.removeprefix("\ufeff")), 1):
        cells = [_unquoted(cell.strip()) for cell in line[1].rstrip().split("\t")]
        if any(cells) and not cells[0].startswith("#") and cells[0] != "query_id":
            yield number, cells


def _unquoted(cell: str) -> str:
    """R and spreadsheets quote, and pandas writes a column of offsets as 12.0 if one is missing."""
    cell = cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
    return cell[:-2] if cell.endswith(".0") and _OFFSET.fullmatch(cell[:-2]) else cell


def _is_neleval(cells: list[str]) -> bool:
    return len(cells) >= 3 and cells[0] != "" and all(map(_OFFSET.fullmatch, cells[1:3]))


def _is_tac(cells: list[str]) -> bool:
    return len(cells) >= 7 and _TAC_SPAN.fullmatch(cells[3]) is not None


def _candidates(cells: list[str], queries: Mapping[str, Sequence[str]]) -> Iterator[Scored]:
    padded = [*cells, "", "", ""]
    if _is_tac(cells) and (span := _TAC_SPAN.fullmatch(cells[3])):
        yield _scored(span.groups(), cells[4], padded[7], f"{cells[5]}/{cells[6]}")
    elif _is_neleval(cells):
        for first in range(3, max(len(cells), 4), 3):
            yield _scored(cells[:3], *padded[first : first + 3])
    elif cells[0] in queries:
        yield _scored(queries[cells[0]], padded[1], padded[3], padded[2])
    else:
        raise ValueError("expected a document, a start, an end, an entity, a score and a type, with tabs between them")


def _scored(span: Sequence[str], entity: str, score: str, kind: str) -> Scored:
    document, start, last = span[0], int(span[1]), int(span[2])
    if last < start:
        raise ValueError(f"the end {last} lies before the start {start}")
    try:
        weight = float(score.replace(",", ".") or 1)
    except ValueError:
        weight = math.nan
    if math.isnan(weight):
        raise ValueError(f"{score[:30]!r} is no score")
    linked = qid[1].upper() if (qid := _QID.fullmatch(entity)) else None if _NIL.fullmatch(entity) else entity
    return weight, Annotation(document, start, last + 1, comparable_type(kind), linked)


def _queries_beside(path: Path) -> Path | None:
    queries = path.with_name(re.sub(r"\.tab(?=$|\.)", ".xml", path.name))
    return queries if queries != path and queries.is_file() else None


def _query_spans(path: Path) -> dict[str, list[str]]:
    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    with explained(f"cannot read {path}", etree.XMLSyntaxError):
        root = etree.fromstring(read_text(path, LARGEST_GOLD).encode(), parser)
    fields = ("docid", "beg", "end")
    return {each.get("id", ""): [(each.findtext(name) or "").strip() for name in fields] for each in root.iter("query")}
