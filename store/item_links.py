"""Looking up the catalog records that are surely linked to a few items, among millions of links."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import func, select

from records import lists
from records.catalogs import Collection, all_entities, get_catalog
from store import derived
from store.database import Store
from store.edit_log import real_edits
from store.known_links import held_links
from store.ledger import Action, Edit, Merge, State, Verdict
from store.models import Import
from store.pairs import Merges, table_of, union, without
from store.parts import ITEM_REDIRECTS, Part, holdings_of, items_of, redirects_of
from store.reading import open_if_whole
from store.verdicts import standing_verdicts

Record = tuple[Collection, str]

_QID = r"^Q[1-9][0-9]{0,17}$"


class ItemLinks:
    """A link is sure if Wikidata stated it when last read or a person confirmed it, unless it has been rejected,
    deprecated or removed. What the linker merely proposes is never among them. Each look-up sees the store as it is.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: tuple[object, list[_CollectionLinks]] = None, []

    def of(self, qids: Iterable[str]) -> dict[str, list[Record]]:
        """Items without a link are left out."""
        found: dict[str, list[Record]] = defaultdict(list)
        if wanted := set(qids):
            numbers = _numbered(table_of((qid, "") for qid in wanted))["item"].to_pylist()
            for links in self._current():
                for number, tid in sorted(links.sure(numbers)):
                    found[f"Q{number}"].append((links.collection, tid))
        return dict(found)

    def _current(self) -> list["_CollectionLinks"]:
        imports = self._store.imports()
        sizes = [select(func.max(Verdict.id)), *(select(func.count()).select_from(each) for each in (Edit, Merge))]
        # A session would wait for SQLite's write lock.
        with self._store.explaining(), self._store.backend.engine.connect() as connection:
            ledger = tuple(connection.execute(select(*(each.scalar_subquery() for each in sizes))).one())
        if (edition := (ledger, [each.token for each in imports])) != self._loaded[0]:
            collections = dict.fromkeys(entity.collection for entity in all_entities())
            self._loaded = edition, [_CollectionLinks(self._store, each, imports) for each in collections]
        return self._loaded[1]


class _CollectionLinks:
    """The millions that were imported are sorted once and mapped. Only the ledger's few are read after a verdict."""

    def __init__(self, store: Store, collection: Collection, imports: list[Import]) -> None:
        self.collection, merges = collection, Merges(store, collection)
        confirmed, rejected = standing_verdicts(store, collection, merges)
        stated, deprecated = _imported(store, collection, merges, imports)
        withdrawn = merges.of_both(_withdrawn(store, collection))
        self._for = [_Index(stated), _Index(_numbered(confirmed))]
        self._against = [_Index(deprecated), _Index(_numbered(union(rejected, withdrawn)))]

    def sure(self, numbers: list[int]) -> set[tuple[int, str]]:
        held = set().union(*(each.pairs(numbers) for each in self._for))
        return held.difference(*(each.pairs(numbers) for each in self._against)) if held else held


class _Index:
    def __init__(self, links: pa.Table) -> None:
        self._items, self._tids = links["item"].to_numpy(), links["tid"]

    def pairs(self, numbers: list[int]) -> set[tuple[int, str]]:
        if not len(self._items):
            return set()
        starts, ends = np.searchsorted(self._items, numbers), np.searchsorted(self._items, numbers, "right")
        rows = zip(numbers, starts.tolist(), ends.tolist(), strict=True)
        return {(number, self._tids[row].as_py()) for number, start, end in rows for row in range(start, end)}


def _imported(store: Store, collection: Collection, merges: Merges, imports: list[Import]) -> list[pa.Table]:
    """The links in force and the deprecated ones."""
    entities = [each for each in get_catalog(collection.catalog).entities.values() if each.collection == collection]
    stating = _imports_of([holdings_of(collection), *map(items_of, entities)], imports)
    if not stating:
        return [_numbered(table_of([]))] * 2
    folder = derived.folder_for(store, stating + _imports_of([redirects_of(collection), ITEM_REDIRECTS], imports))
    paths = [folder / f"{kind}_links.{len(merges.items)}.arrow" for kind in ("stated", "deprecated")]
    if not all(map(open_if_whole, paths)):
        stated, deprecated = map(merges.of_both, held_links(store, collection))
        # An item that has the successor of its deprecated identifier says nothing against that record.
        doubted = without(deprecated, stated.filter(pc.is_in(stated["qid"], lists.whole(deprecated["qid"]))))
        for path, links in zip(paths, map(_numbered, (stated, doubted)), strict=True):
            with derived.batch_writer(path, links.schema) as write:
                write(links)
    return [pa.ipc.open_file(pa.memory_map(str(path))).read_all() for path in paths]


def _imports_of(parts: list[Part], imports: list[Import]) -> list[Import]:
    names = {(part.catalog, part.name) for part in parts}
    return [each for each in imports if (each.catalog, each.part) in names]


def _withdrawn(store: Store, collection: Collection) -> pa.Table:
    """An edit counts from when it is logged, since only the length of the log is watched."""
    taking_away = Edit.action.in_([Action.DEPRECATE, Action.REMOVE]) & Edit.state.in_([State.PENDING, State.DONE])
    with store.session() as session:
        return table_of(session.execute(real_edits(collection, Edit.qid, Edit.value).where(Edit.is_link, taking_away)))


def _numbered(links: pa.Table) -> pa.Table:
    """`item` and `tid`, in the order of the items' numbers."""
    links = links.filter(pc.match_substring_regex(links["qid"], _QID))
    items = pc.utf8_slice_codeunits(links["qid"], 1).cast(pa.int64())
    return pa.table({"item": items, "tid": links["tid"]}).sort_by("item")
