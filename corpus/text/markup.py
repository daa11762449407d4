"""The running text of an XML or HTML document, and the way back to offsets in the document."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace

from corpus.text.mentions import Mention

# No pattern reads past a second "<" unless it then takes all that it has read, so that time stays linear.
_NAME = r"[A-Za-z][\w:.-]*+"
_INSIDE_TAG = r"""(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^<>])*+"""
_IS_MARKUP = re.compile(rf"""\A[\s\ufeff]*+<[?!]|</{_NAME}\s*+>|<{_NAME}\s*+/>|<{_NAME}\s++{_NAME}\s*+=\s*+["']""")
_MARKUP = re.compile(
    rf"""<!--.*?(?:-->|\Z) | <(?P<code>script|style)\b{_INSIDE_TAG}(?<!/)>.*?(?:</(?P=code)\s*+>|\Z)
    | <!\[CDATA\[ | \]\]> | <[?!][^<>]*+>
    | </?(?P<tag>{_NAME})(?=[\s/>]){_INSIDE_TAG}>
    | (?P<reference>&(?:\#[0-9]{{1,7}}|\#x[0-9a-f]{{1,6}}|[a-z][a-z0-9]{{1,31}});)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""(?<=\s)(?P<name>[\w:.-]++)\s*+=\s*+(?P<quoted>"[^"]*+"|'[^']*+')""")
# Any other tag ends a sentence.
_INLINE = {"a", "abbr", "b", "big", "cite", "em", "font", "i", "mark", "q", "s", "small", "span", "strong", "u"}
_BREAK = "\n\n"


class RunningText:
    """`text` is what a reader would see of `document`. A document without markup is its own text."""

    def __init__(self, document: str) -> None:
        self._document = document
        self.authors: list[Mention] = []
        self._pieces: list[str] = []
        self._starts = [0]  # of each piece in the text, and the text's end
        self._sources: list[tuple[int, int, bool]] = []  # each piece's span in the document, and whether it is a tag
        position = int(document.startswith("\ufeff"))
        for found in _MARKUP.finditer(document) if _IS_MARKUP.search(document) else ():
            self._add(document[position : found.start()], position, found.start())
            if found["reference"]:
                self._add(html.unescape(found[0]), *found.span())
            else:
                self._add("" if (found["tag"] or "").lower() in _INLINE else _BREAK, *found.span(), is_tag=True)
                self.authors += _authors(found) if found["tag"] else []
            position = found.end()
        self._add(document[position:], position, len(document))
        self.text = "".join(self._pieces)

    def in_document(self, mention: Mention) -> Mention | None:
        """A mention of the text, at its place in the document. One that a tag runs through keeps its longest part."""
        stretches: list[list[int]] = [[]]
        for piece in range(bisect_right(self._starts, mention.start) - 1, bisect_left(self._starts, mention.end)):
            start, end, is_tag = self._sources[piece]
            if is_tag:
                stretches.append([])
            elif end - start == len(self._pieces[piece]):
                shift = start - self._starts[piece]
                stretches[-1] += max(start, mention.start + shift), min(end, mention.end + shift)
            else:  # A character reference.
                stretches[-1] += start, end
        parts = [_trimmed(self._document, each[0], each[-1]) for each in stretches if each]
        start, end = max(parts, key=lambda span: span[1] - span[0], default=(0, 0))
        return replace(mention, start=start, end=end, text=self._document[start:end]) if start < end else None

    def _add(self, piece: str, start: int, end: int, is_tag: bool = False) -> None:
        if start < end:
            self._pieces.append(piece)
            self._starts.append(self._starts[-1] + len(piece))
            self._sources.append((start, end, is_tag))


def _authors(tag: re.Match[str]) -> Iterator[Mention]:
    for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span()):
        start, end = _trimmed(tag.string, attribute.start("quoted") + 1, attribute.end() - 1)
        if attribute["name"].lower() == "author" and start < end:
            yield Mention(start, end, tag.string[start:end], score=1.0)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())
