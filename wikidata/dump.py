"""Wikidata from its JSON dump, in two passes however many entities are wanted.

The first finds what sits on other entities: the hierarchy, who holds which identifier, credits, and
which items serve as names and places. The second takes the selected items, and those labels.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from records.catalogs import Entity, get_catalog
from records.lists import Array
from store.database import Store
from store.models import Import
from store.pairs import table_of
from wikidata import properties
from wikidata.digests import Digest, digest_of, labels_of
from wikidata.dump_lines import Block, blocks_of
from wikidata.entity_json import Empty, EntityJson, Labelled, Statement, accepted, best, is_qid, items_in
from wikidata.hierarchy import selectors_with_subclasses
from wikidata.notebook import Notebook, open_notebook
from wikidata.selection import is_selected
from wikidata.source import HOLDINGS, TIES, Selectors
from wikidata.storing import reading_wikidata, store_items

_ENTITY, _LABELLED = msgspec.json.Decoder(EntityJson), msgspec.json.Decoder(Labelled)


def import_dump(store: Store, entities: Sequence[Entity], path: Path) -> list[Import]:
    with reading_wikidata(store) as scratch, open_notebook(scratch / "dump.sqlite") as notebook:
        return store_items(store, DumpSource(path, entities, notebook), entities, scratch)


class _Edges:
    """Millions of statements from one item to another, as numbers."""

    def __init__(self) -> None:
        self._ends = array("q"), array("q")

    def add(self, subject: str, statements: list[Statement]) -> None:
        for value in items_in(best(statements)):
            self._ends[0].append(int(subject[1:]))
            self._ends[1].append(int(value[1:]))

    def touching(self, qids: Iterable[str], *, as_value: bool) -> tuple[pa.Array, pa.Array]:
        """The other ends of the edges that have one of these items at one end, and those items."""
        ends = [np.frombuffer(each, np.int64) for each in self._ends]
        others, ours = ends if as_value else ends[::-1]
        found = np.isin(ours, _numbers(qids))
        return _qids(others[found]), _qids(ours[found])

    def neighbours(self, qids: Iterable[str], *, as_value: bool) -> dict[str, list[str]]:
        found = defaultdict(list)
        for other, qid in zip(*(each.to_pylist() for each in self.touching(qids, as_value=as_value)), strict=True):
            found[qid].append(other)
        return found


class DumpSource:
    """See `wikidata.source.Source`. Both passes are over once it is built."""

    is_live = False

    def __init__(self, path: Path, entities: Sequence[Entity], notebook: Notebook) -> None:
        self.name, self.notebook = str(path.absolute()), notebook
        self.date = datetime.fromtimestamp(int(path.stat().st_mtime), UTC).replace(tzinfo=None)
        self.redirects: dict[str, str] = {}
        collections = [each for entity in entities for each in get_catalog(entity.catalog).collections.values()]
        incoming = {pid for entity in entities for each in properties.relations_of(entity) for pid in each.incoming}
        self._holdings = {each.property: [HOLDINGS.empty_table()] for each in collections}
        self._edges = {pid: _Edges() for pid in (properties.SUBCLASS_OF, *incoming)}
        self._named: set[str] = set()
        self._selected: set[str] = set()
        self._malformed: set[int] = set()  # hashes of lines, which both passes may meet
        self._survey(path, {pid for each in entities for pid in properties.labelled(each.kind)})
        self._collect(path, [selectors_with_subclasses(each, self.children) for each in entities])
        self.skipped = +Counter({"malformed entity": len(self._malformed)})

    def children(self, classes: Sequence[str]) -> Mapping[str, list[str]]:
        return self._edges[properties.SUBCLASS_OF].neighbours(classes, as_value=True)

    def parents(self, classes: Sequence[str]) -> Mapping[str, list[str]]:
        return self._edges[properties.SUBCLASS_OF].neighbours(classes, as_value=False)

    def candidates(self, selectors: Selectors, earlier: Sequence[str]) -> Iterable[str]:
        return self._selected

    def note_labels(self, qids: Sequence[str]) -> None:
        """The second pass has noted them."""

    def holdings(self, pid: str) -> pa.Table:
        return pa.concat_tables(self._holdings[pid])

    def ties(self, pids: Sequence[str], qids: Sequence[str]) -> pa.Table:
        found = (self._edges[pid].touching(qids, as_value=True) for pid in pids)
        return pa.concat_tables(pa.table(list(ends), schema=TIES) for ends in found)

    def _survey(self, path: Path, labelled: set[str]) -> None:
        # Credits and memberships count only on an item that has a catalog's identifier.
        telling = (properties.SUBCLASS_OF, *self._holdings, *sorted(labelled))
        decoder = _decoder_of_claims({*telling, *self._edges})
        for block in blocks_of(path):
            held: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
            for number in block.stating(telling):
                if (entity := self._decode(decoder, block, number)) and entity.claims:
                    self._survey_item(entity.id, msgspec.structs.asdict(entity.claims), held)
            for pid, rows in held.items():
                self._holdings[pid].append(table_of(rows, HOLDINGS))

    def _survey_item(
        self, qid: str, claims: dict[str, list[Statement] | None], held: dict[str, list[tuple[str, str, str]]]
    ) -> None:
        is_holder = any(claims[pid] for pid in self._holdings)
        for pid, statements in claims.items():
            if not statements:
                continue
            if pid in self._holdings:
                held[pid] += [(qid, text, each.rank) for each in statements if (text := each.text)]
            elif pid not in self._edges:
                self._named.update(items_in(accepted(statements)))
            elif is_holder or pid == properties.SUBCLASS_OF:
                self._edges[pid].add(qid, statements)

    def _collect(self, path: Path, selectors: list[Selectors]) -> None:
        classes = np.sort(_numbers({qid for each in selectors for qids in each.values() for qid in qids}))
        for block in blocks_of(path):
            digests: dict[str, Digest] = {}
            for number in block.naming(classes):
                if entity := self._decode(_ENTITY, block, number):
                    digest = digest_of(entity)
                    if any(is_selected(digest, each) for each in selectors):
                        digests[entity.id] = digest
            self.notebook.digests.put(digests.items())
            self._selected.update(digests)
            self._collect_labels(block)

    def _collect_labels(self, block: Block) -> None:
        numbers = [number for number, qid in enumerate(block.ids()) if not qid or qid in self._named]
        entities = filter(None, (self._decode(_LABELLED, block, number) for number in numbers))
        self.notebook.labels.put((each.id, labels_of(each)) for each in entities if each.id in self._named)

    def _decode(self, decoder: msgspec.json.Decoder[Any], block: Block, number: int) -> Any:
        """None for a line that is not an item."""
        if not (line := block.line(number)):
            return None
        try:
            entity = decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            self._malformed.add(hash(line))
            return None
        return entity if is_qid(entity.id) else None


def _decoder_of_claims(pids: Iterable[str]) -> msgspec.json.Decoder[Any]:
    """It builds these statements and skips the rest of the entity, several times faster than parsing it."""
    claims: Any = msgspec.defstruct("Claims", [(pid, list[Statement] | None, None) for pid in pids], gc=False)
    return msgspec.json.Decoder(msgspec.defstruct("Entity", [("id", str), ("claims", claims | Empty, ())]))


def _numbers(qids: Iterable[str]) -> Array:
    return np.fromiter((int(qid[1:]) for qid in qids), np.int64)


def _qids(numbers: Array) -> pa.Array:
    return pc.binary_join_element_wise("Q", pa.array(numbers).cast(pa.string()), "")
