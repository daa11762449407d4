"""One request for one URL, and what its answer means."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

from importer.settings import UrlCheckSettings
from importer.url_check import guard
from runtime.errors import cause_of
from runtime.http import open_client

ALIVE, DEAD, UNKNOWN, REFUSED, INVALID = "alive", "dead", "unknown", "refused", "invalid"

_GONE = {404, 410}
_ADDRESSES_TRIED = 2
_TIMEOUTS_PER_ANSWER = 3


@dataclass(frozen=True)
class Outcome:
    verdict: str
    detail: str
    redirect: str | None = None
    asks_for_rest: bool = False


def open_probe_client(settings: UrlCheckSettings, **options: Any) -> httpx.Client:
    return open_client(
        timeout=settings.timeout,
        follow_redirects=False,  # Each hop passes the guard, and waits for its own host's turn.
        trust_env=False,  # A proxy would resolve the name again, and .netrc would give passwords away.
        # Connections and cookies are kept by address, which unrelated hosts share.
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        **options,
    )


def web_address(text: str) -> httpx.URL | None:
    """None for what is no web address. Catalogs hold many that lack their "http://"."""
    text = text.strip()
    try:
        url = httpx.URL(text if "://" in text or "@" in text.partition("/")[0] else f"http://{text}")
        is_sound = url.scheme in ("http", "https") and url.host and b"%" not in url.raw_host
        return url.copy_with(userinfo=b"") if is_sound and (url.port is None or 0 < url.port < 65536) else None
    except (httpx.InvalidURL, ValueError):
        return None


def probe(client: httpx.Client, url: httpx.URL, *, allow_private: bool) -> Outcome:
    try:
        addresses = guard.resolve(url.raw_host.decode())
    except (OSError, UnicodeError) as error:
        # A machine that is offline is told the same of every name, so this alone proves nothing.
        missing = isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME
        return Outcome(UNKNOWN, "no such host" if missing else cause_of(error))
    if not allow_private and not all(map(guard.is_public, addresses)):
        return Outcome(REFUSED, "not a public address")
    failure = "no address"
    for address in addresses[:_ADDRESSES_TRIED]:
        try:
            return _ask(client, url, address)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            failure = cause_of(error)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            return Outcome(UNKNOWN, cause_of(error))
    return Outcome(UNKNOWN, failure)


def _ask(client: httpx.Client, url: httpx.URL, address: guard.Address) -> Outcome:
    """The request goes to the very address that was checked, since a second look-up could give another."""
    # Many servers answer HEAD wrongly. The body is never read.
    with (
        _deadline(_TIMEOUTS_PER_ANSWER * (client.timeout.read or 0)) as trace,
        client.stream(
            "GET",
            url.copy_with(host=str(address)),
            headers={"Host": url.netloc.decode()},
            extensions={"sni_hostname": url.raw_host.decode(), "trace": trace},
        ) as response,
    ):
        status, detail = response.status_code, f"HTTP {response.status_code}"
        if response.has_redirect_location:
            return Outcome(UNKNOWN, "too many redirects", str(url.join(response.headers["Location"])))
        if response.is_success:
            return Outcome(ALIVE, detail)
        asks_for_rest = status == httpx.codes.TOO_MANY_REQUESTS or "Retry-After" in response.headers
        return Outcome(DEAD if status in _GONE else UNKNOWN, detail, asks_for_rest=asks_for_rest)


@contextmanager
def _deadline(seconds: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Yields a trace function for httpx, whose own timeouts never end an answer that comes a byte at a time."""

    def hang_up(connection: socket.socket) -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def trace(event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            # TLS takes the socket itself over.
            connection = held.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(seconds, hang_up, [connection])
            held.callback(timer.cancel)
            timer.start()

    with ExitStack() as held:
        yield trace
