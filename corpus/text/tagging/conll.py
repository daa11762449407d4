"""Reading CoNLL-style files: a token a line, with its tag in some column, and an empty line after each sentence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import regex

from corpus.text.mentions import Mention
from corpus.text.tagging.tags import TAG, Repairer, spans_of
from corpus.text.tagging.tokens import UNSPACED
from runtime.decoding import decoded
from runtime.errors import CatalinkError
from runtime.files import read_whole
from runtime.progress import note
from runtime.skipped import describe_skipped

LARGEST_FILE = 100 << 20  # bytes, once decompressed

_SAMPLE = 50_000  # rows from which the columns are found
_MOST_COLUMNS = 50
_LAYOUT = "it needs a token a line and tabs or spaces between columns, which --token-column and --tag-column can name"
_TEXT = regex.compile(r"#\s*text\s*=(.*)")
_COMMENT = regex.compile(r"#\s*[\w.]+(?: \w+)? =")
_HEADING = regex.compile(r"(?i)(?:ner?|bio|iob2?)?[_ ]?(?:tag|label|ner)s?")
_LANGUAGE_PREFIX = regex.compile(r"[a-z-]{2,12}:(?=.)")
_WIDE = rf"(?:{UNSPACED}|[\u3000-\u303f\uff00-\uffef])"
_NO_SPACE_AFTER = regex.compile(rf"^[(\[¿¡“«]$|{_WIDE}$")
_NO_SPACE_BEFORE = regex.compile(rf"(?:[.,;:!?)\]%”»]|(?i:n['’]t|['’](?:s|re|ve|ll|d|m)))$|{_WIDE}")
_SPACES = regex.compile(r"\s*")


@dataclass(frozen=True)
class Columns:
    """Counted from 1. The token's and the tag's are found if they are None; the others are read only if given."""

    token: int | None = None
    tag: int | None = None
    pos: int | None = None
    entity: int | None = None  # another tagger's guess at the type


@dataclass(frozen=True, slots=True)
class Sentence:
    """`tags` are IOB2, whatever the file's scheme. `starts` and `mentions` have offsets into `text`."""

    tokens: list[str]
    tags: list[str]
    text: str
    starts: list[int]
    pos: list[str] | None = None
    entities: list[str] | None = None

    @property
    def mentions(self) -> list[Mention]:
        spans = [
            (self.starts[first], self.starts[last] + len(self.tokens[last]), kind)
            for first, last, kind in spans_of(self.tags)
        ]
        return [Mention(start, end, self.text[start:end], kind) for start, end, kind in spans]


def read_conll(path: Path, columns: Columns | None = None) -> list[Sentence]:
    """The sentences of a plain or compressed file. What had to be repaired or skipped is noted on standard error."""
    lines = _lines(path)
    columns, is_numbered = _found(path, lines, columns or Columns())
    faults: Counter[str] = Counter()
    blocks = list(_blocks(lines, columns, is_numbered, faults))
    if len(blocks) > 1 and len(blocks[0][0]) == 1 and not _is_tag(*_column(blocks[0][0], columns.tag)):
        del blocks[0]  # A title.
        faults["headings skipped"] += 1
    if not blocks:
        raise CatalinkError(f"{path} holds no sentences")
    repairer = Repairer((tag for rows, _ in blocks for tag in _column(rows, columns.tag)), faults)
    prefix = _shared_prefix([token for rows, _ in blocks for token in _column(rows, columns.token)])
    sentences = []
    for rows, written in blocks:
        tokens = [token.removeprefix(prefix) for token in _column(rows, columns.token)]
        text, starts = _aligned(tokens, written) or _joined(tokens)
        pos, entities = (_column(rows, number) if number else None for number in (columns.pos, columns.entity))
        sentences.append(Sentence(tokens, repairer.as_iob2(_column(rows, columns.tag)), text, starts, pos, entities))
    if faults.total() > sum(len(sentence.tokens) for sentence in sentences) / 2:
        raise CatalinkError(f"most rows of {path} are bad ({describe_skipped(faults)}); {_LAYOUT}")
    if faults:
        note(f"In {path}: {describe_skipped(faults)}.")
    return sentences


def _lines(path: Path) -> list[str]:
    # Not `splitlines`, which also breaks at characters that can be tokens.
    return regex.split(r"\r{0,2}\n|\r", decoded(read_whole(path, LARGEST_FILE), path))


def _cells(line: str) -> list[str]:
    if "\t" not in (line := line.strip()):
        return [cell for cell in line.split(" ") if cell]
    if line[0] == line[-1] == '"' and line.count('"\t"') == line.count("\t"):  # A spreadsheet has quoted every cell.
        line = line[1:-1].replace('"\t"', "\t").replace('""', '"')
    return [cell.strip() for cell in line.split("\t")]


def _number(cell: str) -> int | None:
    with suppress(ValueError):
        return int(number) if (number := float(cell)).is_integer() else None
    return None


def _is_tag(cell: str) -> bool:
    return cell.upper() == "O" or bool(TAG.fullmatch(cell))


