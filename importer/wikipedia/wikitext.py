"""Wikitext as running text, links and templates. Templates are not expanded, and the time is linear for any input."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia.markup import without_markup
from importer.wikipedia.site import Site, Target
from importer.wikipedia.spans import Block, Spans, covered, merged, shifted
from records.lists import Array

LONGEST_TITLE = 255  # bytes, as in MediaWiki; it is the limit for a label, too

_LONGEST_TRAIL = 24
_WITHOUT_TRAILS = ("zh", "gan", "wuu")


@dataclass(frozen=True)
class Wikitext:
    """`links` has page, title, kind (a `Target`), label, and the label's start and stop in the bytes of the page's
    prose, which are -1 within a template, a table or a caption. `templates` has page, name and argument.
    """

    prose: pa.Array
    links: pa.Table
    templates: pa.Table


def parse(texts: pa.Array, site: Site) -> Wikitext:
    block = without_markup(texts)
    braces, brackets, pipes = block.pairs(b"{", b"}"), block.pairs(b"[", b"]"), block.where(b"|")
    starts, ends = _doubled(brackets)
    splits = np.minimum(block.following(pipes, starts), ends - 2)
    forbidden = np.sort(np.concatenate([brackets[0], braces[0], block.where(b"\n")]))
    is_link = (splits - starts - 2 <= LONGEST_TITLE) & (block.following(forbidden, starts + 2) >= splits)
    broken = starts[~is_link], ends[~is_link]
    starts, splits, ends = starts[is_link], splits[is_link], ends[is_link]

    titles, kinds = site.targets(block.texts(starts + 2, splits))
    is_shown = kinds <= Target.ELSEWHERE
    labels = np.where(splits < ends - 3, splits + 1, starts + 2 + (block.data[starts + 2] == ord(":")))
    label_ends = np.maximum(np.where(splits < ends - 3, ends - 2, splits), labels)
    hidden = merged(braces, broken, _external(block, brackets), (starts[~is_shown], ends[~is_shown]))
    cuts = merged(hidden, (starts, labels), (label_ends, ends))
    prose = block.without(cuts)

    trail_ends, pages = _trail_ends(block, ends, site.language), block.pages_at(starts)
    is_plain = is_shown & (label_ends - labels <= LONGEST_TITLE) & (block.following(forbidden, labels) >= label_ends)
    pieces = block.texts(labels, np.where(is_plain, label_ends, labels)), block.texts(ends, trail_ends)
    in_prose = is_plain & ~covered(hidden, starts) & ~covered(hidden, labels)
    links = {
        "page": pages,
        "title": titles,
        "kind": kinds,
        "label": pc.if_else(is_plain, pc.binary_join_element_wise(*pieces, ""), ""),
        "start": np.where(in_prose, shifted(cuts, labels) - prose.bounds[pages], -1),
        "stop": np.where(in_prose, shifted(cuts, trail_ends) - prose.bounds[pages], -1),
    }
    return Wikitext(prose.pages(), pa.table(links), _templates(block, braces, pipes))


def _doubled(pairs: Spans) -> Spans:
    """Of [[[a]]], the inner two."""
    starts, ends = pairs
    wraps = np.append((starts[1:] == starts[:-1] + 1) & (ends[1:] == ends[:-1] - 1), False)[: len(starts)]
    is_double = wraps & ~np.roll(wraps, -1)
    return starts[is_double], ends[is_double]


def _external(block: Block, brackets: Spans) -> Spans:
    starts, ends = brackets
    is_external = np.any([block.reads(starts + 1, word) for word in (b"http:", b"https:", b"ftp:", b"//")], axis=0)
    return starts[is_external], ends[is_external]


def _trail_ends(block: Block, ends: Array, language: str) -> Array:
    """[[bus]]es is one link."""
    ends, growing = ends.copy(), np.arange(len(ends))
    for _ in range(0 if language in _WITHOUT_TRAILS else _LONGEST_TRAIL):
        widths = _letter_widths(language == "en")[block.data[ends[growing]], block.data[ends[growing] + 1]]
        ends[growing] += widths
        if not len(growing := growing[widths > 0]):
            break
    return ends


@cache
def _letter_widths(only_ascii: bool) -> Array:
    """By two bytes, the length of the lower-case letter that they begin with, or 0."""
    widths = np.zeros((256, 256), np.int64)
    widths[ord("a") : ord("z") + 1] = 1
    for letter in () if only_ascii else filter(str.islower, map(chr, range(0xC0, 0x800))):
        widths[tuple(letter.encode())] = 2
    return widths


def _templates(block: Block, braces: Spans, pipes: Array) -> pa.Table:
    starts, ends = _doubled(braces)
    is_outermost = ends > np.append(0, np.maximum.accumulate(ends))[:-1]
    starts, ends = starts[is_outermost] + 2, ends[is_outermost] - 2
    splits = np.minimum(block.following(pipes, starts), ends)
    arguments = np.minimum(splits + 1, ends)
    argument_ends = np.minimum(block.following(pipes, arguments), ends)
    return pa.table(
        {
            "page": block.pages_at(starts),
            "name": block.texts(starts, np.where(splits - starts <= LONGEST_TITLE, splits, starts)),
            "argument": block.texts(
                arguments, np.where(argument_ends - arguments <= LONGEST_TITLE, argument_ends, arguments)
            ),
        }
    )
