"""One request for one URL, and what its answer means."""

from dataclasses import dataclass

import httpx

from runtime.public_web import NoAnswer, NotPublic, asked, redirect_of

ALIVE, DEAD, UNKNOWN, REFUSED, INVALID = "alive", "dead", "unknown", "refused", "invalid"

_GONE = {404, 410}
_TIMEOUTS_PER_ANSWER = 3


@dataclass(frozen=True)
class Outcome:
    verdict: str
    detail: str
    redirect: str | None = None
    asks_for_rest: bool = False


def probe(client: httpx.Client, url: httpx.URL, *, allow_private: bool) -> Outcome:
    """Many servers answer HEAD wrongly, so it is a GET whose body is never read."""
    seconds = _TIMEOUTS_PER_ANSWER * (client.timeout.read or 0)
    try:
        with asked(client, url, seconds, allow_private=allow_private) as response:
            return _meaning(url, response)
    except NoAnswer as error:
        # A machine that is offline is told of every name that it does not exist, so not even that proves anything.
        return Outcome(REFUSED if isinstance(error, NotPublic) else UNKNOWN, str(error))


def _meaning(url: httpx.URL, response: httpx.Response) -> Outcome:
    status, detail = response.status_code, f"HTTP {response.status_code}"
    if redirect := redirect_of(url, response):
        return Outcome(UNKNOWN, "too many redirects", redirect)
    if response.is_success:
        return Outcome(ALIVE, detail)
    asks_for_rest = status == httpx.codes.TOO_MANY_REQUESTS or "Retry-After" in response.headers
    return Outcome(DEAD if status in _GONE else UNKNOWN, detail, asks_for_rest=asks_for_rest)
