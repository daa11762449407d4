"""A stand-in for the three catalogs' download sites, on loopback.

with serve_dumps() as site:
    site.use(monkeypatch)
    site.publish("discogs", write_dumps(world, "discogs", folder))
    run("importer", "import", "discogs")
"""

import hashlib
import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler
from urllib.parse import quote, unquote

from tests.http_server import http_server


def _flipped(body):
    return body[: len(body) // 2] + bytes([body[len(body) // 2] ^ 0x55]) + body[len(body) // 2 + 1 :]


# Each turns a good reply into a bad one. A status of None drops the connection.
FAULTS = {
    "429": lambda status, headers, body: (429, {"Retry-After": "3359"}, b"Too many requests"),
    "503": lambda status, headers, body: (503, {}, b"<html>Overloaded</html>"),
    "404": lambda status, headers, body: (404, {}, b""),
    "dropped": lambda status, headers, body: (None, {}, b""),
    "dropped_midway": lambda status, headers, body: (status, headers, body[: len(body) // 2]),
    "cut_unannounced": lambda status, headers, body: (status, {}, body[: len(body) // 2]),
    "corrupt": lambda status, headers, body: (status, headers, _flipped(body)),
    "page": lambda status, headers, body: (200, {}, b"<html>We have moved!</html>"),
    "gzip_label": lambda status, headers, body: (status, headers | {"Content-Encoding": "gzip"}, body),
}


@dataclass
class Request:
    method: str
    path: str  # unquoted, with its query
    headers: object

    @property
    def is_download(self):
        return self.method == "GET" and self.path.endswith((".gz", ".bz2")) and "?" not in self.path


class DumpSite:
    """`fault` is called with each `Request`, and returns a key of `FAULTS` or None."""

    def __init__(self, url):
        self.url, self.files, self.requests = url, {}, []
        self.fault, self.honours_if_range = lambda request: None, True

    @property
    def environment(self):
        urls = {f"CATALINK_DOWNLOADS_{name.upper()}_URL": f"{self.url}/{name}" for name in _PUBLISHERS}
        return urls | {"CATALINK_HTTP_FIRST_WAIT": "0"}

    @property
    def downloads(self):
        return [request for request in self.requests if request.is_download]

    def use(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)

    def publish(self, catalog, dumps, date=None):
        """Offer these files, whose names end as the real ones do, as the dumps of that day (or of today)."""
        date = date or datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
        contents = {dump.name.removeprefix("made-up."): dump.read_bytes() for dump in dumps}
        self.files |= {path: (body, date) for path, body in _PUBLISHERS[catalog](contents, date).items()}

    def answer(self, request):
        self.requests.append(request)
        fault = self.fault(request)
        status, headers, body = self._reply(request)
        reply = status, headers | {"Content-Length": str(len(body))}, body
        return FAULTS[fault](*reply) if fault else reply

    def _reply(self, request):
        if request.path.startswith("/discogs/?prefix="):
            return 200, {}, self._listing(request.path.partition("=")[2])
        if request.path.startswith("/discogs/?download="):
            return 302, {"Location": f"/discogs/{request.path.partition('=')[2]}"}, b""
        if request.path not in self.files:
            return 404, {}, b""
        body, date = self.files[request.path]
        tag = f'"{hashlib.sha256(body).hexdigest()[:12]}"'
        headers = {"ETag": tag, "Last-Modified": format_datetime(date.replace(tzinfo=UTC), usegmt=True)}
        asked = re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", ""))
        has_changed = self.honours_if_range and request.headers.get("If-Range", tag) != tag
        if not asked or has_changed or request.path.startswith("/discogs/"):  # Discogs ignores Range.
            return 200, headers, body
        if (start := int(asked[1])) >= len(body):
            return 416, {"Content-Range": f"bytes */{len(body)}"}, b""
        return 206, headers | {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}, body[start:]

    def _listing(self, prefix):
        keys = [path.removeprefix("/discogs/") for path in self.files if path.startswith(f"/discogs/{prefix}")]
        lines = [f'2026-01-01 10:00:00  1.0 MB  <a href="?download={quote(key, safe="")}">{key}</a>' for key in keys]
        return "\n".join(
            ['<html><body><pre><a href="?prefix=data%2F">../</a>', *lines, "</pre></body></html>"]
        ).encode()


def _sums(contents, separator):
    return "".join(f"{hashlib.sha256(body).hexdigest()}{separator}{name}\n" for name, body in contents.items()).encode()


def _discogs(contents, date):
    named = {f"discogs_{date:%Y%m%d}_{name}": body for name, body in contents.items()}
    named[f"discogs_{date:%Y%m%d}_CHECKSUM.txt"] = _sums(named, "  ")
    return {f"/discogs/data/{date.year}/{name}": body for name, body in named.items()}


def _musicbrainz(contents, date):
    export, files = f"{date:%Y%m%d-%H%M%S}", contents | {"SHA256SUMS": _sums(contents, " *")}
    in_folder = {f"/musicbrainz/{export}/{name}": body for name, body in files.items()}
    return in_folder | {"/musicbrainz/LATEST": f"{export}\n".encode()}


_PUBLISHERS = {
    "imdb": lambda contents, date: {f"/imdb/{name}": body for name, body in contents.items()},
    "discogs": _discogs,
    "musicbrainz": _musicbrainz,
}


def serving(answer):
    """A server that gives each `Request` to `answer`, which returns a status, headers and a body. Yields its URL."""
    return http_server(_Handler, answer=answer)


@contextmanager
def serve_dumps():
    with serving(lambda request: site.answer(request)) as url:
        site = DumpSite(url)
        yield site


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answer(Request(self.command, unquote(self.path), self.headers))
        if status:
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass
