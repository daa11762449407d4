"""An entity's items among a source's candidates, and their records."""

from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from records import lists, schema
from records.catalogs import Collection, Entity
from store.pairs import table_of
from wikidata import properties
from wikidata.digests import Digest
from wikidata.entity_json import DEPRECATED
from wikidata.hierarchy import selectors_with_subclasses
from wikidata.item_records import record_of
from wikidata.notebook import in_batches
from wikidata.source import TIES, Selectors, Source

_ROWS_PER_BATCH = 10_000
_HUMAN = "Q5"
_FICTIONAL = {
    *("Q15632617", "Q95074"),  # fictional human, character
    *("Q15773347", "Q15773317", "Q3658341", "Q15711870"),  # film, television, literary and animated character
    *("Q80447738", "Q87576284", "Q1114461", "Q1569167"),  # anime, manga, comics and video game character
}


def is_selected(digest: Digest, selectors: Selectors) -> bool:
    """A character who is an actor in a story has that occupation too, and would match a real namesake."""
    classes = digest.items_of([properties.INSTANCE_OF])
    if _HUMAN not in classes and not _FICTIONAL.isdisjoint(classes):
        return False
    return any(not wanted.isdisjoint(digest.items_of([pid])) for pid, wanted in selectors.items())


class Selection:
    """Reads the entity's items from the source. They are in the order of their numbers."""

    def __init__(self, source: Source, entity: Entity, earlier: Sequence[str]) -> None:
        self._source, self.entity = source, entity
        self._labelled = properties.labelled(entity.kind)
        self.qids: list[str] = []
        self.occupations: set[str] = set()
        self._outgoing = {relation: [TIES.empty_table()] for relation in properties.relations_of(entity)}
        selectors, named = selectors_with_subclasses(entity, source.children), set[str]()
        candidates = sorted(source.candidates(selectors, earlier), key=lambda qid: (len(qid), qid))
        for batch in self._digests(candidates):
            digests = {qid: digest for qid, digest in batch.items() if is_selected(digest, selectors)}
            self._add(digests)
            named.update(other for each in digests.values() for other in each.items_of(self._labelled))
        source.note_labels(sorted(named))

    def records(self, holdings: Callable[[Collection], pa.Table]) -> Iterator[pa.Table]:
        related, done = self._related(holdings), 0
        for digests in self._digests(self.qids):
            named = {other for each in digests.values() for other in each.items_of(self._labelled)}
            labels = self._source.notebook.labels.get(named)
            rows = zip(digests.items(), related.slice(done, len(digests)).to_pylist(), strict=True)
            yield schema.from_rows(record_of(qid, each, self.entity, labels, ties) for (qid, each), ties in rows)
            done += len(digests)

    def _digests(self, qids: Sequence[str]) -> Iterator[dict[str, Digest]]:
        for batch in in_batches(qids, _ROWS_PER_BATCH):
            found = self._source.notebook.digests.get(batch)
            yield {qid: found[qid] for qid in batch}

    def _add(self, digests: dict[str, Digest]) -> None:
        self.qids += digests
        self.occupations.update(qid for each in digests.values() for qid in each.items_of([properties.OCCUPATION]))
        for relation, tables in self._outgoing.items():
            rows = [(other, qid) for qid, each in digests.items() for other in each.items_of(relation.outgoing)]
            tables.append(table_of(rows, TIES))

    def _related(self, holdings: Callable[[Collection], pa.Table]) -> pa.Array:
        """For each item, the entries "QID:TID" of the items that it is tied to."""
        found = [pa.table({"qid": pa.array([], pa.string()), "entry": pa.array([], pa.string())})]
        for relation, outgoing in self._outgoing.items():
            incoming = [self._source.ties(relation.incoming, self.qids)] if relation.incoming else []
            # An item's own identifier must not come back as evidence.
            ties = pa.concat_tables([*outgoing, *incoming]).filter(pc.field("other") != pc.field("qid"))
            held = holdings(relation.collection).filter(pc.field("rank") != DEPRECATED)
            joined = ties.join(held, "other", "qid", join_type="inner")
            entries = pc.binary_join_element_wise(joined["other"], joined["tid"], ":")
            found.append(pa.table({"qid": joined["qid"], "entry": entries}))
        rows = pa.concat_tables(found).sort_by("entry")
        owners = lists.to_numpy(pc.index_in(rows["qid"], pa.array(self.qids, pa.string())))
        return lists.distinct(lists.group(lists.whole(rows["entry"]), owners, len(self.qids)))
