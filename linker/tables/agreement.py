"""How far two values agree, as a level from 0 up, and how rare that is which they share. Each kind has its ladder."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, Indel, Prefix
from rapidfuzz.process import cpdist
from scipy import sparse

from linker.blocking.candidates import Candidates
from linker.features.base import similarities
from linker.features.tokens import align
from linker.tables.fields import NAMED, Field
from records import lists
from records.column_kinds import Kind
from records.lists import Array
from records.numbers import metres_between
from runtime.parallel import map_partitions

Measures = dict[str, Array]
Measure = Callable[[Field, Array, Array], Measures]

NAME_CONTAINED = 4  # the level at which one name holds all of the other

_WORK_AT_ONCE = 600_000  # pairs of values, or of their words
_METRES = [20_000, 2000, 500, 150, 50, 15]


def compare_fields(fields: list[Field], pairs: Candidates, measure: Measure) -> pd.DataFrame:
    """The column "3_level" is that measure of field 3. It is NaN where either row lacks a value."""
    columns = {}
    for number, field in enumerate(fields):
        ours, theirs = field.codes[pairs.item], field.codes[pairs.row]
        known = (ours >= 0) & (theirs >= 0)
        position, distinct = pd.factorize(Candidates(ours[known], theirs[known]).codes())
        for name, values in _in_batches(field, Candidates.from_codes(distinct), measure).items():
            column = np.full(len(known), np.nan, np.float32)
            column[known] = values[position]
            columns[f"{number}_{name}"] = column
    return pd.DataFrame(columns, copy=False)


def _in_batches(field: Field, values: Candidates, measure: Measure) -> Measures:
    # The first value with itself ends the list, so that no batch is empty.
    ours, theirs = np.append(values.item, 0), np.append(values.row, 0)
    words = (
        field.tokens.sizes if field.kind in NAMED else np.full(len(field.values), 4 if field.kind == Kind.TEXT else 1)
    )
    work = np.cumsum(words[ours] * words[theirs] + 1)
    cuts = [*np.flatnonzero(np.diff(work // _WORK_AT_ONCE, prepend=-1)), len(ours)]
    found = list(map_partitions(lambda at: measure(field, ours[at[0] : at[1]], theirs[at[0] : at[1]]), pairwise(cuts)))
    return {name: np.concatenate([batch[name] for batch in found], dtype=np.float32) for name in found[0]}


def agreement(field: Field, ours: Array, theirs: Array) -> Measures:
    """`level`, `rarity` and a plain `likeness`, for positions among the field's values."""
    found = _LADDERS[field.kind][0](field, ours, theirs)
    if field.kind == Kind.COORDINATE:
        return found
    same = ours == theirs
    rarity = np.where(same, field.value_rarity[ours], found.get("rarity", 0))
    return found | {"level": np.where(same, level_count(field) - 1, found["level"]), "rarity": rarity}


def level_count(field: Field) -> int:
    return _LADDERS[field.kind][1]


def text_likeness(measure: object, texts: pa.Array, ours: Array, theirs: Array) -> Array:
    """`similarities` for a few pairs among very many texts."""
    positions = np.arange(len(ours))
    return similarities(measure, texts.take(np.concatenate([ours, theirs])), positions, positions + len(ours))


def cosines(vectors: sparse.csr_array, ours: Array, theirs: Array) -> Array:
    return vectors[ours].multiply(vectors[theirs]).sum(axis=1)


def _rungs(*reached: Array) -> Array:
    """The number of the last condition that holds, from 1."""
    return np.select(reached[::-1], range(len(reached), 0, -1), 0)


def _names(field: Field, ours: Array, theirs: Array) -> Measures:
    words = align(field.tokens, field.vocabulary, ours, theirs)
    less, more = (pick(words["item_words_found"], words["record_words_found"]) for pick in (np.minimum, np.maximum))
    spelling = text_likeness(Indel, field.values, ours, theirs)
    level = _rungs(
        more > 0.15, more > 0.4, (more > 0.65) | (spelling > 0.8), more > 0.9, (less > 0.8) | (spelling > 0.9)
    )
    commoner = np.minimum(field.value_rarity[ours], field.value_rarity[theirs])
    rarity = np.where(level == 5, commoner, np.minimum(words["shared_rarity"], commoner))
    return {"level": level, "rarity": rarity, "likeness": (less + more) / 2, "spelling": spelling}


