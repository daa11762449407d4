"""Comparing all that is neither name nor date: trades, gender, kind, places, positions, URLs and related records."""

from typing import ClassVar

import numpy as np

from linker.features import sets
from linker.features.base import Comparator, Side, known
from records import lists
from records.lists import Array
from records.numbers import metres_between

_FARTHEST = 50_000  # metres


class Trades(Comparator):
    columns: ClassVar = ["occupations", "wider_occupations", "trades", "main_trades", "described_trades"]
    features: ClassVar = {
        "occupations_shared": "the share of the shorter list of occupations that the other has",
        "trades_shared": "how many trades both have",
        "item_trades_found": "the share of the item's trades that the record has",
        "record_trades_found": "the share of the record's trades that the item has",
        "main_trade_found": "the item has the record's main trade",
        "described_trades_found": "the share of the trades in the item's description that the record has",
        "item_trades": "how many trades the item has",
        "record_occupations": "how many occupations the record lists",
    }

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        ours, theirs = (
            lists.to_numpy(side["trades"]) | lists.to_numpy(side["described_trades"]) for side in (item, record)
        )
        listed = lists.lengths(record["occupations"])
        # A record whose occupations belong to no trade still says what it is not.
        both = (ours > 0) & ((theirs > 0) | (listed > 0))

        def share(part: Array, whole: Array) -> Array:
            return known(np.bitwise_count(part & whole) / np.bitwise_count(part).clip(1), both & (part > 0))

        return {
            "occupations_shared": sets.containment(item["wider_occupations"], record["wider_occupations"]),
            "trades_shared": known(np.bitwise_count(ours & theirs), both),
            "item_trades_found": share(ours, theirs),
            "record_trades_found": share(theirs, ours),
            "main_trade_found": share(lists.to_numpy(record["main_trades"]), ours),
            "described_trades_found": share(lists.to_numpy(item["described_trades"]), theirs),
            "item_trades": np.bitwise_count(ours),
            "record_occupations": listed,
        }


class Categories(Comparator):
    columns: ClassVar = ["gender", "kind", "type", "namesake"]
    features: ClassVar = {
        "same_gender": "the genders are the same",
        "same_kind": "both are people, or both bands, or both works",
        "record_type": "the record's type in the catalog",
        "marked_namesake": "the catalog says that the record has a namesake",
    }

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        def same(column: str) -> Array:
            ours, theirs = lists.to_numpy(item[column]), lists.to_numpy(record[column])
            return known(ours == theirs, (ours > 0) & (theirs > 0))

        types = lists.to_numpy(record["type"])
        return {
            "same_gender": same("gender"),
            "same_kind": same("kind"),
            "record_type": known(types, types > 0),
            "marked_namesake": lists.to_numpy(record["namesake"]),
        }


class References(Comparator):
    columns: ClassVar = ["urls", "url_words", "identifiers", "properties", "related"]
    features: ClassVar = {
        "url_exact": "they share a URL",
        "url_tokens_shared": "the share of the words in one side's URLs that the other's have",
        "identifiers_shared": "how many identifiers in other databases they share",
        "identifiers_differing": "in how many other databases they have different identifiers",
        "related_shared": "how many works, bands or members they share",
        "related_containment": "the share of one side's works, bands or members that the other has",
        "record_urls": "how many URLs the record has",
        "record_related": "how many works, bands or members the record has",
    }

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        def shared(column: str) -> Array:
            return sets.shared(item[column], record[column])

        identifiers = shared("identifiers")
        return {
            "url_exact": shared("urls").clip(max=1),
            "url_tokens_shared": sets.containment(item["url_words"], record["url_words"]),
            "identifiers_shared": identifiers,
            "identifiers_differing": (shared("properties") - identifiers).clip(0),
            "related_shared": shared("related"),
            "related_containment": sets.containment(item["related"], record["related"]),
            "record_urls": lists.lengths(record["urls"]),
            "record_related": lists.lengths(record["related"]),
        }


class Positions(Comparator):
    columns: ClassVar = ["latitude", "longitude"]
    features: ClassVar = {"distance": "how many metres apart they are, rounded up; 50,000 for any more"}

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        ends = [lists.to_numpy(side[column]) for side in (item, record) for column in self.columns]
        metres = metres_between(*ends).clip(1, _FARTHEST)
        # Trees bin a feature by its quantiles, which would lump the few right pairs with far ones, unless it has
        # few values. So it keeps one digit.
        unit = 10 ** np.floor(np.log10(metres))
        return {"distance": np.ceil(metres / unit) * unit}


class Texts(Comparator):
    columns: ClassVar = ["description_words", "genre_words", "places"]
    features: ClassVar = {
        "description_cosine": "how alike the words of the descriptions are",
        "genres_shared": "the share of one side's genre words that the other has",
        "same_place": "they share a place",
        "record_description": "how many words the record's description has",
    }

    def measure(self, item: Side, record: Side) -> dict[str, Array]:
        return {
            "description_cosine": sets.cosine(item["description_words"], record["description_words"]),
            "genres_shared": sets.containment(item["genre_words"], record["genre_words"]),
            "same_place": sets.shared(item["places"], record["places"]).clip(max=1),
            "record_description": lists.lengths(record["description_words"]),
        }
