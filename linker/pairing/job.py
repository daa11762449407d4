"""What one entity's run starts from: its items, what is known of their links, and the catalog."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linker.blocking.candidates import Candidates
from linker.collective import with_found_relations
from linker.features.titles import usual_words
from linker.foreign.sound_model import SoundModel
from linker.inputs import Inputs
from linker.options import CANDIDATES
from linker.pairing.target import Target
from records import lists
from records.catalogs import Entity, all_entities, get_catalog
from records.hashing import hash_texts
from records.lists import Array
from runtime.errors import CatalinkError
from store.database import Store
from store.parts import items_of, records_of
from store.reading import read_part

_ITEMS_FOR_WORDS = 20_000


@dataclass(frozen=True)
class Located:
    """Links, with the catalog's row for each; -1 where the record is not in the dump."""

    qid: pa.Array
    row: Array

    def among(self, qids: pa.Array) -> Candidates:
        """The links of these items, by position. A QID can stand at several positions."""
        wanted = pa.table({"qid": qids, "item": np.arange(len(qids))})
        links = pa.table({"qid": self.qid, "row": self.row}).filter(self.row >= 0)
        joined = wanted.join(links, "qid", join_type="inner")
        found = Candidates(lists.to_numpy(joined["item"]), lists.to_numpy(joined["row"]))
        return Candidates.from_codes(np.unique(found.codes()))


@dataclass(frozen=True)
class Backlinks:
    """The catalog's own links to Wikidata."""

    to_items: Candidates  # to the items being linked
    rows: Array  # of all the records that have one, to whatever item


class Job:
    def __init__(self, store: Store, entity: Entity, candidates: int = CANDIDATES) -> None:
        self._store, self.entity, self.candidates = store, entity, candidates
        self.inputs = Inputs(store, entity)
        self.target = Target(store, entity)
        items = read_part(store, items_of(entity))
        # In the order of their hashes, any first few items are a fair sample, whatever order the file had.
        self.items = items.take(np.argsort(hash_texts(items["id"])))
        self.sounds = SoundModel(self.items)
        self.usual_words = usual_words(self.items["names"][: _ITEMS_FOR_WORDS if entity.kind == "work" else 0])
        known = self.inputs.known
        tables = known.right, known.wrong, known.taken
        rows = self.target.locate(lists.whole(pa.concat_tables(tables)["tid"]))
        pieces = np.split(rows, np.cumsum([len(table) for table in tables[:-1]]))
        self.right, self.wrong, self.taken = (
            Located(lists.whole(table["qid"]), piece) for table, piece in zip(tables, pieces, strict=True)
        )

    @cached_property
    def unlinked(self) -> pa.Table:
        """The items to link: those that hold no identifier, and do not say that they have none."""
        denied = lists.tagged(self.items["extras"], "novalue")
        denied = lists.keep(denied, pc.equal(denied.flatten(), self.entity.collection.property))
        wanted = ~self.are_among(self.taken.qid) & (lists.lengths(denied) == 0)
        return with_found_relations(self._store, self.inputs.earlier_links, self.items.filter(wanted))

    @cached_property
    def closed(self) -> Array:
        """Marks the rows that no further item can be linked to."""
        closed = np.zeros(self.target.rows, bool)
        for links in (self.taken, self.right):
            closed[links.row[links.row >= 0]] = True
        closed[self.target.placeholders()] = True
        return closed

    def backlinks_among(self, qids: pa.Array) -> Backlinks:
        stated = Located(*self.target.backlinks())
        return Backlinks(stated.among(qids), stated.row)

    def are_among(self, qids: pa.Array) -> Array:
        return lists.to_numpy(pc.is_in(self.items["id"], qids))


def imported_entities(store: Store, catalog: str | None = None) -> list[Entity]:
    """The entities whose records and items are both stored."""
    declared = get_catalog(catalog).entities.values() if catalog else all_entities()
    with_records = [each for each in declared if store.current(records_of(each.collection))]
    if not with_records:
        raise CatalinkError(f"no catalog is imported; run `importer import {catalog or 'CATALOG'}` first")
    if with_items := [each for each in with_records if store.current(items_of(each))]:
        return with_items
    raise CatalinkError(f"no Wikidata items are stored; run `importer wikidata {with_records[0].catalog} ENTITY` first")
