"""An item's label, description and image, for a person who is waiting."""

import threading
import time
from dataclasses import dataclass
from urllib.parse import quote, unquote

from runtime.errors import CatalinkError
from wikidata.entity_json import is_qid
from wikidata.sparql import QueryService

_PATIENCE_SECONDS, _TURN_SECONDS = 3, 0.5
# The service bans a client that goes on after its refusals.
_REST_SECONDS = 300
_KEPT, _KEPT_SECONDS = 10_000, 86_400
_TERMS = {"label": "<http://www.w3.org/2000/01/rdf-schema#label>", "description": "schema:description"}
_FILE_PATH = "commons.wikimedia.org/wiki/Special:FilePath/"
_THUMBNAIL_WIDTH = 250


@dataclass(frozen=True)
class ItemSummary:
    label: str | None
    description: str | None
    image: str | None  # a thumbnail's URL
    image_page: str | None  # where its author and licence are


class Summaries:
    """Sends one query at a time, and keeps the answers for a day."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], tuple[float, ItemSummary]] = {}
        self._turn, self._rests_until = threading.Lock(), 0.0

    def of(self, qid: str, language: str) -> ItemSummary | None:
        """None while the service is slow or out of reach, or no contact is set. A late answer serves the next call."""
        key = qid, language
        if is_qid(qid) and self._is_due(key) and self._turn.acquire(timeout=_TURN_SECONDS):
            asking = threading.Thread(target=self._ask, args=(key,), daemon=True)
            asking.start()
            asking.join(_PATIENCE_SECONDS)
        return self._kept.get(key, (0, None))[1]

    def _is_due(self, key: tuple[str, str]) -> bool:
        return time.monotonic() >= max(self._rests_until, self._kept.get(key, (0, None))[0])

    def _ask(self, key: tuple[str, str]) -> None:
        try:
            if self._is_due(key):  # The last to have the turn may have asked the same.
                self._kept[key] = time.monotonic() + _KEPT_SECONDS, _query(*key)
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
        except CatalinkError:
            self._rests_until = time.monotonic() + _REST_SECONDS
        finally:
            self._turn.release()


def _query(qid: str, language: str) -> ItemSummary:
    # Many names are given only under "mul", for all languages at once.
    languages = list(dict.fromkeys([quote(language, safe=""), "mul", "en"]))
    wanted = ", ".join(f'"{each}"' for each in languages)
    in_those = f"BIND(LANG(?value) AS ?tag) FILTER(?tag IN ({wanted}))"
    patterns = [
        f'{{ wd:{qid} {predicate} ?value BIND("{kind}" AS ?kind) {in_those} }}' for kind, predicate in _TERMS.items()
    ]
    patterns.append(f'{{ wd:{qid} wdt:P18 ?value BIND("image" AS ?kind) }}')
    rows = QueryService().select(("kind", "tag", "value"), "\nUNION ".join(patterns), can_split=False)
    found = {(kind, tag): value for kind, tag, value in sorted(rows, reverse=True)}
    label, description = (
        next((found[kind, each] for each in languages if (kind, each) in found), None) for kind in _TERMS
    )
    if not (name := quote(unquote(found.get(("image", ""), "").partition(_FILE_PATH)[2]), safe="")):
        return ItemSummary(label, description, None, None)
    image = f"https://{_FILE_PATH}{name}?width={_THUMBNAIL_WIDTH}"
    return ItemSummary(label, description, image, f"https://commons.wikimedia.org/wiki/File:{name}")
