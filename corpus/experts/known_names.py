"""Known given names and surnames: Faker's lists, and those of the people in imported catalogs."""

import importlib
import pkgutil
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import faker.providers.person
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from linker.software import software
from records import lists
from records.names import fold
from records.schema import complete, fields
from runtime.errors import CatalinkError
from runtime.files import written_whole
from runtime.fingerprints import fingerprint, of_code

if TYPE_CHECKING:
    from store.database import Store
    from store.models import Import

# A large catalog holds every slip of the pen once or twice.
_FEWEST_BEARERS, _LEAST_SHARE = 3, 2e-6


@dataclass(frozen=True)
class KnownNames:
    """Folded words."""

    given: frozenset[str]
    surnames: frozenset[str]

    def __contains__(self, word: str) -> bool:
        return word in self.given or word in self.surnames

    def __or__(self, other: "KnownNames") -> "KnownNames":
        return KnownNames(self.given | other.given, self.surnames | other.surnames)


@cache
def from_packages() -> KnownNames:
    found: dict[str, set[str]] = {"first": set(), "last": set()}
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        for attribute, names in vars(provider).items():
            role = attribute.partition("_")[0]
            if role in found and "names" in attribute and isinstance(names, Iterable):
                found[role].update(name for name in names if isinstance(name, str))
    given, surnames = (frozenset(fold(pa.array(list(names))).to_pylist()) for names in found.values())
    return KnownNames(given, surnames)


def from_catalog(store: "Store", stored: "Import") -> KnownNames:
    from store.derived import folder_for, remove_outdated
    from store.reading import open_columns

    path = folder_for(store, [stored]) / f"known_names.{fingerprint(of_code('corpus/experts'), software())}.json"
    try:
        ends = orjson.loads(path.read_bytes())
    except (FileNotFoundError, orjson.JSONDecodeError):
        ends = _common_ends(open_columns(store, stored).batches(["kind", "names"]))
        remove_outdated(path, "known_names.*")
        with suppress(CatalinkError), written_whole(path) as partial:  # On a full disk they are counted anew.
            partial.write_bytes(orjson.dumps(ends))
    return KnownNames(*map(frozenset, ends))


def _common_ends(batches: Iterable[pa.Table]) -> list[list[str]]:
    """The first words that several people's main names have, and the last."""
    counts: list[Counter[str]] = [Counter(), Counter()]
    for batch in batches:
        people = complete(batch, fields("kind", "names")).filter(pc.field("kind") == "person")
        names = lists.firsts(lists.whole(people["names"])).drop_null()
        words = pc.split_pattern(fold(names.filter(pc.invert(pc.match_substring(names, ",")))), " ")
        words = words.filter(lists.lengths(words) > 1)
        offsets = lists.offsets_of(lists.lengths(words))
        for count, positions in zip(counts, (offsets[:-1], offsets[1:] - 1), strict=True):
            values, times = pc.value_counts(words.flatten().take(positions)).flatten()
            count.update(dict(zip(values.to_pylist(), times.to_pylist(), strict=True)))
    least = max(_FEWEST_BEARERS, _LEAST_SHARE * counts[0].total())
    return [[word for word, bearers in count.items() if bearers >= least] for count in counts]
