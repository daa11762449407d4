"""Getting the articles at a URL, within limits of size and time."""

import subprocess
import sys
import time
import zlib
from dataclasses import dataclass

import httpx
import msgspec

from corpus.text.news import extracting
from corpus.text.news.extracting import Reading
from runtime.errors import CatalinkError
from runtime.public_web import NoAnswer, NotPublic, asked, open_guarded_client, redirect_of, web_address

LARGEST_PAGE = 5_000_000  # bytes, as sent and as unpacked
MOST_REDIRECTS = 5
FETCH_SECONDS = 20  # for all hops together
READ_SECONDS = 30

_SILENCE_SECONDS = 10
_TEXT_TYPES = ("text/", "html", "xml")
_TOO_LARGE = f"it is over the limit of {LARGEST_PAGE // 1_000_000} MB"


@dataclass(frozen=True)
class _Page:
    url: str
    content: bytes
    charset: str | None


def read_url(address: str) -> Reading:
    """An article's main text, or a feed's entries. An address that is not public is refused."""
    try:
        reading = _read(_fetch(address))
    except NotPublic:
        raise CatalinkError(f"{address[:200]} leads to a private address, so it is not fetched") from None
    except NoAnswer as error:
        raise CatalinkError(f"cannot get {address[:200]}: {error}") from None
    if not reading.articles:
        raise CatalinkError(f"found no text at {address[:200]}; if a script or a login brings it, paste the text")
    return reading


def _fetch(address: str) -> _Page:
    end = time.monotonic() + FETCH_SECONDS
    with open_guarded_client(_SILENCE_SECONDS) as client:
        client.headers["Accept-Encoding"] = "gzip"
        for hops in range(MOST_REDIRECTS + 1):
            if not (url := web_address(address)):
                raise NoAnswer("it redirects to no web address" if hops else "it is no http or https address")
            with asked(client, url, end - time.monotonic()) as response:
                if not (redirect := redirect_of(url, response)):
                    return _Page(str(url), _content(response), response.charset_encoding)
            address = redirect
    raise NoAnswer(f"it redirects more than {MOST_REDIRECTS} times")


def _content(response: httpx.Response) -> bytes:
    if not response.is_success:
        raise NoAnswer(f"HTTP {response.status_code}")
    kind = response.headers.get("Content-Type", "text/html").partition(";")[0].lower()
    if not any(each in kind for each in _TEXT_TYPES):
        raise NoAnswer(f"it is {kind[:60]}, and no page or feed")
    content = bytearray()
    for chunk in response.iter_raw():  # httpx would unpack each chunk whole, however large that is.
        content += chunk
        if len(content) > LARGEST_PAGE:
            raise NoAnswer(_TOO_LARGE)
    is_plain = response.headers.get("Content-Encoding", "").lower() in ("", "identity")
    return bytes(content) if is_plain else _unpacked(content)


def _unpacked(content: bytearray) -> bytes:
    try:
        unpacked = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(content, LARGEST_PAGE + 1)
    except zlib.error:
        raise NoAnswer("it is compressed, but is no sound gzip") from None
    if len(unpacked) > LARGEST_PAGE:
        raise NoAnswer(_TOO_LARGE)
    return unpacked


def _read(page: _Page) -> Reading:
    """In a process of its own: a small page can keep the parsers busy for minutes, and a thread cannot be stopped."""
    request = msgspec.msgpack.encode([page.content, page.url, page.charset])
    command = [sys.executable, "-P", "-m", extracting.__name__]
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=READ_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise NoAnswer("its markup is too tangled to read") from None
    return msgspec.msgpack.decode(done.stdout, type=Reading)
