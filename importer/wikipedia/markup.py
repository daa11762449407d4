"""Taking out of wikitext what is neither text, link nor template: comments, footnotes, tags, emphasis, entities."""

import html

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia.spans import Block, Spans, covered, merged
from records import lists
from records.hashing import text_bytes
from records.lists import Array

# Tags that go with their content, by at most eight letters of their names.
_OPAQUE = b"nowiki pre math chem source syntaxhi score timeline ref referenc gallery imagemap mapframe".split()
_LONGEST_TAG, _LONGEST_ENTITY = 1000, 10
# An entity is how an editor writes these so that they are not markup.
_NO_MARKUP = str.maketrans("[]{}|\0", "()()  ")
_LETTERS = np.array([bytes([byte]).isalpha() for byte in range(256)])
_VARIANT = r"\s*zh(?:-[a-zA-Z]+)?\s*:"
_CONVERSIONS = [
    (r"-\{\s*[HTD-]\s*\|[^{}]*\}-", ""),  # Rules that show nothing.
    (rf"-\{{(?:\s*[A-Z]\s*\|)?{_VARIANT}\s*([^{{}};]*)[^{{}}]*\}}-", r"\1"),
    (r"-\{(?:\s*[A-Z]\s*\|)?([^{}]*)\}-", r"\1"),
]


def without_markup(texts: pa.Array) -> Block:
    block = Block.of(pc.binary_join_element_wise(texts, "", "\n"))
    if len(pages := block.pages_at(block.where(b"}-"))):
        has_variants = pa.array(np.bincount(pages, minlength=len(texts)) > 0)
        block = Block.of(lists.apply_where(_first_variants, block.pages(), has_variants))
    doubled = np.concatenate([block.where(b"''"), block.where(b"==")])
    comments = _comments(block)
    return block.without(merged(comments, *_tags(block, comments), (doubled, doubled + 2), _entities(block)))


def _first_variants(texts: pa.Array) -> pa.Array:
    """Chinese pages give a word in several scripts as -{zh-hans:…;zh-hant:…}-, or guard it as -{…}-."""
    for pattern, replacement in _CONVERSIONS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _comments(block: Block) -> Spans:
    starts = block.where(b"<!--")
    return merged((starts, np.minimum(block.following(block.where(b"-->"), starts + 4) + 3, block.page_ends(starts))))


def _tags(block: Block, comments: Spans) -> list[Spans]:
    brackets = block.where(b"<")
    ends = block.following(block.where(b">"), brackets) + 1
    closes = block.data[brackets + 1] == ord("/")
    limits = np.minimum(np.append(brackets[1:], block.size), block.page_ends(brackets))
    is_tag = _LETTERS[block.data[brackets + 1 + closes]] & (ends <= np.minimum(limits, brackets + _LONGEST_TAG))
    is_tag &= ~covered(comments, brackets)
    starts, ends, closes = brackets[is_tag], ends[is_tag], closes[is_tag]
    names, is_empty, found = starts + 1 + closes, block.data[ends - 2] == ord("/"), []
    for name in _OPAQUE:
        named = block.reads(names, name) & ((len(name) == 8) | ~_LETTERS[block.data[names + len(name)]])
        openings = starts[named & ~closes & ~is_empty]
        closings = block.following(ends[named & closes], openings + 1)
        is_closed = closings <= block.page_ends(openings)
        found.append((openings[is_closed], closings[is_closed]))
    # These two keep words apart, and a link from the letters after it.
    parts = block.reads(names, b"br") | (block.reads(names, b"nowiki") & is_empty)
    block.data[starts[parts]] = ord(" ")
    return [*found, (starts + parts, ends)]


def _entities(block: Block) -> Spans:
    """Writes each entity's character over its beginning, and returns the rest."""
    starts = block.where(b"&")
    ends = block.following(block.where(b";"), starts) + 1
    is_short = ends <= np.minimum(starts + _LONGEST_ENTITY, block.page_ends(starts))
    is_short &= ends <= np.append(starts[1:], block.size)
    starts, ends = starts[is_short], ends[is_short]
    data, offsets = text_bytes(lists.on_distinct(_unescaped, block.texts(starts, ends)))
    sizes: Array = np.diff(offsets)
    block.data[lists.ranges(starts, sizes)] = data
    return starts + sizes, ends


def _unescaped(entities: pa.Array) -> pa.Array:
    def character(entity: str) -> str:
        found = html.unescape(entity)
        return found.translate(_NO_MARKUP) if len(found) == 1 else entity

    return pa.array(map(character, entities.to_pylist()), pa.string())
