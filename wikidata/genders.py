"""Wikidata's values of "sex or gender" (P21) as the record schema's female, male or other."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists

OTHER = "other"


def gender_of(qids: Iterable[str]) -> str | None:
    """None where the values disagree."""
    known = _table("items")
    genders = {known.get(qid, OTHER) for qid in qids}
    return genders.pop() if len(genders) == 1 else None


def genders_from_labels(labels: pa.Array) -> pa.Array:
    """For each row of labels or QIDs: what the English ones say, else what the rest say."""
    values, owners = lists.flatten(labels)
    encoded = pc.dictionary_encode(values)
    words = [word.lower() for word in encoded.dictionary.to_pylist()]
    english = _table("english") | {qid.lower(): gender for qid, gender in _table("items").items()}
    votes = [
        pa.array([table.get(word) for word in words], pa.string()).take(encoded.indices)
        for table in (english, _table("labels"))
    ]
    in_english = np.zeros(len(labels), bool)
    in_english[owners[lists.to_numpy(votes[0].is_valid())]] = True
    said = lists.distinct(lists.replace_values(labels, pc.if_else(in_english[owners], *votes)))
    return pc.if_else(lists.lengths(said) == 1, lists.firsts(said), None)


@cache
def _table(key: str) -> dict[str, str]:
    declared = tomllib.loads(files("wikidata").joinpath("data/genders.toml").read_text(encoding="utf-8"))
    return {value: gender for gender, lists_of in declared.items() for value in lists_of[key]}
