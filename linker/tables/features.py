"""What a trained classifier sees of a pair: each field in detail, the rows as wholes, and the pair's rivals."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from linker.blocking.candidates import Candidates
from linker.features import sets
from linker.features.names import Names, plain_names
from linker.tables.agreement import Measures, agreement, compare_fields, cosines, text_likeness
from linker.tables.blocking import Sides
from linker.tables.fields import NAMED, WORDED, Field
from records import lists
from records.column_kinds import Kind
from records.lists import Array
from records.names import Tokens, as_written, fold
from runtime.parallel import map_partitions

# The features of the paper on matching places, by the ends of their names.
PAPER_FEATURES = ("_similarity", "_category_overlap", "_latitude_gap", "_longitude_gap")

# These tell something only of a record with several names.
_OF_ALIASES = ("main_name", "names_matching", "name_not_latin", "name_position", "item_names", "record_names")
_PAIRS_AT_ONCE = 20_000


def pair_features(fields: list[Field], pairs: Candidates) -> pd.DataFrame:
    filled = {
        f"{number}_filled": (field.codes[pairs.item] >= 0) * np.float32(1) + (field.codes[pairs.row] >= 0)
        for number, field in enumerate(fields)
    }
    parts = [compare_fields(fields, pairs, _details), pd.DataFrame(filled), _of_whole_rows(fields, pairs)]
    return pd.concat(parts, axis=1)


def rivalry(name: str, pairs: Candidates, scores: Array, as_rival: Array, sides: Sides) -> pd.DataFrame:
    """How each pair's score stands among the other pairs of its two rows, whose scores are `as_rival`."""
    ends, others = np.append(pairs.item, pairs.row), np.tile(as_rival, 2)
    order = np.lexsort((-others, ends))
    sizes = np.bincount(ends, minlength=sides.rows)
    rank = np.empty(len(ends))
    rank[order] = lists.ranks_of(sizes)
    # The best rival is the row's best pair, or its second for that pair itself.
    place = lists.offsets_of(sizes)[ends] + (rank == 0)
    best_rival = np.where(sizes[ends] > 1, others[order][place.clip(max=len(ends) - 1)], others.min(initial=0))
    leads = (np.tile(scores, 2) - best_rival).reshape(2, -1)
    rivals = best_rival.reshape(2, -1)
    if sides.right is None:  # Neither row is the left one.
        leads, rivals = np.sort(leads, axis=0), np.sort(rivals, axis=0)
    found = {"score": scores, "left_lead": leads[0], "right_lead": leads[1], "least_lead": leads.min(axis=0)}
    found |= {"left_rival": rivals[0], "right_rival": rivals[1]}
    return pd.DataFrame({f"{name}_{key}": values for key, values in found.items()}, dtype=np.float32)


def _details(field: Field, ours: Array, theirs: Array) -> Measures:
    found = agreement(field, ours, theirs)
    if field.kind == Kind.COORDINATE:
        north, east = np.abs(field.points[:, ours] - field.points[:, theirs])
        return found | {"latitude_gap": north, "longitude_gap": np.minimum(east, 360 - east)}
    if field.kind in (Kind.NUMBER, Kind.DURATION):
        values = lists.to_numpy(field.values)
        return found | {
            "difference": values[ours] - values[theirs],
            "smaller": np.minimum(values[ours], values[theirs]),
        }
    found["similarity"] = (
        found.pop("spelling") if field.kind in NAMED else text_likeness(Indel, field.values, ours, theirs)
    )
    found["commoner"] = np.minimum(field.value_rarity[ours], field.value_rarity[theirs])
    if field.kind in (Kind.CATEGORY, Kind.CATEGORIES):
        found["category_overlap"] = sets.cosine(_categories(field, ours), _categories(field, theirs)) ** 2
    if field.kind == Kind.DATE:
        years = [pc.utf8_slice_codeunits(field.values.take(at), 0, 4).cast(pa.int32()) for at in (ours, theirs)]
        found["year_gap"] = np.abs(lists.to_numpy(pc.subtract(*years)))
    if field.kind in NAMED:
        named = Names(field.rarity).measure(_as_profile(field, ours), _as_profile(field, theirs))
        found |= {name: values for name, values in named.items() if name not in _OF_ALIASES}
        texts = [field.values.take(at).to_pylist() for at in (ours, theirs)]
        found["best_part"] = cpdist(*texts, scorer=fuzz.partial_ratio).ravel() / 100
        found["word_cosine"] = cosines(field.word_vectors, ours, theirs)
        found["trigram_cosine"] = cosines(field.trigram_vectors, ours, theirs)
        found |= _numbers(field.values, ours, theirs)
    return found