def _texts(field: Field, ours: Array, theirs: Array) -> Measures:
    cosine = cosines(field.word_vectors, ours, theirs)
    return {"level": np.digitize(cosine, [0.1, 0.3, 0.5, 0.8]), "likeness": cosine}


def _categories(field: Field, ours: Array, theirs: Array) -> Measures:
    likeness = np.maximum(cosines(field.word_vectors, ours, theirs), text_likeness(OSA, field.values, ours, theirs))
    commoner = np.minimum(field.value_rarity[ours], field.value_rarity[theirs])
    return {"level": np.digitize(likeness, [0.5, 0.75]), "likeness": likeness, "rarity": commoner * (likeness >= 0.75)}


def _edits_and_prefix(field: Field, ours: Array, theirs: Array) -> tuple[Array, ...]:
    sizes = lists.to_numpy(pc.utf8_length(field.values))
    shorter, longer = (pick(sizes[ours], sizes[theirs]) for pick in (np.minimum, np.maximum))
    texts = [lists.to_numpy(field.values.take(at)) for at in (ours, theirs)]
    edits, prefix = (cpdist(*texts, scorer=scorer).ravel() for scorer in (OSA.distance, Prefix.similarity))
    return edits, prefix, shorter, longer


def _codes(field: Field, ours: Array, theirs: Array) -> Measures:
    edits, prefix, shorter, longer = _edits_and_prefix(field, ours, theirs)
    close = ((edits == 1) & (longer > 2)) | ((prefix == shorter) & (shorter > 3))
    return {"level": _rungs(prefix >= longer / 2, (edits == 2) & (longer > 4), close), "likeness": 1 - edits / longer}


def _dates(field: Field, ours: Array, theirs: Array) -> Measures:
    edits, prefix, shorter, longer = _edits_and_prefix(field, ours, theirs)
    level = _rungs((prefix >= 4) | ((edits == 2) & (shorter > 6)), edits == 1, prefix == shorter)
    return {"level": level, "likeness": 1 - edits / longer}


def _web_addresses(field: Field, ours: Array, theirs: Array) -> Measures:
    """Of a URL the host comes first, and of an e-mail address the owner."""
    heads = [pc.replace_substring_regex(field.values.take(at), "[/@?].*", "") for at in (ours, theirs)]
    likeness = text_likeness(OSA, field.values, ours, theirs)
    return {"level": _rungs(lists.to_numpy(pc.equal(*heads)), likeness > 0.9), "likeness": likeness}


def _numbers(field: Field, ours: Array, theirs: Array) -> Measures:
    values = lists.to_numpy(field.values)
    gap = np.abs(values[ours] - values[theirs]) / np.maximum(np.abs(values[ours]), np.abs(values[theirs])).clip(1e-12)
    return {"level": _rungs(gap < 0.3, gap < 0.1, gap < 0.015), "likeness": 1 - gap}


def _places(field: Field, ours: Array, theirs: Array) -> Measures:
    metres = metres_between(*field.points[:, ours], *field.points[:, theirs])
    return {"level": np.digitize(metres, _METRES), "rarity": np.zeros(len(ours)), "likeness": -np.log10(1 + metres)}


# Each kind's measure and its count of levels, of which the last is for equal values.
_LADDERS: dict[Kind, tuple[Measure, int]] = {
    **dict.fromkeys(NAMED, (_names, 7)),
    **dict.fromkeys((Kind.TEXT, Kind.CATEGORIES), (_texts, 6)),
    **dict.fromkeys((Kind.CODE, Kind.PHONE), (_codes, 5)),
    **dict.fromkeys((Kind.URL, Kind.EMAIL), (_web_addresses, 4)),
    **dict.fromkeys((Kind.NUMBER, Kind.DURATION), (_numbers, 5)),
    Kind.CATEGORY: (_categories, 4),
    Kind.DATE: (_dates, 5),
    Kind.COORDINATE: (_places, len(_METRES) + 1),
}
