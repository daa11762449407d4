"""Splitting a cell of authors into names. A comma parts either two people, or a surname from the given names."""

import re
from collections.abc import Sequence

_STRONG = re.compile(r"[;|\n]")
_AND = re.compile(r"(?:^|\s)(?:and|AND|&)\s")
_NOBODY = re.compile(r"\bet\.? al\b\.?|^(?:others|anonymous|anon\.?|unknown|n/a|none|null|nan)$", re.IGNORECASE)
_SUFFIX = re.compile(r"(?:[JS]r|II|III|IV)\.?")
_INITIALS = re.compile(r"(?:[^\W\d_](?:[.\s-]+|$))+")
# "Smith, MD" has initials, and "Ann Lee, MD" a degree.
_DEGREE, _DEGREE_OR_INITIALS = re.compile(r"Ph\.? ?D\.?|DPhil|[BM]Sc"), re.compile(r"MD|MPH|MBBS|RN")
_EMAIL = re.compile(r"[<(]?(?<![\w.+-])[\w.+-]+@[\w.-]+[>)]?")
_BRACKETED = re.compile(r"\([^()]*\)")
_SEPARATOR = re.compile(r"[,;|&]| and ")
# A list as Python prints it, which is how pandas writes one to CSV.
_PRINTED_LIST = re.compile(r"\[\s*['\"].*['\"]\s*\]", re.DOTALL)
_BETWEEN_MEMBERS = re.compile(r"['\"],?\s+['\"]")


def split_bylines(cells: Sequence[str]) -> list[list[str]]:
    """ "García Márquez, Gabriel José" could be one person or two, and is read as most of the file is written."""
    bylines = [_pieces(cell) for cell in cells]
    surname_first = sum(_vote(parts, listed) for pieces, listed in bylines for parts in pieces) > 0
    return [
        list(dict.fromkeys(name for parts in pieces for name in _names(parts, surname_first or listed)))
        for pieces, listed in bylines
    ]


def _pieces(cell: str) -> tuple[list[list[str]], bool]:
    """Each piece's parts between commas, and whether a stronger mark than the comma parts the people."""
    if _PRINTED_LIST.fullmatch(cell):
        cell = _BETWEEN_MEMBERS.sub(";", cell[1:-1].strip()[1:-1])
    # An affiliation's commas part no people. Other brackets may hold a nickname.
    cell = _BRACKETED.sub(lambda found: "" if _SEPARATOR.search(found[0]) else found[0], _EMAIL.sub("", cell))
    pieces = [piece for member in _STRONG.split(cell) for piece in _AND.split(" ".join(member.split()))]
    return [parts for piece in pieces if (parts := _parts(piece))], bool(_STRONG.search(cell))


def _parts(piece: str) -> list[str]:
    parts: list[str] = []
    for written in piece.split(","):
        part = _NOBODY.sub("", written.strip()).strip()
        if parts and _SUFFIX.fullmatch(part):
            parts[-1] += f" {part}"
        elif any(map(str.isalpha, part)) and not (parts and _is_degree(part, parts[-1])):
            parts.append(part)
    return parts


def _is_degree(part: str, before: str) -> bool:
    follows_a_name = " " in before and before[0].isupper()
    return bool(_DEGREE.fullmatch(part) or (follows_a_name and _DEGREE_OR_INITIALS.fullmatch(part)))


def _vote(parts: list[str], listed: bool) -> float:
    """For surname first. Two parts of several words each are only likely to be two people."""
    if len(parts) == 1:
        return 0
    if len(parts) % 2:
        return -1
    short = sum(map(_is_short, parts))
    return 1 if 2 * short >= len(parts) or (listed and len(parts) == 2) else -0.5


def _is_short(part: str) -> bool:
    return " " not in part or bool(_INITIALS.fullmatch(part))


def _names(parts: list[str], surname_first: bool) -> list[str]:
    paired = all(map(_is_short, parts)) or all(map(_INITIALS.fullmatch, parts[1::2]))
    paired = paired or (surname_first and (len(parts) == 2 or _vote(parts, False) > 0))
    if len(parts) % 2 or not paired:
        return parts
    return [f"{surname}, {given}" for surname, given in zip(parts[::2], parts[1::2], strict=True)]
