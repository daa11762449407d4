"""From a source into the store: items, holdings, the hierarchy and redirects, all in one step."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from records.catalogs import NO_PROPERTY, Collection, Entity
from records.identifiers import are_identifiers
from runtime.errors import CatalinkError
from runtime.files import emptied
from runtime.fingerprints import of_content
from runtime.progress import note
from runtime.skipped import describe_skipped, refuse_if_mostly_bad
from store.database import Store
from store.derived import Columns, batch_writer
from store.models import Import
from store.pairs import table_of
from store.parts import ITEM_REDIRECTS, SUBCLASSES, Part, holdings_of, items_of
from store.reading import is_readable, read_part
from store.writing import Replacement, replacing
from wikidata.hierarchy import updated_hierarchy
from wikidata.items import LIVE, fetched_ids
from wikidata.selection import Selection
from wikidata.source import HOLDINGS, Source

# From one whole dump to the next, far fewer than this share of holders are deleted or merged.
_MOST_LOST_HOLDINGS = 0.05


@contextmanager
def reading_wikidata(store: Store) -> Iterator[Path]:
    """One reader at a time, since all entities share the hierarchy. Yields an empty scratch folder."""
    scratch = store.home / "scratch" / "wikidata"
    with store.lock("wikidata", "reading Wikidata"), emptied(scratch):
        yield scratch


def store_items(store: Store, source: Source, entities: Sequence[Entity], scratch: Path) -> list[Import]:
    """The import of each entity that has items. A part that has not changed keeps its token."""
    selections = _not_empty([Selection(source, each, fetched_ids(store, each)) for each in entities], source)
    refuse_if_mostly_bad(source.name, sum(len(each.qids) for each in selections), source.skipped)
    statements = cache(source.holdings)

    @cache
    def holdings(collection: Collection) -> pa.Table:
        if collection.property == NO_PROPERTY:
            return HOLDINGS.empty_table()
        return _holdings_in(statements(collection.property), collection)

    occupations = {qid for selection in selections for qid in selection.occupations}
    with replacing(store) as replacement:
        writer = _Writer(store, replacement, source, scratch)
        imports = [writer.write(items_of(each.entity), each.records(holdings), source.skipped) for each in selections]
        for collection in dict.fromkeys(each.entity.collection for each in selections):
            part, held = holdings_of(collection), holdings(collection)
            writer.write(part, [held if source.is_live else _with_those_left_out(held, _earlier(store, part), source)])
        writer.write(SUBCLASSES, [updated_hierarchy(_earlier(store, SUBCLASSES), source, occupations)])
        if source.is_live:
            writer.write(ITEM_REDIRECTS, [_redirects(_earlier(store, ITEM_REDIRECTS), source.redirects, selections)])
    return imports


class _Writer:
    def __init__(self, store: Store, replacement: Replacement, source: Source, scratch: Path) -> None:
        self._store, self._replacement, self._source, self._scratch = store, replacement, source, scratch

    def write(self, part: Part, batches: Iterable[pa.Table], skipped: Mapping[str, int] | None = None) -> Import:
        """The rows go to a file first, whose hash tells whether the store has them already."""
        path = self._scratch / f"{part.name}.arrow"
        with batch_writer(path, part.model.arrow_schema()) as put_aside:
            for batch in batches:
                put_aside(batch)
        details = {LIVE: self._source.is_live, "sha256": of_content(path)}
        stored = self._store.current(part)
        if stored and stored.details == details and is_readable(self._store, stored):
            return stored
        return self._replacement.write(
            part,
            Columns(path).batches(),
            source=self._source.name,
            source_date=self._source.date,
            skipped=skipped,
            details=details,
        )


def _earlier(store: Store, part: Part) -> pa.Table:
    """The stored rows. Their loss must not stop the import that replaces them."""
    if (stored := store.current(part)) and not is_readable(store, stored):
        note(f"The stored {part.name} are lost, and this import starts them anew")
        return part.model.arrow_schema().empty_table()
    return read_part(store, part)


def _not_empty(selections: list[Selection], source: Source) -> list[Selection]:
    """No items is a wrong file or a wrong endpoint, and must not wipe out the stored ones."""
    empty = ", ".join(str(each.entity) for each in selections if not each.qids)
    if not any(each.qids for each in selections):
        reasons = f" ({describe_skipped(source.skipped)})" if source.skipped else ""
        raise CatalinkError(f"{source.name} has no items for {empty}{reasons}")
    if empty:
        note(f"{source.name} has no items for {empty}; what is stored for those stays")
    return [each for each in selections if each.qids]


def _holdings_in(statements: pa.Table, collection: Collection) -> pa.Table:
    return _ordered(statements.filter(are_identifiers(statements["tid"], collection)))


def _with_those_left_out(held: pa.Table, stored: pa.Table, source: Source) -> pa.Table:
    """An extract of the dump must not free the identifiers of all the items that it lacks."""
    left_out = stored.filter(pc.invert(pc.is_in(stored["qid"], pc.unique(held["qid"]))))
    if len(left_out) <= _MOST_LOST_HOLDINGS * len(stored):
        return held
    note(f"{source.name} seems to be an extract: {len(left_out):,} identifiers of other items stay taken")
    return _ordered(pa.concat_tables([held, left_out]))


def _ordered(holdings: pa.Table) -> pa.Table:
    names = holdings.column_names
    return holdings.group_by(names).aggregate([]).sort_by([(name, "ascending") for name in names])


def _redirects(stored: pa.Table, met: Mapping[str, str], selections: list[Selection]) -> pa.Table:
    """Each points at the last survivor of its chain. A merge that was undone is dropped."""
    alive = {*met.values(), *(qid for selection in selections for qid in selection.qids)}
    old = zip(stored["old_id"].to_pylist(), stored["new_id"].to_pylist(), strict=True)
    redirects = {merged: met.get(survivor, survivor) for merged, survivor in old if merged not in alive}
    return table_of(sorted({**redirects, **met}.items()), stored.schema)
