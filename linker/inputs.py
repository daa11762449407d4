"""All that an entity's model and links depend on, listed once."""

from functools import cached_property

import pyarrow as pa

from linker.collective import earlier_links
from linker.software import software
from records.catalogs import Entity
from records.hashing import hash_texts, mix
from runtime.fingerprints import fingerprint
from store.collections import imports_of
from store.database import Store
from store.known_links import known_links
from store.pairs import Merges
from store.parts import SUBCLASSES, items_of
from store.verdicts import standing_verdicts
from wikidata.items import ensure_items


class Inputs:
    """Read before the records and the items are: work that an import overtakes is then done again the next time."""

    def __init__(self, store: Store, entity: Entity) -> None:
        catalog = imports_of(store, entity.collection)  # Fails, before any fetching, if there is none.
        self.items = ensure_items(store, entity)
        self.known = known_links(store, entity)
        self.confirmed = standing_verdicts(store, entity.collection, Merges(store, entity.collection))[0]
        self.earlier_links = earlier_links(store, entity)
        others = map(store.current, (SUBCLASSES, *map(items_of, self.earlier_links)))
        self._imports = [*catalog, self.items, *filter(None, others)]

    @cached_property
    def tokens(self) -> list[str]:
        """Equal tokens give an equal model, and with equal options equal links."""
        links = *vars(self.known).values(), self.confirmed, *self.earlier_links.values()
        return [*(each.token for each in self._imports), fingerprint(*map(_of_links, links)), software()]


def _of_links(links: pa.Table) -> int:
    """The same in any order."""
    return int(mix(mix(hash_texts(links["qid"])) + hash_texts(links["tid"])).sum())
