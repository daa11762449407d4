"""Importing a catalog, from the dumps given or from the newest that it publishes."""

from collections.abc import Sequence
from pathlib import Path

from importer.adapters import adapter_for
from importer.downloads import clear_old_dumps, download
from importer.loading import Dump, load_dumps
from importer.offers import Offer
from records.catalogs import Catalog, built_in_catalogs, get_catalog
from runtime.errors import CatalinkError
from runtime.http import open_client
from store.database import DEMO, Store
from store.models import Import
from store.reading import is_imported


def import_catalog(store: Store, catalog_name: str, dumps: Sequence[Path] = (), force: bool = False) -> list[Import]:
    """Import the dumps, or download the newest. Returns the new imports: none if nothing has changed."""
    if catalog_name.lower() not in built_in_catalogs():
        from importer.table.importing import import_table

        return import_table(store, catalog_name, dumps, force=force)
    catalog = get_catalog(catalog_name)
    with store.lock(f"import_{catalog.name}", f"importing {catalog.name}"):
        if dumps:
            return load_dumps(store, catalog, [Dump(Path(path)) for path in dumps], force)
        if store.fact(DEMO):
            raise CatalinkError("the demo's store takes no download; point CATALINK_HOME at another folder")
        return _import_newest(store, catalog, force)


def _import_newest(store: Store, catalog: Catalog, force: bool) -> list[Import]:
    folder, stored = store.home / "dumps" / catalog.name, store.imports(catalog.name)
    with open_client() as client:
        offers = adapter_for(catalog).newest(client)
        changed = [offer for offer in offers if force or not is_imported(store, offer.url, offer.version)]
        for offer in changed:
            _refuse_if_older(offer, stored)
        clear_old_dumps(offers, folder)
        dumps = [Dump(download(client, offer, folder), offer) for offer in changed]
    try:
        return load_dumps(store, catalog, dumps, force)
    except CatalinkError:
        # With no checksum, only the import can show that a download is broken. It must not be used again.
        for dump in dumps:
            if dump.offer and not dump.offer.sha256:
                dump.path.unlink(missing_ok=True)
        raise


def _refuse_if_older(offer: Offer, stored: list[Import]) -> None:
    """A stale mirror, or a listing that is read only in part, must not turn the catalog back."""
    for each in stored:
        if each.details.get("kind") == offer.kind and offer.date and each.source_date and offer.date < each.source_date:
            raise CatalinkError(
                f"{offer.url} is of {offer.date:%Y-%m-%d}, and the imported dump of {each.source_date:%Y-%m-%d} "
                "is newer; to go back to an older dump, give it with --dump"
            )
