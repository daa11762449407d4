"""One entity's catalog, items and model, held ready so that a few items can be linked in milliseconds."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from linker.blocking.candidates import Candidates, find_candidates
from linker.classifiers.registry import DEFAULT
from linker.features.compare import compare_few, make_comparer
from linker.learning.stored_model import load_model
from linker.pairing.job import Job
from linker.pairing.pairs import Pairs, Search, narrowed
from linker.pairing.profiles import lacks_latin_name
from records import lists
from records.catalogs import Entity, get_catalog
from records.lists import Array
from runtime.errors import CatalinkError
from store.collections import open_collection
from store.database import Store
from store.model_files import model_path
from store.parts import items_of, links_of, records_of
from store.reading import look_up, read_part
from store.scattered_rows import ScatteredRows

NO_PAIRS = Candidates.from_codes(np.zeros(0, np.int64))


@dataclass(frozen=True)
class Found:
    """Scored pairs, with each pair's candidate as it is stored."""

    pairs: Pairs
    log_odds: Array
    records: pa.Table

    def where(self, mask: Array) -> "Found":
        return Found(self.pairs.where(mask), self.log_odds[mask], self.records.filter(mask))


def edition(store: Store, entity: Entity) -> tuple[str | None, str, int | None]:
    """Changes with each training and linking. Those come after an import, and leave its index built."""
    links = store.current(links_of(entity))
    classifier = links.source if links else DEFAULT
    model = model_path(store, entity, classifier)
    return links.token if links else None, classifier, model.stat().st_mtime_ns if model.exists() else None


class Desk:
    """It goes on working when an import replaces what it was loaded from."""

    def __init__(self, store: Store, entity: Entity) -> None:
        if not store.current(items_of(entity)):  # A request must not set off a fetch from Wikidata.
            raise CatalinkError(f"no Wikidata items are stored for {entity}; run `importer wikidata {entity}` first")
        self.store, self.entity, self.edition = store, entity, edition(store, entity)
        self.links = read_part(store, links_of(entity))
        self.stored = load_model(store, entity, self.edition[1])
        self.job = job = Job(store, entity, self.stored.candidates)
        self.profile = job.target.cleaner.profile
        self.records = ScatteredRows(open_collection(store, entity.collection))
        self.families = job.target.record_families(job.items)
        self.unlinked = job.unlinked

    def find(self, items: pa.Table, closed: Array, added: Candidates) -> Found:
        """What `find_pairs` gives for a few items, scored."""
        search, profiles = Search(closed, NO_PAIRS, added, self.job.candidates), self.profile(items)
        index, sounds = self.job.target.index, self.job.sounds
        blocked = find_candidates(profiles, index, self.families, sounds, closed, NO_PAIRS, search.count)
        found = Candidates.from_codes(np.union1d(blocked.codes(), added.codes()))
        records = self.records.take(found.row)
        features = self.compare(profiles, self.profile(records), found.item, np.arange(len(records)))
        foreign = lacks_latin_name(profiles["scripts"])[found.item]
        pairs = narrowed(Pairs(found, lists.whole(records["id"]), features), foreign, search)
        return self.scored(pairs, records.take(found.codes().searchsorted(pairs.candidates.codes())))

    def locate(self, tids: pa.Array) -> Array:
        return self.job.target.locate(tids, self.records.take)

    def names_of(self, tids: list[str]) -> dict[str, str]:
        """Of related records. A plain number gets none, since it does not say which collection it belongs to."""
        names: dict[str, str] = {}
        for collection in get_catalog(self.entity.catalog).collections.values():
            if fitting := [tid for tid in tids if collection.is_identifier(tid) and not tid.isdecimal()]:
                with suppress(CatalinkError):  # An import has just replaced them.
                    records = look_up(self.store, records_of(collection), "id", fitting).to_pylist()
                    names |= {record["id"]: record["names"][0] for record in records if record["names"]}
        return names

    def compare(self, items: pa.Table, records: pa.Table, item: Array, record: Array) -> pd.DataFrame:
        comparer = make_comparer(self.job.target.rarity, self.job.sounds, self.job.usual_words)
        return compare_few(comparer, items, records, item, record)

    def scored(self, pairs: Pairs, records: pa.Table) -> Found:
        return Found(pairs, self.stored.model.pair_log_odds(pairs.features), records)
