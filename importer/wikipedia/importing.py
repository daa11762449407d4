"""Importing one language's Wikipedia, from the dumps given or from the newest that Wikimedia publishes."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from importer.downloads import clear_old_dumps, download
from importer.wikipedia.building import Build
from importer.wikipedia.dumps import sort_dumps
from importer.wikipedia.sitelinks import stored_items
from importer.wikipedia.source import newest
from runtime.errors import CatalinkError, explained
from runtime.files import emptied
from runtime.fingerprints import fingerprint, of_stamps
from runtime.http import open_client
from runtime.progress import note
from store.anchors import Dictionary, dictionary_path, language_code
from store.database import Store

Facts = dict[str, Any]


def import_wikipedia(store: Store, language: str, dumps: Sequence[Path] = (), force: bool = False) -> Facts | None:
    """Returns what `importer status` shows of the new dictionary, or None if nothing has changed."""
    language = language_code(language)
    with store.lock(f"import_wikipedia_{language}", f"importing the Wikipedia of {language}"):
        current: Facts = {}
        with suppress(CatalinkError):
            current = Dictionary(store, language).facts
        if not dumps:
            return _import_newest(store, language, current, force)
        paths = [Path(path) for path in dumps]
        # Without page_props the QIDs come from the items in the store, so new items are a change too.
        items = [] if sort_dumps(paths, language).page_props else [each.token for each in stored_items(store)]
        version = fingerprint(sorted(set(map(of_stamps, paths))), items)
        if current.get("version") == version and not force:
            return None
        origin = {"version": version, "sources": [str(path.absolute()) for path in paths], "source_date": None}
        return _build(store, language, paths, origin)


def _import_newest(store: Store, language: str, current: Facts, force: bool) -> Facts | None:
    folder = store.home / "dumps" / f"wikipedia_{language}"
    with open_client() as client:
        offers = newest(client, language)
        version, day = fingerprint([(each.name, each.version) for each in offers]), f"{offers[0].date:%Y-%m-%d}"
        if current.get("version") == version and not force:
            return None
        if day < (current.get("source_date") or ""):
            raise CatalinkError(
                f"{offers[0].url} is of {day}, and the imported dump of {current['source_date']} is newer; "
                "to go back to an older dump, give it with --dump"
            )
        clear_old_dumps(offers, folder)
        paths = [download(client, offer, folder) for offer in offers]
    origin = {"version": version, "sources": [offer.url for offer in offers], "source_date": day}
    try:
        return _build(store, language, paths, origin)
    except CatalinkError as error:
        # A broken download must not be used again. A full disk or a lost cluster is no reason to fetch 25 GB anew.
        for path in paths:
            if str(path) in str(error):
                path.unlink(missing_ok=True)
        raise


def _build(store: Store, language: str, paths: Sequence[Path], origin: Facts) -> Facts:
    dumps, path = sort_dumps(paths, language), dictionary_path(store, language)
    scratch = path.with_suffix(".scratch")
    with explained(f"cannot write {path}", OSError), emptied(scratch):
        scratch.mkdir(parents=True)
        build = Build(store, language, scratch)
        facts = build.run(dumps) | origin
        facts |= {"token": secrets.token_hex(8), "imported_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        build.writer.publish(path, facts)
    if not facts["with_qid"]:
        note("No page has a QID: also give Wikipedia's page_props or a JSON dump of Wikidata with --dump")
    return facts
