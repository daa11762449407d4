"""Mix'n'match's two calls: download a catalog, and import entries into one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx
import msgspec
from pydantic import Field, PositiveInt

from records.catalogs import Entity, get_entity
from runtime.errors import CatalinkError, explained
from runtime.http import open_client, request
from runtime.settings import Section
from wikidata.api import Json
from wikidata.entity_json import is_qid
from wikidata.settings import Endpoint

# User 0 marks a preliminary match; 3 and 4 are the service's own matchers and its copy from Wikidata.
_MACHINES = (0, 3, 4)
_ENTRIES_PER_PAGE = 100_000


class MixnmatchSettings(Section):
    table: ClassVar[str] = "mixnmatch"

    url: Endpoint = Field("https://mix-n-match.toolforge.org", description="Where Mix'n'match is.")
    catalogs: dict[str, PositiveInt] = Field(
        {}, description='The numbers of your own catalogs there, like `{ "discogs band" = 77 }`.'
    )


@dataclass(frozen=True)
class Entry:
    tid: str
    q: int | None  # 0 is "not applicable", and -1 "not on Wikidata"
    user: int
    description: str

    @property
    def qid(self) -> str | None:
        return f"Q{self.q}" if self.q and self.q > 0 else None

    @property
    def is_settled(self) -> bool:
        return self.q is not None and (self.user > 0 or not self.qid)

    @property
    def is_decided_by_person(self) -> bool:
        return self.q is not None and self.user not in _MACHINES


class _Row(msgspec.Struct):
    """Every value may come as text, and NULL as the empty one."""

    external_id: str | int
    q: str | int | None
    mnm_user_id: str | int | None
    description: str | None = None


def own_catalogs() -> dict[Entity, int]:
    found = {}
    for key, number in MixnmatchSettings.load().catalogs.items():
        if len(words := key.split()) != 2:
            raise CatalinkError(f'bad setting catalogs under [mixnmatch]: {key!r} is not like "discogs band"')
        found[get_entity(*words)] = number
    if len({(number, entity.collection) for entity, number in found.items()}) > len(set(found.values())):
        raise CatalinkError("bad setting catalogs under [mixnmatch]: one number holds two kinds of identifier")
    return found


def download(number: int) -> Iterator[Entry]:
    query = {"query": "download2", "catalogs": number, "format": "json", "columns": '{"exturl":1}'}
    offset = 0
    with open_client() as client:
        while True:
            rows = _call(client, "GET", "api.php", params={**query, "limit": _ENTRIES_PER_PAGE, "offset": offset})
            with explained(f"cannot read Mix'n'match's catalog {number}", KeyError, ValueError):
                entries = list(
                    map(_entry, msgspec.convert(rows["data"] if isinstance(rows, dict) else rows, list[_Row]))
                )
            yield from entries
            if len(entries) < _ENTRIES_PER_PAGE:
                return
            offset += len(entries)


def import_entries(number: int, entries: list[Json]) -> list[str]:
    """Add or update the entries, and return the service's complaints. No entry is ever deleted."""
    body = {"catalog_id": number, "mode": "add_replace", "entries": entries}
    with open_client(follow_redirects=False) as client:
        reply = _call(client, "POST", "api/v1/import_catalog", json=body)
    with explained("cannot read Mix'n'match's reply", KeyError, TypeError):
        return [str(error) for error in reply["data"]["errors"]]


def _call(client: httpx.Client, method: str, path: str, **options: Any) -> Any:
    url = f"{MixnmatchSettings.load().url.rstrip('/')}/{path}"
    with explained(f"{url} did not answer in JSON", ValueError, RecursionError):
        reply = request(client, method, url, **options).json()
    if isinstance(reply, dict) and reply.get("status") != "OK":
        raise CatalinkError(f"Mix'n'match refused the request: {str(reply.get('status'))[:300]!r}")
    return reply


def _entry(row: _Row) -> Entry:
    q = "" if row.q is None else str(row.q).removeprefix("Q")
    entry = Entry(str(row.external_id), int(q) if q else None, int(row.mnm_user_id or 0), row.description or "")
    if entry.qid and not is_qid(entry.qid):
        raise ValueError(f"{entry.qid[:20]} is no item")
    return entry
