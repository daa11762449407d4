"""A news site on loopback. No name is really looked up, and every address that is handed out leads to that site."""

import gzip
import socket
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from ipaddress import ip_address
from urllib.parse import unquote

from runtime import public_web
from tests.http_server import http_server

OUTSIDE, INSIDE = ip_address("127.0.0.1"), ip_address("::ffff:127.0.0.1")
NAMES = {"news.test": [OUTSIDE], "inside.test": [INSIDE], "both.test": [OUTSIDE, INSIDE]}
HOSTILE = "<img src=x onerror=document.title=1>"
FILLER = "The talks went on for most of the day, and nobody who took part would say what had come of them."


def article(sentence):
    paragraphs = f"<p>{sentence}</p><p>{FILLER}</p><p>Later, {FILLER}</p><p>Even so, {FILLER}</p>"
    return f"""<!doctype html><html><head><title>A visit</title><script>var city = "Rome"</script></head>
        <body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
        <article><h1>A visit</h1>{paragraphs}</article><footer>All rights reserved</footer></body></html>"""


def rss(*items):
    entries = "".join(
        f"<item><title>{title}</title><link>{link}</link><description><![CDATA[{html}]]></description></item>"
        for title, link, html in items
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{entries}</channel></rss>'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        if self.path.startswith("/to/"):
            status, headers, body = 302, {"Location": unquote(self.path[4:])}, b""
        elif self.path in self.server.pages:
            status, (body, headers) = 200, self.server.pages[self.path]
        else:
            status, headers, body = 404, {}, b""
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body or b"")
            while body is None:  # It drips until the client hangs up.
                self.wfile.write(b" ")
                time.sleep(0.02)

    def log_message(self, *arguments):
        pass


class Site:
    def __init__(self, port, pages, requests):
        self.port, self._pages, self.requests = port, pages, requests

    def url(self, path, host="news.test"):
        return f"http://{host}:{self.port}{path}"

    def put(self, path, body, kind="text/html", zipped=False, **headers):
        body = body.encode() if isinstance(body, str) else body
        headers |= {"Content-Type": kind} | ({"Content-Encoding": "gzip"} if zipped else {})
        self._pages[path] = gzip.compress(body, 1) if zipped else body, headers
        return self.url(path)


@contextmanager
def news_site(monkeypatch, counts_as_public=True):
    def resolve(host):
        if host not in NAMES:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return NAMES[host]

    monkeypatch.setattr(public_web, "resolve", resolve)
    if counts_as_public:
        monkeypatch.setattr(public_web, "is_public", lambda address: address == OUTSIDE)
    pages, requests = {}, []
    with http_server(_Handler, pages=pages, requests=requests) as url:
        yield Site(int(url.rpartition(":")[2]), pages, requests)
