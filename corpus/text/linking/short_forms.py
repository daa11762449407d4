"""Within a text, a surname or an acronym stands for the full name that it is short for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from corpus.text.mentions import Mention

_LONGEST = 200  # code points of a name that can have short forms
_REMEMBERED = 4  # full names for each short form, the latest ones
_GAPS = re.compile(r"[\s,·・•‧]+")
_SUFFIX = re.compile(r"[JS]r\.?|[IVX]+")
_BEGINS_A_PLACE = re.compile(
    r"(North|South|East|West)(ern)?|Central|Middle|Upper|Lower|Great(er)?|New|Old|Ancient|Latin|United|Lake|Mount|The"
    r"|Nuev[ao]|Alt[ao]|Baj[ao]|Gran|San(t[ao])?|El|L[ao]s?"
)


@dataclass(frozen=True)
class Answer:
    mention: Mention
    page: int  # -1 for none
    score: float
    type: str | None  # the page's
    candidates: Sequence[int]
    is_title: bool = False  # The mention is the page's whole title.


def is_one_word(name: str) -> bool:
    return len(_words(name)) == 1


def sure_short_forms(name: str, kind: str | None) -> list[str]:
    """Those worth looking for in the text. A first name or two initials are too often something else."""
    words = _words(name)
    if len(words) < 2:
        return []
    if kind == "PER":
        return [] if "of" in words else [" ".join(words[-count:]) for count in (1, 2) if count < len(words)]
    surnames = words[-1:] if not kind and _may_be_person(words) else []
    return [*surnames, *(acronym for acronym in _acronyms(words) if len(acronym) > 2)]


def follow_full_names(text: str, answers: Sequence[Answer]) -> list[Answer]:
    """A short form follows the nearest full name before it, or else one of the first after it."""
    order = sorted(range(len(answers)), key=lambda row: answers[row].mention.start)
    words = [_words(answer.mention.text) for answer in answers]
    later: dict[str, dict[str, Answer]] = defaultdict(dict)
    for row in reversed(order):
        _remember(later, words[row], answers[row])
    earlier: dict[str, dict[str, Answer]] = defaultdict(dict)
    followed = list(answers)
    for row in order:
        short, form = answers[row], _plain(words[row])
        if fitting := [
            full for full in (earlier.get(form) or later.get(form, {})).values() if _fits(text, short, full)
        ]:
            full = fitting[-1]
            # Each other name that it may be short for is as likely.
            rivals = len({each.page if each.page >= 0 else each.mention.text for each in fitting})
            followed[row] = replace(short, page=full.page, score=full.score / rivals, type=full.type)
        _remember(earlier, words[row], followed[row])
    return followed


def _remember(full_names: dict[str, dict[str, Answer]], words: list[str], answer: Answer) -> None:
    name = " ".join(words)
    for form in _forms(words):
        known = full_names[form]
        known[name] = known.pop(name, answer)  # Its first mention is the one that defines an acronym.
        if len(known) > _REMEMBERED:
            del known[next(iter(known))]


def _fits(text: str, short: Answer, full: Answer) -> bool:
    said, kind = short.mention.type, full.mention.type or full.type
    if said and kind and _is_person(said) != _is_person(kind):
        return False
    form, words = _plain(_words(short.mention.text)), _words(full.mention.text)
    is_unknown = not short.candidates
    if form in _acronyms(words):
        is_defined = _plain([text[full.mention.end : full.mention.end + 40]]).lstrip().startswith(f"({form})")
        return is_defined or full.page in short.candidates or (is_unknown and not _is_person(kind))
    if _is_person(kind or said):
        # "Paris" after "Paris Hilton" is the city, unless a tagger has said that it is a person.
        is_surname = _plain(words).endswith(form) and "of" not in words
        return is_surname or _is_person(said) or is_unknown
    if not kind:
        # A page without a type may well be a person's. But "France" after "Air France" is the page of that title.
        return full.page >= 0 and _may_be_person(words) and form == _plain(words[-1:]) and not short.is_title
    # "Atlas" need not be the Atlas Mountains.
    return is_unknown and bool(said and said == full.mention.type)


def _may_be_person(words: list[str]) -> bool:
    return (
        len(words) <= 3
        and not any(map(str.islower, words))
        and words[-1].isalpha()
        and not _BEGINS_A_PLACE.fullmatch(words[0])
    )


def _is_person(kind: str | None) -> bool:
    return "PER" in (kind or "")


def _words(name: str) -> list[str]:
    words = _GAPS.split(unicodedata.normalize("NFC", name).strip()) if len(name) <= _LONGEST else []
    return words[:-1] if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else words


def _plain(words: list[str]) -> str:
    return " ".join(words).replace(".", "")


def _forms(words: list[str]) -> Iterator[str]:
    if len(words) > 1 and not words[-1].islower():
        yield from _acronyms(words)
        for cut in range(1, len(words)):
            yield from (form for form in (_plain(words[:cut]), _plain(words[cut:])) if not form.islower())


def _acronyms(words: list[str]) -> set[str]:
    """With and without the small words: DOJ and FBI."""
    initials = "".join(word[:1] for word in words)
    found = initials.upper(), "".join(filter(str.isupper, initials))
    return {acronym for acronym in found if len(acronym) > 1 and acronym.isalpha() and acronym.isupper()}
