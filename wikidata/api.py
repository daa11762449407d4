"""Reading from the Action API."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import httpx
import orjson

from runtime.errors import CatalinkError
from runtime.http import TryAgain, check_status, open_client, retrying
from runtime.progress import note
from wikidata.settings import WikidataSettings

Json: TypeAlias = dict[str, Any]

EVERYTHING = "info|labels|aliases|descriptions|claims|sitelinks"

_PASSING_CODES = ("ratelimited", "readonly", "internal_api_error")
_LAG_PAUSE = 5  # seconds, where the server names none
_LONG_WAIT = 60


class ApiError(CatalinkError):
    """A refusal, which the API sends under status 200."""

    def __init__(self, error: Json) -> None:
        self.code = str(error.get("code"))
        reason = " ".join(str(error.get("info", "")).split())[:300]
        super().__init__(f"Wikidata's API refused the request: {reason} ({self.code})")


def open_paced_client() -> httpx.Client:
    """An anonymous client that names the operator, and waits rather than pass the rate limit."""
    limit = WikidataSettings.load().requests_per_minute
    sent: deque[float] = deque()

    def pace(_request: httpx.Request) -> None:
        if len(sent) == limit:
            time.sleep(max(sent.popleft() + 60 - time.monotonic(), 0))
        sent.append(time.monotonic())

    return open_client(needs_contact=True, event_hooks={"request": [pace]})


def call(client: httpx.Client, parameters: Mapping[str, str]) -> Json:
    """The reply to a request that is safe to repeat. Waits out lag, rate limits and passing faults."""
    settings = WikidataSettings.load()
    sent = {"format": "json", "maxlag": str(settings.read_maxlag), **parameters}
    what = f"cannot read from {settings.api_url}"
    started = time.monotonic()
    told = False
    while True:
        reply, asked = retrying(what, lambda: _attempt(client, settings.api_url, sent, what))
        if "error" not in reply:
            return reply
        if reply["error"].get("code") != "maxlag":
            raise ApiError(reply["error"])
        pause = int(asked) if asked.isdecimal() else _LAG_PAUSE
        waited = time.monotonic() - started + pause
        if waited > settings.lag_patience:
            raise CatalinkError(f"{what}: its servers still lag after {settings.lag_patience:.0f} s")
        if waited >= _LONG_WAIT and not told:
            note("Wikidata's servers lag; waiting for them to catch up")
            told = True
        time.sleep(pause)


def query(client: httpx.Client, part: str, parameters: Mapping[str, str]) -> tuple[Any, dict[str, str]]:
    """One part of the reply to `action=query`, and the parameters that continue it, if any."""
    reply = call(client, {"action": "query", **parameters})
    # The API only warns of a module that it lacks, which must not pass for an empty answer.
    if part not in (reply.get("query") or ()):
        raise CatalinkError(f"{WikidataSettings.load().api_url} left the {part} out of its reply")
    return reply["query"][part], reply.get("continue", {})


def get_entities(client: httpx.Client, ids: Iterable[str], props: str = EVERYTHING) -> Iterator[tuple[str, Json]]:
    """Each distinct id with its entity's JSON, in order.

    A deleted item's JSON has the key `missing`. A merged item's is that of the item it went into, with
    that item's `id`.
    """
    wanted, size = list(dict.fromkeys(ids)), WikidataSettings.load().ids_per_request
    for start in range(0, len(wanted), size):
        yield from _get_batch(client, wanted[start : start + size], props)


def _get_batch(client: httpx.Client, ids: list[str], props: str) -> Iterator[tuple[str, Json]]:
    try:
        found = call(client, {"action": "wbgetentities", "ids": "|".join(ids), "props": props}).get("entities") or {}
    except ApiError as error:
        if error.code != "no-such-entity":
            raise
        # One id that cannot exist, such as a mistyped Q9999999999, fails the whole call.
        found = {ids[0]: {"id": ids[0], "missing": ""}} if len(ids) == 1 else {}
    for each in ids:
        if each in found:
            yield each, found[each]
        elif len(ids) > 1:  # A reply drops what does not fit its size limit, and a second id of one item.
            yield from _get_batch(client, [each], props)
        else:
            raise CatalinkError(f"Wikidata's API left {each} out of its reply")


def _attempt(client: httpx.Client, url: str, parameters: Mapping[str, str], what: str) -> tuple[Json, str]:
    response = client.get(url, params=parameters)
    reply, asked = reply_of(response, what)
    if str(code := reply.get("error", {}).get("code")).startswith(_PASSING_CODES):
        raise TryAgain(code, int(asked) if asked.isdecimal() else None)
    return reply, asked


def reply_of(response: httpx.Response, what: str) -> tuple[Json, str]:
    """The JSON, and the header Retry-After. Raises `TryAgain` for a reply that is not whole."""
    asked = response.headers.get("Retry-After", "")
    check_status(response.status_code, asked, what)
    try:
        reply = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        reply = None
    if not isinstance(reply, dict) or not isinstance(reply.get("error", {}), dict):
        raise TryAgain("the reply is cut off, or is not the API's JSON")
    return reply, asked
