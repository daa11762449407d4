"""Thinned copies of linked items. Unlinked items are poorer than linked ones, and those are what gets linked."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from records import lists, urls
from records.hashing import hash_texts, mix
from records.lists import Array
from records.scripts import script_counts, scripts_of

_THINNED_FIELDS = (
    "born", "died", "gender", "birth_places", "death_places", "places", "urls", "identifiers", "occupations",
    "genres", "descriptions", "related", "latitude",
)  # fmt: skip
# Lists that unlinked items have shorter, besides lacking them more often.
_SHORTENED_FIELDS = ("names", "urls", "identifiers", "related")


@dataclass(frozen=True)
class Thinning:
    """Chances: that a field is lost whole, that a further value is lost, that only one non-Latin script stays."""

    lose_field: dict[str, float]
    lose_value: dict[str, float]
    lose_latin: float


# Teaches the model the poor items that neither set happens to hold.
HARSH = Thinning(dict.fromkeys(_THINNED_FIELDS, 0.3), dict.fromkeys(_SHORTENED_FIELDS, 0.6), 0.3)


def thinning_towards(linked: pa.Table, unlinked: pa.Table) -> Thinning:
    """What makes the linked items as poor as the unlinked ones. It takes nothing where they are alike."""
    if not len(unlinked):
        return Thinning({}, {}, 0)

    def loss(ours: Array, theirs: Array) -> float:
        if not ours.any() or not len(theirs):
            return 0.0
        # A difference within two standard errors is taken for chance.
        error = ours.std() * np.sqrt(1 / len(ours) + 1 / len(theirs))
        return float(1 - theirs.mean() / ours.mean()) if ours.mean() - theirs.mean() > 2 * error else 0.0

    def further(table: pa.Table, field: str) -> Array:
        return (sizes := _sizes(table[field]))[sizes > 0] - 1

    latin, foreign = script_counts(linked["names"])
    both = np.mean((latin > 0) & (foreign > 0))
    shortfall = loss(latin > 0, script_counts(unlinked["names"])[0] > 0) * np.mean(latin > 0)
    return Thinning(
        {field: loss(_sizes(linked[field]) > 0, _sizes(unlinked[field]) > 0) for field in _THINNED_FIELDS},
        {field: loss(further(linked, field), further(unlinked, field)) for field in _SHORTENED_FIELDS},
        float(min(shortfall / both, 1)) if both else 0.0,
    )


def thin(items: pa.Table, thinning: Thinning, random: np.random.Generator) -> pa.Table:
    columns = {name: lists.whole(items[name]) for name in items.column_names}
    columns["names"], lost_latin = _in_one_script(
        columns["names"], random.random(len(items)) < thinning.lose_latin, random
    )
    # An article's title would bring the Latin name back.
    addresses, owners = lists.flatten(columns["urls"])
    is_article = lists.to_numpy(urls.wikipedia_titles(addresses).is_valid())
    columns["urls"] = lists.keep(columns["urls"], ~(is_article & lost_latin[owners]))
    for field, chance in thinning.lose_value.items():
        kept = random.random(lists.lengths(columns[field]).sum()) >= chance
        columns[field] = lists.keep(columns[field], kept | _anchors(columns[field], field, random))
    for field, chance in thinning.lose_field.items():
        if field == "latitude" and columns[field].null_count == len(items):  # Only places have a position to lose.
            continue
        lost = pa.array(np.arange(len(items)), mask=random.random(len(items)) < chance)
        columns[field] = columns[field].take(lost)
        if pa.types.is_list(columns[field].type):
            columns[field] = lists.without_nulls(columns[field])
    return pa.table(columns)


def shapes(items: pa.Table) -> Array:
    """A hash that two copies of one item share when thinning took the same from both."""
    names = items["names"]
    shape = lists.reduce_rows(np.add, hash_texts(lists.whole(names).flatten()), lists.lengths(names), 0)
    shape += hash_texts(items["id"])
    for field in _THINNED_FIELDS:
        shape = mix(shape + _sizes(items[field]).astype(np.uint64))
    return shape


def _sizes(column: pa.ChunkedArray) -> Array:
    return lists.lengths(column) if pa.types.is_list(column.type) else lists.to_numpy(column.is_valid()).astype(int)


def _anchors(column: pa.Array, field: str, random: np.random.Generator) -> Array:
    """Marks one value of each row, which stays: any, but among names the first Latin one, as that is the label."""
    sizes = lists.lengths(column)
    merit = (scripts_of(column.flatten()) == 0) * 1.0 if field == "names" else random.random(sizes.sum())
    marks = np.zeros(len(merit), bool)
    marks[lists.best_of_rows(merit, sizes[sizes > 0])] = True
    return marks


def _in_one_script(names: pa.Array, chosen: Array, random: np.random.Generator) -> tuple[pa.Array, Array]:
    """The chosen rows keep only their names in one non-Latin script, if they have any. Also says which did."""
    scripts, sizes = scripts_of(names.flatten()), lists.lengths(names)
    picked = np.zeros(len(names), np.int8)
    picked[sizes > 0] = scripts[lists.best_of_rows(random.random(len(scripts)) + (scripts > 0), sizes[sizes > 0])]
    changed = chosen & (picked > 0)
    return lists.keep(names, ~np.repeat(changed, sizes) | (scripts == np.repeat(picked, sizes))), changed
