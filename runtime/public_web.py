"""Asking for a URL that came from a stranger, and so may not lead to this machine or its network."""

import ipaddress
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

from runtime.errors import cause_of
from runtime.http import open_client

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

# IPv6 ranges that carry an IPv4 address in their last four bytes: mapped, compatible, and NAT64.
_WRAPPING = [ipaddress.IPv6Network(network) for network in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
_ADDRESSES_TRIED = 2


class NoAnswer(Exception):
    """Its text is the cause."""


class NotPublic(NoAnswer):
    """Nothing was sent."""


def resolve(host: str) -> list[Address]:
    """The host's addresses, in the system's order of preference."""
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ipaddress.ip_address(each[4][0]) for each in found))


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _WRAPPING):
            return is_public(ipaddress.IPv4Address(address.packed[-4:]))
        if address.sixtofour or address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def open_guarded_client(timeout: float, **options: Any) -> httpx.Client:
    return open_client(
        timeout=timeout,
        follow_redirects=False,  # Each hop passes the guard.
        trust_env=False,  # A proxy would resolve the name again, and .netrc would give passwords away.
        # Connections and cookies are kept by address, which unrelated hosts share.
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        **options,
    )


def web_address(text: str) -> httpx.URL | None:
    """None for what is no web address. People often leave the "http://" out."""
    text = text.strip()
    try:
        url = httpx.URL(text if "://" in text or "@" in text.partition("/")[0] else f"http://{text}")
        is_sound = url.scheme in ("http", "https") and url.host and b"%" not in url.raw_host
        return url.copy_with(userinfo=b"") if is_sound and (url.port is None or 0 < url.port < 65536) else None
    except (httpx.InvalidURL, ValueError):
        return None


@contextmanager
def asked(
    client: httpx.Client, url: httpx.URL, seconds: float, *, allow_private: bool = False
) -> Iterator[httpx.Response]:
    """Yields the answer to one GET, with its body unread. The connection is cut after `seconds`."""
    end = time.monotonic() + seconds
    addresses = _addresses(url, allow_private)
    try:
        with ExitStack() as held:
            response = _connected(client, url, addresses, held.enter_context(_deadline(end)))
            held.callback(response.close)
            yield response
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise NoAnswer("timed out" if time.monotonic() >= end else cause_of(error)) from error
    if time.monotonic() >= end:  # A body of no stated length just ends where it is cut.
        raise NoAnswer("timed out")


def redirect_of(url: httpx.URL, response: httpx.Response) -> str | None:
    """The response's own URL names an address, and not the host."""
    if not response.has_redirect_location:
        return None
    target = url.join(response.headers["Location"])
    return str(target) if target.host else f"{target.scheme}://"  # Else "tel:80" would pass for a host and a port.


def _addresses(url: httpx.URL, allow_private: bool) -> list[Address]:
    try:
        addresses = resolve(url.raw_host.decode())
    except (OSError, UnicodeError) as error:
        missing = isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME
        raise NoAnswer("no such host" if missing else cause_of(error)) from error
    if not allow_private and not all(map(is_public, addresses)):
        raise NotPublic("not a public address")
    return addresses[:_ADDRESSES_TRIED]


def _connected(client: httpx.Client, url: httpx.URL, addresses: list[Address], trace: object) -> httpx.Response:
    """The request goes to the very address that was checked, since a second look-up could give another."""
    failure = "no address"
    for address in addresses:
        request = client.build_request(
            "GET",
            url.copy_with(host=str(address)),
            headers={"Host": url.netloc.decode()},
            extensions={"sni_hostname": url.raw_host.decode(), "trace": trace},
        )
        try:
            return client.send(request, stream=True)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            failure = cause_of(error)
    raise NoAnswer(failure)


@contextmanager
def _deadline(end: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Yields a trace function for httpx, whose own timeouts never end an answer that comes a byte at a time."""

    def hang_up(connection: socket.socket) -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def trace(event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            # TLS takes the socket itself over.
            connection = held.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(end - time.monotonic(), hang_up, [connection])
            held.callback(timer.cancel)
            timer.start()

    with ExitStack() as held:
        yield trace
