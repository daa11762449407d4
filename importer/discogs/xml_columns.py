"""From parsed records to columns. XSLT does the walking, since a Python loop would keep other threads waiting."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from importer.blocks import keep_rows
from importer.discogs.xml_records import Element
from records import lists

# Noncharacters, which Unicode sets aside for such use within a program.
_RECORD, _FIELD, _VALUE = "\ufdd0", "\ufdd1", "\ufdd2"
_STYLESHEET = """<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
<output method="text" encoding="UTF-8"/>
<template match="/"><for-each select="*/*">{}</for-each></template></stylesheet>"""


def columns_of(
    block: Element, single: Mapping[str, str], listed: Mapping[str, tuple[str, str]], skipped: Counter[str]
) -> pa.Table:
    """A row for each child of the block. What is absent is an empty text or an empty list.

    `single` gives each text's XPath; `listed` that of a list's members, and that of the text within each.
    """
    fields = [f'<value-of select="{path}"/>' for path in single.values()]
    fields += [
        f'<for-each select="{each}">{_VALUE}<value-of select="{path}"/></for-each>' for each, path in listed.values()
    ]
    transform = etree.XSLT(etree.XML(_STYLESHEET.format(_RECORD + _FIELD.join(fields))))
    text = pa.array([bytes(transform(block))]).cast(pa.string())
    cells = pc.split_pattern(pc.split_pattern(text, _RECORD).flatten()[1:], _FIELD)
    whole = pa.array(lists.lengths(cells) == len(fields))
    cells = keep_rows(pa.table([cells], ["cells"]), whole, "a Unicode noncharacter in the text", skipped)["cells"]
    columns = {name: lists.whole(pc.list_element(cells, number)) for number, name in enumerate([*single, *listed])}
    return pa.table(columns | {name: pc.list_slice(pc.split_pattern(columns[name], _VALUE), 1) for name in listed})