def _as_profile(field: Field, values: Array) -> dict[str, pa.Array]:
    return plain_names(field.values.take(values), lists.on_distinct(as_written, field.examples.take(values)))


def _categories(field: Field, values: Array) -> pa.Array:
    return sets.of_texts(lists.map_values(fold, pc.split_pattern_regex(field.examples.take(values), "[,;|]")))


def _numbers(texts: pa.Array, ours: Array, theirs: Array) -> Measures:
    """A house, a version or a model is told by its number, however that is joined to letters."""
    runs = [pc.split_pattern_regex(texts.take(at), r"\D+") for at in (ours, theirs)]
    runs = [lists.keep(each, pc.not_equal(each.flatten(), "")) for each in runs]
    left, right = map(sets.of_texts, runs)
    shared = sets.shared(left, right)
    firsts = pc.equal(*map(lists.firsts, runs)).cast(pa.float32())
    return {
        "numbers_shared": shared,
        "left_numbers_missing": lists.lengths(left) - np.nan_to_num(shared),
        "right_numbers_missing": lists.lengths(right) - np.nan_to_num(shared),
        "first_number_same": lists.to_numpy(firsts),
    }


def text_leads(fields: list[Field], pairs: Candidates, sides: Sides) -> Array:
    """By how much a pair's rows read more alike than either does with another row. Negative if they do not."""
    vectors, starts = _whole_rows(fields).trigram_vectors, range(0, len(pairs.item) + 1, _PAIRS_AT_ONCE)
    batches = (np.s_[start : start + _PAIRS_AT_ONCE] for start in starts)
    alike = np.concatenate(list(map_partitions(lambda at: cosines(vectors, pairs.item[at], pairs.row[at]), batches)))
    return rivalry("text", pairs, alike, alike, sides)["text_least_lead"].to_numpy()


def _whole_rows(fields: list[Field]) -> Field:
    """All the words of each row, for a value may stand in another column in the other row."""
    worded = [
        field.values.take(pa.array(field.codes, mask=field.codes < 0)) for field in fields if field.kind in WORDED
    ]
    joined = pc.binary_join_element_wise(pa.repeat("", len(fields[0].codes)), *worded, " ", null_handling="skip")
    texts = pc.utf8_ltrim(joined, " ")
    return Field("row", Kind.TEXT, "", np.arange(len(texts)), texts, texts)


def _of_whole_rows(fields: list[Field], pairs: Candidates) -> pd.DataFrame:
    rows = _whole_rows(fields)
    words, trigrams = rows.word_vectors, rows.trigram_vectors
    tokens, unspaced = rows.tokens, pc.replace_substring(rows.values, " ", "")
    is_code = lists.to_numpy(pc.match_substring_regex(tokens.vocabulary, r"\d...|.\d..|..\d.|...\d"))
    codes = tokens.keep(is_code[tokens.codes])

    def measure(start: int) -> pd.DataFrame:
        ours, theirs = pairs.item[start : start + _PAIRS_AT_ONCE], pairs.row[start : start + _PAIRS_AT_ONCE]
        found = {"word_cosine": cosines(words, ours, theirs), "trigram_cosine": cosines(trigrams, ours, theirs)}
        for side, own, other in (("left", ours, theirs), ("right", theirs, ours)):
            found[f"{side}_words_found"] = words[own].power(2).multiply(words[other] > 0).sum(axis=1)
            found[f"{side}_trigrams_found"] = trigrams[own].power(2).multiply(trigrams[other] > 0).sum(axis=1)
            of_codes = _codes_found(codes.take(own), rows.token_rarity, unspaced.take(other))
            found |= {f"{side}_{name}": values for name, values in of_codes.items()}
        return pd.DataFrame(found, dtype=np.float32).add_prefix("row_")

    return pd.concat(map_partitions(measure, range(0, len(pairs.item) + 1, _PAIRS_AT_ONCE)), ignore_index=True)


def _codes_found(codes: Tokens, rarity: Array, texts: pa.Array) -> Measures:
    """Whether words such as "kx1500" are in the other row, where they may be split or be part of a longer one."""
    wanted, within = codes.vocabulary.take(codes.codes).to_pylist(), lists.to_numpy(texts)[codes.owners].tolist()
    fit, weights = cpdist(wanted, within, scorer=fuzz.partial_ratio).ravel() / 100, rarity[codes.codes]
    return {
        "code_found": lists.reduce_rows(np.maximum, weights * (fit == 1), codes.sizes, np.nan),
        "code_missing": lists.reduce_rows(np.maximum, weights * (fit < 1), codes.sizes, np.nan),
        "rarest_code_fit": lists.reduce_rows(np.maximum, np.rint(weights) + fit * 0.99, codes.sizes, np.nan) % 1,
    }
