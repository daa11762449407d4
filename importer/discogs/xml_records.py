"""Cutting a Discogs dump into blocks of records, each parsed as a document of its own.

Blocks parse on several cores, and a malformed record costs only itself. No DTD ever reaches the parser,
so there is no entity to expand.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from importer.blocks import LONGEST_RECORD, head_of
from runtime.errors import CatalinkError
from runtime.files import open_dump

Element = etree._Element

_BLOCK_SIZE = 2 << 20  # Its tree takes about ten times as much.
_PROLOG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?P<declaration><\?xml[^>]*>)?(?:\s|<!--.*?-->)*", re.DOTALL)
_COMMENT = re.compile(rb"<!--[^<>]*-->")
_OPENING = re.compile(rb"<(?P<tag>artist|master)(?:(?P<root>s(?:\s[^>]*)?/?>)|[\s>])")
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_CONTROL_REFERENCE = re.compile(rb"&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[0-9a-f]));", re.I)


@dataclass(frozen=True)
class Layout:
    tag: str  # artist or master
    declaration: bytes
    has_root: bool  # Dumps from before 2014 have none.
    start: int  # where the records begin

    @property
    def record_end(self) -> bytes:
        return f"</{self.tag}>".encode()


def layout_of(path: Path) -> Layout:
    head = head_of(path)
    prolog = _PROLOG.match(head)
    assert prolog  # Every part of it is optional.
    if head.startswith(b"<!DOCTYPE", prolog.end()):
        raise CatalinkError(
            f"cannot import {path}: it has a DOCTYPE, unlike Discogs' dumps; XML entities are not expanded"
        )
    opening = _OPENING.match(head, prolog.end())
    if not opening:
        raise CatalinkError(f"cannot import {path}: it is not Discogs' dump of <artists> or of <masters>")
    start = opening.end() if opening["root"] else opening.start()
    has_root = bool(opening["root"]) and not opening["root"].endswith(b"/>")
    return Layout(opening["tag"].decode(), prolog["declaration"] or b"", has_root, start)


def record_blocks(path: Path, layout: Layout) -> Iterator[bytes]:
    rest = b""
    with open_dump(path) as stream:
        stream.read(layout.start)
        while chunk := stream.read(_BLOCK_SIZE):
            records, end, rest = (rest + chunk).rpartition(layout.record_end)
            if len(rest) > LONGEST_RECORD:
                raise CatalinkError(f"cannot read {path}: a record is over the limit of {LONGEST_RECORD >> 20} MB")
            if end:
                yield records + end
    last, root_end, after = rest.rpartition(f"</{layout.tag}s>".encode())
    if (layout.has_root and not root_end) or _COMMENT.sub(b"", after).strip():
        ending = f"</{layout.tag}s>" if layout.has_root else f"</{layout.tag}>"
        raise CatalinkError(f"cannot read {path}: the file is cut off (it does not end in {ending})")
    if last.strip():  # A last record that is never closed, to be counted.
        yield last


def parse_records(block: bytes, layout: Layout, skipped: Counter[str]) -> Element:
    """One element that holds the block's sound records."""
    try:
        return _parse(block, layout)
    except etree.XMLSyntaxError:
        block = _CONTROL_REFERENCE.sub(b"", block.translate(None, _CONTROL_BYTES))
    records = etree.Element("block")
    # Cut before each record, so that one which is never closed does not take the next with it.
    for text in re.split(rb"(?=<%s[\s>])" % layout.tag.encode(), block):
        try:
            records.extend(_parse(text, layout))
        except etree.XMLSyntaxError:
            skipped["malformed XML"] += 1
    return records


def _parse(text: bytes, layout: Layout) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False)
    return etree.fromstring(b"".join([layout.declaration, b"<block>", text, b"</block>"]), parser)
