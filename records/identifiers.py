"""Identifiers in other databases, as "P213:0000000121707484", and the URLs that stand for them."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.catalogs import Collection
from records.declared import declared
from records.urls import decoded

_ADDRESS = r"^(?P<host>[^/?]+)/(?P<path>.*)"
# Some of Wikidata's formatter URLs go through a redirector that takes the property's number.
_REDIRECTOR = r"wikidata-externalid-url[^?]*\?p=(?P<number>\d+)&(?:.*&)?id=(?P<id>[^&]+)"


def are_identifiers(texts: pa.Array, collection: Collection) -> pa.Array:
    return pc.match_substring_regex(texts, f"^(?:{collection.pattern})$")


def respelled(texts: pa.Array, known: pa.Array) -> dict[str, str]:
    """The texts that are no known identifier, but would be with other leading zeros or in another case."""

    def loosely(identifiers: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(pc.utf8_lower(identifiers), r"^0+|\.0$", "")

    known = lists.whole(known)
    unknown = texts.filter(pc.invert(pc.is_in(texts, known)))
    meant = known.take(pc.index_in(loosely(unknown), loosely(known)))
    return {text: each for text, each in zip(unknown.to_pylist(), meant.to_pylist(), strict=True) if each}


def from_urls(urls: pa.Array) -> pa.Array:
    """The identifier that each URL stands for, or null. One that breaks its property's format is null too."""
    urls = decoded(urls)
    address, redirect = pc.extract_regex(urls, _ADDRESS), pc.extract_regex(urls, _REDIRECTOR)
    found = pc.binary_join_element_wise("P", pc.struct_field(redirect, 0), ":", pc.struct_field(redirect, 1), "")
    hosts, paths = pc.dictionary_encode(pc.struct_field(address, 0)), pc.struct_field(address, 1)
    for prop, rule in declared("identifiers").items():
        pattern = rf"(?i)(?:^|\.)(?:{'|'.join(map(re.escape, rule['hosts']))})$"
        on_site = pc.match_substring_regex(hosts.dictionary, pattern).take(hosts.indices).fill_null(False)
        on_site = pc.and_(on_site, found.is_null())
        if pc.any(on_site).as_py():
            values = pc.struct_field(pc.extract_regex(paths.filter(on_site), f"(?i)^{rule['path']}"), 0)
            found = pc.replace_with_mask(found, on_site, pc.binary_join_element_wise(prop, values, ":"))
    return cleaned(found)


def cleaned(identifiers: pa.Array) -> pa.Array:
    """One spelling for each identifier, or null if it is malformed. Undeclared properties pass."""
    identifiers = lists.whole(identifiers)
    for prop, rule in declared("identifiers").items():
        ours = pc.starts_with(identifiers, f"{prop}:").fill_null(False)
        if pc.any(ours).as_py():
            values = _cleaned_values(pc.utf8_slice_codeunits(identifiers.filter(ours), len(prop) + 1), rule)
            identifiers = pc.replace_with_mask(identifiers, ours, pc.binary_join_element_wise(prop, values, ":"))
    return identifiers


def _cleaned_values(values: pa.Array, rule: dict[str, Any]) -> pa.Array:
    for char in rule.get("drop", ""):
        values = pc.replace_substring(values, char, "")
    if case := rule.get("case"):
        values = pc.utf8_lower(values) if case == "lower" else pc.utf8_upper(values)
    well_formed = lists.to_numpy(pc.match_substring_regex(values, f"^(?:{rule['format']})$"))
    reserved = lists.to_numpy(pc.is_in(values, pa.array(rule.get("not", []), pa.string())))
    return pc.if_else(np.logical_and(well_formed, ~reserved), values, None)
