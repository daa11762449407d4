"""Comparing dates."""

from typing import ClassVar

import numpy as np
import pyarrow as pa

from linker.features.base import Comparator, Side, best, known, least
from records import lists
from records.lifetimes import first_years
from records.lists import Array


class Dates(Comparator):
    columns: ClassVar = ["born", "died"]
    features: ClassVar = {
        "born_similar": "how far the birth or release dates agree, from the year down",
        "died_similar": "how far the death dates agree, from the year down",
        "born_gap": "years between the birth or release dates",
        "died_gap": "years between the death dates",
        "born_parts": "how many of year, month and day of birth agree",
        "died_parts": "how many of year, month and day of death agree",
        "born_after_death": "years by which one was born after the other died",
        "item_year": "the item's year of birth or release",
        "record_year": "the record's year of birth or release",
        "item_later": "years by which the item's birth or release comes after the record's",
        "one_has_died": "only the item (1) or only the record (-1) has a date of death",
    }

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        found = {}
        for field in self.columns:
            ours, theirs, sizes = _crossed(item[field], record[field])
            agreeing, comparable = _agreeing_parts(ours, theirs)
            gap = np.maximum(ours["first_year"] - theirs["last_year"], theirs["first_year"] - ours["last_year"])
            found[f"{field}_similar"] = best(agreeing / known(comparable, comparable > 0), sizes)
            found[f"{field}_parts"] = best(known(agreeing, comparable > 0), sizes)
            # A century that holds the other date is no agreement; one that does not is a gap.
            found[f"{field}_gap"] = least(known(gap.clip(0), (comparable > 0) | (gap > 0)), sizes)
        for side, name in ((item, "item_year"), (record, "record_year")):
            years = first_years(side["born"])
            found[name] = known(years, years != 0)
        found["item_later"] = found["item_year"] - found["record_year"]
        late = np.fmax(_years_after(item["born"], record["died"]), _years_after(record["born"], item["died"]))
        has_died = [(lists.lengths(side["died"]) > 0).astype(np.int8) for side in (item, record)]
        return found | {"born_after_death": late.clip(0), "one_has_died": has_died[0] - has_died[1]}


def _crossed(left: pa.Array, right: pa.Array) -> tuple[dict[str, Array], dict[str, Array], Array]:
    *positions, sizes = lists.cross(lists.lengths(left), lists.lengths(right))
    ours, theirs = (
        {field.name: lists.to_numpy(values.field(field.name))[at] for field in values.type}
        for values, at in zip((left.flatten(), right.flatten()), positions, strict=True)
    )
    return ours, theirs, sizes


def _agreeing_parts(ours: dict[str, Array], theirs: dict[str, Array]) -> tuple[Array, Array]:
    """How many parts agree before the first that differs, and how many both dates have."""
    both = (ours["first_year"] == ours["last_year"]) & (theirs["first_year"] == theirs["last_year"])
    same = both & (ours["first_year"] == theirs["first_year"])
    agreeing, comparable = same.astype(np.int8), both.astype(np.int8)
    for part in ("month", "day"):
        both &= (ours[part] > 0) & (theirs[part] > 0)
        same &= both & (ours[part] == theirs[part])
        agreeing, comparable = agreeing + same, comparable + both
    return agreeing, comparable


def _years_after(born: pa.Array, died: pa.Array) -> Array:
    births, deaths, sizes = _crossed(born, died)
    return least(births["first_year"] - deaths["last_year"], sizes)
