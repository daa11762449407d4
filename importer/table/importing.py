"""Importing a table, and remembering how."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import httpx
import msgspec

from importer.adapters import Supply
from importer.loading import Dump, load_dumps
from importer.offers import Offer
from importer.table.declaring import Choices, declare
from importer.table.mapping import map_columns, show_mapping
from importer.table.reading import read_records
from records.catalogs import all_catalogs, own_catalog
from records.own_catalogs import Declaration, declarations, save_declaration
from records.tables import read_table
from runtime.errors import CatalinkError
from runtime.progress import note
from store.database import Store
from store.models import Import
from store.parts import items_of, records_of


def import_table(
    store: Store, name: str, dumps: Sequence[Path] = (), choices: Choices | None = None, force: bool = False
) -> list[Import]:
    """The new import, or none if neither the table nor the choices have changed. A failure changes nothing."""
    name, choices = name.lower(), choices or Choices()
    earlier = declarations().get(name)
    if not earlier and not (dumps and choices.kind):
        raise CatalinkError(
            f"unknown catalog {name!r}; choose from {', '.join(all_catalogs())}, "
            "or give a table of your own with --dump and --kind"
        )
    if len(dumps) > 1:
        raise CatalinkError(f"{name} is one table; give --dump once")
    path = Path(earlier.table if earlier and not dumps else dumps[0])
    adapter = _TableAdapter(name, declare(name, path, choices, earlier))
    with store.lock(f"import_{name}", f"importing {name}"):
        if earlier:
            _check_change(store, name, earlier, adapter.declaration)
        changed, catalog = adapter.declaration != earlier, own_catalog(name, adapter.declaration)
        imports = load_dumps(store, catalog, [Dump(path, read_as=name)], force or changed, adapter)
        if imports:
            save_declaration(name, adapter.declaration)
    return imports


class _TableAdapter:
    """See `importer.adapters.Adapter`. Once the table is read, `declaration` has the inferred columns too."""

    def __init__(self, name: str, declaration: Declaration) -> None:
        self._name, self.declaration = name, declaration

    def newest(self, client: httpx.Client) -> list[Offer]:
        return []

    def identify(self, path: Path) -> str:
        return "table"

    def read(self, path: Path, scratch: Path) -> Iterator[Supply]:
        table = read_table(path, sheet=self.declaration.sheet)
        columns = map_columns(table, self.declaration)
        show_mapping(table, columns)
        self.declaration = msgspec.structs.replace(self.declaration, columns=columns)
        found = read_records(table, self.declaration)
        (collection,) = own_catalog(self._name, self.declaration).collections.values()
        yield Supply(records_of(collection), found.batches(), found.skipped, skipped_details=found.unread)


def _check_change(store: Store, name: str, earlier: Declaration, wanted: Declaration) -> None:
    """Items, verdicts and logged edits are all about one kind of thing, and one property."""
    (entity,) = own_catalog(name, earlier).entities.values()
    if not store.current(items_of(entity)):
        return
    if wanted.kind != earlier.kind or earlier.property not in (None, wanted.property):
        raise CatalinkError(
            f"{name} has Wikidata items stored for --kind {earlier.kind}"
            f"{f' --property {earlier.property}' if earlier.property else ''}, which can no longer change; "
            "import the table under another name"
        )
    if own_catalog(name, wanted).entities[entity.name].selection != entity.selection:
        note(f"The stored items date from before this change; run `importer wikidata {entity}` again.")
