"""The one HTTP client, and the one policy for trying again."""

import ssl
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from typing import Any, ClassVar, TypeVar

import httpx
import tenacity
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from runtime.errors import CatalinkError, cause_of, explained
from runtime.progress import note
from runtime.settings import General, Section, settings_file

Result = TypeVar("Result")

LARGEST_REPLY = 256 << 20  # of what is read whole; downloads go to the disk

_PASSING_STATUSES = {429, 500, 502, 503, 504}


class HttpSettings(Section):
    table: ClassVar[str] = "http"

    timeout: PositiveFloat = Field(90, description="Seconds to wait for a server.")
    attempts: PositiveInt = Field(6, description="How often a request is tried.")
    first_wait: NonNegativeFloat = Field(2, description="Seconds before the second attempt; it doubles with each.")
    # Discogs has asked for 3,359 s.
    longest_wait: NonNegativeFloat = Field(4000, description="The most seconds between two attempts.")


class TryAgain(Exception):
    """A failure that may pass. `wait` is how many seconds the server asked for."""

    def __init__(self, reason: str, wait: float | None = None) -> None:
        super().__init__(reason)
        self.wait = wait


class NotFound(CatalinkError):
    """HTTP 404."""


def user_agent(*, needs_contact: bool) -> str:
    """Wikimedia requires the operator's contact, and throttles hard without it."""
    contact = General.load().contact
    if needs_contact and not contact:
        raise CatalinkError(
            "Wikidata asks who runs this tool: set CATALINK_CONTACT to your e-mail address or user page, "
            f'or put contact = "..." in {settings_file()}'
        )
    product = f"catalink/{version('catalink')}"
    if not contact:
        return product
    # A header holds printable ASCII only.
    return f"{product} ({''.join(c if ' ' <= c <= '~' else _escaped(c) for c in contact)})"


def open_client(*, needs_contact: bool = False, **options: Any) -> httpx.Client:
    headers = {"User-Agent": user_agent(needs_contact=needs_contact)}
    defaults: dict[str, Any] = {
        "headers": headers,
        "timeout": HttpSettings.load().timeout,
        "follow_redirects": True,
        "verify": _certificates(options.get("trust_env", True)),
    }
    return httpx.Client(**(defaults | options))


def check_status(status: int, retry_after: str | None, what: str) -> None:
    """Raise `TryAgain` for a status that may pass, and `CatalinkError` for any other failure."""
    if status in _PASSING_STATUSES:
        raise TryAgain(f"HTTP {status}", _seconds(retry_after))
    if status >= 400:
        raise (NotFound if status == 404 else CatalinkError)(f"{what}: HTTP {status}")


def retrying(what: str, attempt: Callable[[], Result]) -> Result:
    """Call `attempt` until it raises neither `TryAgain` nor a network error, a bounded number of times."""
    settings = HttpSettings.load()

    def pause(state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        asked = error.wait if isinstance(error, TryAgain) else None
        if asked is None:
            return min(settings.first_wait * 2 ** (state.attempt_number - 1), settings.longest_wait)
        if asked > settings.longest_wait:
            raise CatalinkError(f"{what}: the server asks to wait {asked:.0f} s; try again after that")
        if asked >= 60:
            note(f"{what}: waiting {asked:.0f} s, as the server asks")
        return asked

    # A bad address or a loop of redirects would only fail again.
    lasting = (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects)
    passing = (TryAgain, httpx.RequestError)
    stop = tenacity.stop_after_attempt(settings.attempts)
    policy = tenacity.Retrying(retry=tenacity.retry_if_exception_type(passing), wait=pause, stop=stop, reraise=True)
    try:
        return policy(explained(what, *lasting)(attempt))
    except passing as error:
        raise CatalinkError(f"{what}: {cause_of(error)}, after {settings.attempts} attempts") from error


def request(client: httpx.Client, method: str, url: str, **options: Any) -> httpx.Response:
    """One successful response, read whole. Only for requests that are safe to repeat."""

    what = f"cannot get {url}"

    def attempt() -> httpx.Response:
        response = send_once(client, method, url, what, **options)
        check_status(response.status_code, response.headers.get("Retry-After"), what)
        return response

    return retrying(what, attempt)


def send_once(client: httpx.Client, method: str, url: str, what: str, **options: Any) -> httpx.Response:
    """The response, whatever its status, read whole."""
    with client.stream(method, url, **options) as response:
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > LARGEST_REPLY:
                raise CatalinkError(f"{what}: the reply is over the limit of {LARGEST_REPLY >> 20} MB")
    response.headers.pop("Content-Encoding", None)  # It is decoded already.
    return httpx.Response(
        response.status_code, headers=response.headers, content=bytes(content), request=response.request
    )


@cache
def _certificates(trust_env: bool) -> ssl.SSLContext:
    """Reading them costs more than a request does."""
    return httpx.create_ssl_context(trust_env=trust_env)


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None


def _escaped(char: str) -> str:
    return "".join(f"%{byte:02X}" for byte in char.encode())