def _column(rows: Sequence[list[str]], number: int | None) -> list[str]:
    return [row[number - 1] if number and number <= len(row) else "" for row in rows]


def _found(path: Path, lines: list[str], given: Columns) -> tuple[Columns, bool]:
    """The columns, and whether the first one numbers the tokens."""
    rows = list(islice(filter(None, (_cells(line) for line in lines if not line.startswith("#"))), _SAMPLE))
    if not rows:
        raise CatalinkError(f"{path} holds no sentences")
    width = max(map(len, rows))
    for name, number in vars(given).items():
        if number and number > width:
            raise CatalinkError(f"{path} has {width} columns, so --{name}-column cannot be {number}")
    is_numbered = width > 2 and given.token != 1 and sum(_number(row[0]) is not None for row in rows) > 0.7 * len(rows)
    token = given.token or 1 + is_numbered
    others = set(range(1 + is_numbered, min(width, _MOST_COLUMNS) + 1)) - {token, given.pos, given.entity}
    return replace(given, token=token, tag=given.tag or _tag_column(path, rows, sorted(others))), is_numbered


def _tag_column(path: Path, rows: list[list[str]], numbers: list[int]) -> int:
    prefixed, bare = [], []
    for number in numbers:
        values = Counter(value.upper() for value in _column(rows, number))
        tags = sum(count for value, count in values.items() if TAG.fullmatch(value))
        if values["B-NP"] or values["I-NP"]:  # CoNLL-2003 has phrases in the same notation.
            continue
        if tags and tags + values["O"] > len(rows) / 2:
            prefixed.append(number)
        elif values["O"] > len(rows) / 3:
            bare.append(number)
    found = prefixed or bare
    if len(found) > 1:
        raise CatalinkError(f"{path} has tags in columns {', '.join(map(str, found))}; choose one with --tag-column")
    if not found:
        raise CatalinkError(f"{path} has no column of tags such as B-PER and O; {_LAYOUT}")
    return found[0]


def _blocks(
    lines: list[str], columns: Columns, is_numbered: bool, faults: Counter[str]
) -> Iterator[tuple[list[list[str]], str]]:
    """Each sentence's rows, and its text if a comment gives it."""
    assert columns.token and columns.tag
    rows: list[list[str]] = []
    written, coming, has_ended, last_number = "", "", False, -1
    restarts = is_numbered and _restarts(lines)
    for line in lines:
        cells = _cells(line)
        tag = cells[columns.tag - 1] if len(cells) >= columns.tag else ""
        is_comment = line.startswith("#") and (is_numbered or not _is_tag(tag) or _COMMENT.match(line))
        number = _number(cells[0]) if is_numbered and cells else None
        if not cells or "-DOCSTART-" in cells[:2]:
            has_ended = True
        elif is_comment:
            coming = text[1].strip() if (text := _TEXT.match(line)) else coming
        elif is_numbered and number is None:  # A heading, or CoNLL-U's "3-4" for a contraction.
            faults["rows skipped for having no token's number"] += 1
        elif len(cells) < max(columns.token, columns.tag) or not cells[columns.token - 1]:
            faults["rows skipped for having no token or no tag"] += 1
        elif _HEADING.fullmatch(tag):
            faults["headings skipped"] += 1
        else:
            # Where each sentence numbers its tokens, the numbers say more than an empty line does.
            if number is not None and restarts:
                has_ended = number <= last_number or (has_ended and number != last_number + 1)
                last_number = number
            if has_ended and rows:
                yield rows, written
                rows = []
            if not rows:
                written, coming = coming, ""
            rows.append(cells)
            has_ended = False
    if rows:
        yield rows, written


def _restarts(lines: list[str]) -> bool:
    """Whether the numbers start again, as opposed to running on through the file."""
    numbers = (number for cells in map(_cells, lines) if cells and (number := _number(cells[0])) is not None)
    return any(number < last for last, number in pairwise(numbers))


def _shared_prefix(tokens: list[str]) -> str:
    """WikiANN writes "en:Paris"."""
    found = _LANGUAGE_PREFIX.match(tokens[0])
    return found[0] if found and all(token.startswith(found[0]) and token != found[0] for token in tokens) else ""


def _aligned(tokens: list[str], text: str) -> tuple[str, list[int]] | None:
    starts, end = [], 0
    for token in tokens:
        start = spaces.end() if (spaces := _SPACES.match(text, end)) else end
        if not text.startswith(token, start):
            return None
        starts.append(start)
        end = start + len(token)
    return text, starts


def _joined(tokens: list[str]) -> tuple[str, list[int]]:
    """The tokens with spaces where a writer would put them."""
    parts, starts = [tokens[0]], [0]
    for last, token in pairwise(tokens):
        space = "" if _NO_SPACE_AFTER.search(last) or _NO_SPACE_BEFORE.match(token) else " "
        starts.append(starts[-1] + len(last) + len(space))
        parts.append(space + token)
    return "".join(parts), starts
