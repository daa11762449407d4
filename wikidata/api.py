"""Reading from the Action API."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import httpx
import msgspec
import orjson

from runtime.errors import CatalinkError, explained
from runtime.http import TryAgain, check_status, open_client, retrying, send_once
from runtime.progress import note
from wikidata.entity_json import Empty
from wikidata.settings import WikidataSettings

Json: TypeAlias = dict[str, Any]
Value = TypeVar("Value")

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


class _Message(msgspec.Struct):
    name: str


class _Error(msgspec.Struct):
    code: str
    messages: list[_Message] = []


class _Reply(msgspec.Struct):
    error: _Error | msgspec.UnsetType = msgspec.UNSET
    query: Json | Empty = ()
    entities: dict[str, Json] | Empty = ()
    login: Json = {}
    following: dict[str, str | int] = msgspec.field(default={}, name="continue")


class Pace:
    """Keeps a client's requests under Wikimedia's limit for any minute."""

    def __init__(self) -> None:
        self._limit = WikidataSettings.load().requests_per_minute
        self._sent: deque[float] = deque(maxlen=self._limit)

    def wait_for_room(self, requests: int) -> None:
        if (excess := len(self._sent) + min(requests, self._limit) - self._limit) > 0:
            time.sleep(max(self._sent[excess - 1] + 60 - time.monotonic(), 0))

    def __call__(self, _request: httpx.Request) -> None:
        self.wait_for_room(1)
        self._sent.append(time.monotonic())


def open_paced_client(pace: Pace | None = None, **options: Any) -> httpx.Client:
    """A client that names the operator, and waits rather than pass the rate limit."""
    return open_client(needs_contact=True, event_hooks={"request": [pace or Pace()]}, **options)


def checked(value: Value, layout: Any, what: str) -> Value:
    """The value as it is, if it has at least what the msgspec type `layout` asks for."""
    with explained(f"Wikidata's API gave {what} in an unknown layout", msgspec.ValidationError):
        msgspec.convert(value, layout)
    return value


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


def query(client: httpx.Client, part: str, layout: Any, parameters: Mapping[str, str]) -> tuple[Any, dict[str, str]]:
    """One part of the reply to `action=query`, and the parameters that continue it, if any."""
    reply = call(client, {"action": "query", **parameters})
    # The API only warns of a module that it lacks, which must not pass for an empty answer.
    if part not in (reply.get("query") or ()):
        raise CatalinkError(f"{WikidataSettings.load().api_url} left the {part} out of its reply")
    return checked(reply["query"][part], layout, f"the {part}"), reply.get("continue", {})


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
    response = send_once(client, "GET", url, what, params=parameters)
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
        msgspec.convert(reply, _Reply)
    except (orjson.JSONDecodeError, msgspec.ValidationError):
        raise TryAgain("the reply is cut off, or is not the API's JSON") from None
    return reply, asked
