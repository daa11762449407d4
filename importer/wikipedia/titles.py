"""From the titles that the first pass met to the dictionary's pages, and to the page that each title leads to."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from importer.wikipedia.first_pass import NAMES, Role, names_of, short_titles, table_of
from importer.wikipedia.spill import Spill
from records import lists
from records.hashing import text_bytes
from records.lists import Array
from records.sorted_keys import find, pick, runs
from runtime.cluster import distribute
from store.anchors import DictionaryWriter, Naming, Trait

# A whole dump holds most links' targets, and the other links are red. In a part of a dump they lead to real pages.
_SHARE_IN_WHOLE_DUMP = 0.5
_FEWEST_PAGES_IN_WHOLE_DUMP = 1000
_DOUBLINGS = 6  # Chains of up to 2 ** 6 redirects are followed.
_QUALIFIER = r" ?\(.*\)$|, .*"


@dataclass(frozen=True)
class Titles:
    keys: Array  # sorted
    leads_to: Array  # for each key the page, or -1
    page_of_number: Array  # for each page of the dumps its row, or -1
    is_newest: Array  # for each page of the dumps, whether no other copy replaces it
    ids: Array  # for each row, Wikipedia's number
    languages: Array
    counts: dict[str, int]

    def resolve(self, keys: Array) -> Array:
        order, pages = np.argsort(keys), np.empty(len(keys), np.int32)  # In order, a search stays in the cache.
        pages[order] = pick(self.leads_to, find(self.keys, keys[order]), -1)
        return pages


def write_pages(
    spill: Spill,
    page_count: int,
    disambiguations: Array,
    writer: DictionaryWriter,
    add_names: Callable[[pa.Table, Array], None],
    skipped: Counter[str],
) -> Titles:
    """`disambiguations` are the sorted ids that page_props marks as such."""
    is_newest, page_of_number = np.zeros(page_count, bool), np.full(page_count, -1, np.int32)
    kept: dict[str, list[Array]] = {name: [] for name in ("key", "role", "redirect", "id", "languages")}
    choose = partial(_choose, page_count >= _FEWEST_PAGES_IN_WHOLE_DUMP and _is_whole(spill), disambiguations)
    for titles, names, beginnings in distribute(choose, spill.ranges()):
        add_names(names, beginnings)
        roles, numbers = lists.to_numpy(titles["role"]), lists.to_numpy(titles["number"])
        is_page = roles <= Role.ARTICLE
        rows = writer.size("title_keys") + np.cumsum(is_page) - 1
        is_newest[numbers[roles != Role.WANTED]] = True
        page_of_number[numbers[roles == Role.ARTICLE]] = rows[roles == Role.ARTICLE]
        _write(titles.filter(is_page), writer)
        among = {"key": slice(None), "role": slice(None), "redirect": roles == Role.REDIRECT}
        for name, pieces in kept.items():
            pieces.append(lists.to_numpy(titles[name])[among.get(name, is_page)].copy())
    keys, roles, redirects, ids, languages = (np.concatenate(kept.pop(name)) for name in list(kept))
    skipped.update({"older copy of a page": page_count - int(is_newest.sum())})
    names_of_roles = {"articles": Role.ARTICLE, "redirects": Role.REDIRECT, "disambiguation_pages": Role.DISAMBIGUATION}
    counts = {name: int((roles == role).sum()) for name, role in (names_of_roles | {"outside": Role.WANTED}).items()}
    return Titles(keys, _follow(keys, roles, redirects, skipped), page_of_number, is_newest, ids, languages, counts)


def _is_whole(spill: Spill) -> bool:
    found = wanted = 0
    for titles in spill.ranges():
        keys, numbers = lists.to_numpy(titles["key"]), lists.to_numpy(titles["number"])
        is_wanted = lists.to_numpy(titles["role"]) == Role.WANTED
        found += numbers[is_wanted][find(np.sort(keys[~is_wanted]), keys[is_wanted]) >= 0].sum()
        wanted += numbers[is_wanted].sum()
    return found >= _SHARE_IN_WHOLE_DUMP * wanted


def _choose(is_whole: bool, disambiguations: Array, titles: pa.Table) -> tuple[pa.Table, pa.Table, Array]:
    """One row for each title, in order, and the names that the titles give."""
    titles = titles.filter(pc.not_equal(titles["role"], Role.WANTED.value)) if is_whole else titles
    keys, roles, aims = (lists.to_numpy(titles[name]) for name in ("key", "role", "redirect"))
    # Chinese has redirects from one script to the other, and those two titles have one key.
    is_real = (roles != Role.WANTED) & (aims != keys)
    order = np.lexsort((-lists.to_numpy(titles["revision"]), roles == Role.WANTED, ~is_real, keys))
    chosen = order[runs(keys[order])[0]]
    titles, keys, roles = titles.take(chosen), keys[chosen], roles[chosen]
    roles[(roles == Role.ARTICLE) & (find(disambiguations, lists.to_numpy(titles["id"])) >= 0)] = Role.DISAMBIGUATION
    titles = titles.set_column(titles.schema.get_field_index("role"), "role", pa.array(roles))

    full = lists.whole(titles["title"])
    short = short_titles(full, _QUALIFIER)
    is_shortened = lists.to_numpy(pc.not_equal(short, full))
    columns, beginnings = names_of(pa.concat_arrays([full, short.filter(is_shortened)]))
    namings = np.where(roles == Role.REDIRECT, Naming.REDIRECT, Naming.TITLE)
    namings = np.concatenate([namings, np.full(is_shortened.sum(), Naming.SHORT_TITLE)])
    names = table_of(NAMES, **columns, target=np.concatenate([keys, keys[is_shortened]]), number=-1, naming=namings)
    return titles, names, beginnings


def _write(pages: pa.Table, writer: DictionaryWriter) -> None:
    for name, column in (("titles", "title"), ("summaries", "summary")):
        data, offsets = text_bytes(pages[column])
        writer.add_rows(name, data, np.diff(offsets))
    traits = (lists.to_numpy(pages["role"]) == Role.ARTICLE) * Trait.IN_DUMP.value
    traits |= lists.to_numpy(pages["is_common"]) * Trait.COMMON_NOUN.value
    writer.add(title_keys=lists.to_numpy(pages["key"]), types=lists.to_numpy(pages["type"]), traits=traits)


def _follow(keys: Array, roles: Array, redirects: Array, skipped: Counter[str]) -> Array:
    is_page, is_redirect = roles <= Role.ARTICLE, roles == Role.REDIRECT
    # The last place is nowhere, which -1 also points to.
    steps = np.arange(len(keys) + 1, dtype=np.int32)
    steps[:-1][is_redirect] = find(keys, redirects)
    for _ in range(_DOUBLINGS):
        steps = steps[steps]
    skipped.update({"redirect in a loop": int(np.append(is_redirect, False)[steps].sum())})
    rows = np.where(is_page, np.cumsum(is_page, dtype=np.int32) - 1, -1)
    return np.append(rows, np.int32(-1))[steps[:-1]]
