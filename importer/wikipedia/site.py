"""What one edition of Wikipedia calls its namespaces, and what that makes of a link's target."""

import re
import tomllib
from dataclasses import dataclass, field
from enum import IntEnum
from importlib.resources import files
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records import lists
from records.lists import Array
from records.wiki_titles import tidy_titles

WORDS: dict[str, Any] = tomllib.loads(files("importer.wikipedia").joinpath("words.toml").read_text("utf-8"))
# In lower case only, which tells [[de:Berlin]] from [[CSI: Miami]].
LANGUAGE = r"(?:simple|[a-z]{2,3}(?:-[a-z]+)*)"

_FILE_NAMESPACE, _CATEGORY_NAMESPACE = "6", "14"
_MOST_BYTES_PER_FREQUENT_WORD = 500


class Target(IntEnum):
    ARTICLE = 0
    ELSEWHERE = 1  # its label is shown, but it leads to no article of this edition
    FILE = 2
    CATEGORY = 3
    LANGUAGE = 4


@dataclass(frozen=True)
class Site:
    language: str
    namespaces: dict[str, str] = field(default_factory=dict)  # their numbers, by name
    capitalises: bool = True
    database: str | None = None

    def targets(self, written: pa.Array) -> tuple[pa.Array, Array]:
        """The tidy title and the `Target` of each."""
        written = pc.utf8_trim(written, " _")
        bare = pc.utf8_ltrim(written, ": ")
        bare = lists.apply_where(self._without_own_prefix, bare, pc.starts_with(bare, f"{self.language}:"))
        kinds = np.zeros(len(bare), np.uint8)
        prefixed = np.flatnonzero(lists.to_numpy(pc.match_substring(bare, ":")))
        kinds[prefixed] = self._kinds(bare.take(prefixed))
        kinds[(kinds > 0) & lists.to_numpy(pc.starts_with(written, ":"))] = Target.ELSEWHERE
        titles = tidy_titles(bare, self.capitalises)
        kinds[lists.to_numpy(pc.equal(titles, ""))] = Target.ELSEWHERE  # A section of the page itself.
        return titles, kinds

    def _without_own_prefix(self, titles: pa.Array) -> pa.Array:
        return pc.utf8_slice_codeunits(titles, len(self.language) + 1)

    def _kinds(self, titles: pa.Array) -> Array:
        written = pc.list_element(pc.split_pattern(titles, ":", max_splits=1), 0)
        prefixes = pc.utf8_trim(pc.replace_substring(pc.utf8_lower(written), "_", " "), " ")

        def among(names: list[str], number: str | None) -> Array:
            own = [name.lower() for name, key in self.namespaces.items() if number in (None, key)]
            return lists.to_numpy(pc.is_in(prefixes, pa.array(names + own)))

        tests = {
            Target.FILE: among(WORDS["files"], _FILE_NAMESPACE),
            Target.CATEGORY: among(WORDS["categories"], _CATEGORY_NAMESPACE),
            Target.ELSEWHERE: among(WORDS["elsewhere"], None),
            Target.LANGUAGE: lists.to_numpy(pc.match_substring_regex(written, f"^{LANGUAGE}$")),
        }
        return np.select(list(tests.values()), list(tests), Target.ARTICLE)


def reads_as(language: str, xml: bytes) -> bool:
    """Extracts are often put under the header of another edition. False for a language without frequent words."""
    text = xml.decode(errors="replace")
    counts = {code: len(re.findall(pattern, text)) for code, pattern in WORDS["frequent_words"].items()}
    return counts.get(language, 0) >= max(*counts.values(), len(xml) / _MOST_BYTES_PER_FREQUENT_WORD)


def database_of(language: str) -> str:
    return f"{language.replace('-', '_')}wiki"
