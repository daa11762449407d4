"""Tags that mark mentions: a prefix for the token's place in the mention, and the mention's type."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

TAG = regex.compile(r"([BIESLUM])[-_](.+)", regex.IGNORECASE)
Span = tuple[int, int, str]  # the first token, the last token, the type

_OPENING, _CLOSING = ("B", "S", "U"), ("E", "S", "L", "U")
_NO_TYPE = ("", "o", "-", "_", "0")


def spans_of(tags: Sequence[str]) -> list[Span]:
    """The mentions under any scheme: IO, IOB1, IOB2, BIOES or BILOU. An I tag that continues nothing starts one."""
    spans: list[Span] = []
    open_type = ""
    for at, tag in enumerate(tags):
        prefix, kind = tag[:1], tag[2:]
        if kind and kind == open_type and prefix not in _OPENING:
            spans[-1] = (spans[-1][0], at, kind)
        elif kind:
            spans.append((at, at, kind))
        open_type = "" if prefix in _CLOSING else kind
    return spans


def tags_of(spans: Iterable[Span], length: int, marks_ends: bool = False) -> list[str]:
    """IOB2, or BIOES with `marks_ends`."""
    tags = ["O"] * length
    for first, last, kind in spans:
        tags[first : last + 1] = [f"B-{kind}"] + [f"I-{kind}"] * (last - first)
        if marks_ends:
            tags[last] = f"{'S' if first == last else 'E'}-{kind}"
    return tags


class Repairer:
    """Reads the tags of one file. A type that is written in several letter cases takes the commonest."""

    def __init__(self, tags: Iterable[str], faults: Counter[str]) -> None:
        counts = Counter(tags)
        parts = {tag: TAG.fullmatch(tag) for tag, _ in counts.most_common()}
        has_prefixes = any(parts.values())
        kinds = [found[2] for found in parts.values() if found] if has_prefixes else list(parts)
        spellings = {kind.lower(): kind for kind in reversed(kinds) if kind.lower() not in _NO_TYPE}
        self._repaired = {}
        for tag, found in parts.items():
            prefix, kind = (found[1].upper(), found[2]) if found else ("I", tag)
            spelling = spellings.get(kind.lower())
            self._repaired[tag] = f"{prefix}-{spelling}" if spelling else "O"
            if tag.upper() != "O" and not (spelling and (found or not has_prefixes)):
                faults[f"stray tag {tag[:20]} read as {self._repaired[tag]}"] += counts[tag]

    def as_iob2(self, tags: Sequence[str]) -> list[str]:
        return tags_of(spans_of([self._repaired[tag] for tag in tags]), len(tags))
