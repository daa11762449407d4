"""Checking many URLs at once, with one request at a time to each host and a pause between them."""

import heapq
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import httpx

from importer.settings import UrlCheckSettings
from importer.url_check.probe import INVALID, UNKNOWN, Outcome
from runtime.public_web import web_address

_MOST_REDIRECTS = 10
# IMDb's robots.txt bars scripts.
_BARRED = {"imdb.com": Outcome(UNKNOWN, "not asked: the host bars scripts")}
_SECOND_LEVELS = {"ac", "co", "com", "edu", "gov", "ne", "net", "or", "org"}
_RESTING = Outcome(UNKNOWN, "not asked: the host has asked for a rest")


class _Hop(NamedTuple):
    original: str
    target: str
    redirects: int = 0


def check_all(
    urls: Iterable[str], probe: Callable[[httpx.URL], Outcome], settings: UrlCheckSettings
) -> Iterator[tuple[str, Outcome]]:
    """Each URL with its outcome, as they become known."""
    queues = _Queues(settings.host_delay)
    for url in urls:
        yield from queues.add(_Hop(url, url))
    running: dict[Future[Outcome], tuple[str, _Hop]] = {}
    with ThreadPoolExecutor(settings.connections) as pool:
        while running or queues.next_turn() is not None:
            while len(running) < settings.connections and queues.next_turn() == 0:
                host, hop, target = queues.take()
                running[pool.submit(probe, target)] = host, hop
            pause = queues.next_turn() if len(running) < settings.connections else None
            if not running:
                time.sleep(pause or 0)
            for done in wait(running, pause, FIRST_COMPLETED).done:
                yield from queues.finish(*running.pop(done), done.result())


class _Queues:
    """Each host's hops. A host with a queue is either being asked or waiting for its turn, never both."""

    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._hops: dict[str, deque[_Hop]] = {}
        self._turns: list[tuple[float, str]] = []
        self._free_at: dict[str, float] = {}
        self._closed = dict(_BARRED)

    def add(self, hop: _Hop) -> Iterator[tuple[str, Outcome]]:
        """Yields the outcome of a hop that needs no request."""
        if not (url := web_address(hop.target)):
            yield hop.original, Outcome(INVALID, "redirects to no web address" if hop.redirects else "no web address")
            return
        host = _site(url)
        if host in self._closed:
            yield hop.original, self._closed[host]
            return
        if host not in self._hops:
            self._hops[host] = deque()
            heapq.heappush(self._turns, (self._free_at.get(host, 0), host))
        self._hops[host].append(hop)

    def next_turn(self) -> float | None:
        """Seconds until a host may be asked. None if no host is waiting."""
        return max(self._turns[0][0] - time.monotonic(), 0) if self._turns else None

    def take(self) -> tuple[str, _Hop, httpx.URL]:
        host = heapq.heappop(self._turns)[1]
        hop = self._hops[host].popleft()
        target = web_address(hop.target)
        assert target  # `add` has checked it. Millions of parsed URLs would take too much memory.
        return host, hop, target

    def finish(self, host: str, hop: _Hop, outcome: Outcome) -> Iterator[tuple[str, Outcome]]:
        self._free_at[host] = time.monotonic() + self._delay
        if outcome.asks_for_rest:
            self._closed[host] = _RESTING
            yield from ((waiting.original, _RESTING) for waiting in self._hops.pop(host))
        elif self._hops[host]:
            heapq.heappush(self._turns, (self._free_at[host], host))
        else:
            del self._hops[host]
        if outcome.redirect and hop.redirects < _MOST_REDIRECTS:
            yield from self.add(_Hop(hop.original, outcome.redirect, hop.redirects + 1))
        else:
            yield hop.original, outcome


def _site(url: httpx.URL) -> str:
    """Every band's subdomain of one site is the same server, so they share a turn."""
    labels = url.raw_host.decode().rstrip(".").split(".")
    if labels[-1].isdecimal():
        return ".".join(labels)
    # Under a suffix such as co.uk, the site is one label further left.
    under_suffix = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
    return ".".join(labels[-3 if under_suffix else -2 :])
