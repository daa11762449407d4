"""Checking the URLs of a catalog's stored records."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from importer.settings import UrlCheckSettings
from importer.url_check.probe import Outcome, probe
from importer.url_check.schedule import check_all
from records import lists
from records.catalogs import Catalog
from runtime.errors import CatalinkError
from runtime.progress import step
from runtime.public_web import open_guarded_client
from store.database import Store
from store.parts import records_of
from store.reading import open_columns

Known = Callable[[str], Outcome | None]


class Checked(NamedTuple):
    url: str
    collection: str
    id: str
    verdict: str
    detail: str


def check_urls(
    store: Store,
    catalog: Catalog,
    known: Known = lambda url: None,
    *,
    limit: int | None = None,
    allow_private: bool = False,
) -> Iterator[Checked]:
    """A row for each URL of each record. A URL that several records hold is asked for once, and a known one never."""
    return _checked(_holders(store, catalog, limit), known, UrlCheckSettings.load(), allow_private)


def _checked(
    holders: dict[str, list[tuple[str, str]]], known: Known, settings: UrlCheckSettings, allow_private: bool
) -> Iterator[Checked]:
    with open_guarded_client(settings.timeout) as client, step("Checking URLs", len(holders)) as advance:
        earlier = ((url, outcome) for url in holders if (outcome := known(url)))
        others = (url for url in holders if not known(url))
        found = check_all(others, partial(probe, client, allow_private=allow_private), settings)
        for url, outcome in chain(earlier, found):
            advance(1)
            yield from (Checked(url, *holder, outcome.verdict, outcome.detail) for holder in holders[url])


def _holders(store: Store, catalog: Catalog, limit: int | None) -> dict[str, list[tuple[str, str]]]:
    """The collection and identifier of the records that hold each URL."""
    imports = [stored for each in catalog.collections.values() if (stored := store.current(records_of(each)))]
    if not imports:
        raise CatalinkError(f"{catalog.name} is not imported; run `importer import {catalog.name}` first")
    holders: dict[str, list[tuple[str, str]]] = {}
    for stored in (each for each in imports if each.filled.get("urls")):
        for batch in open_columns(store, stored).batches(["urls"]):
            for url, identifier in _pairs(batch):
                if url not in holders and len(holders) == limit:
                    return holders
                holders.setdefault(url, []).append((stored.part, identifier))
    return holders


def _pairs(batch: pa.Table) -> Iterator[tuple[str, str]]:
    urls, owners = lists.flatten(batch["urls"])
    return zip(urls.to_pylist(), batch["id"].take(owners).to_pylist(), strict=True)
