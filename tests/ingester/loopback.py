"""Serving a fake on loopback."""

import json
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.http_server import http_server


@dataclass
class Request:
    method: str
    path: str
    parameters: dict
    headers: object


class Reply:
    def __init__(self, body, status=200, headers=None):
        self.body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.status, self.headers = status, headers or {}


def served(fake):
    """`fake.answer(request)` returns a `Reply`, or None to drop the connection. Yields the server's URL."""
    return http_server(_Handler, fake=fake)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # The client may have been killed.
            super().handle()

    def do_GET(self):
        address, size = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size).decode()
        if len(body.encode()) < size:
            raise ConnectionError
        is_json = self.headers.get("Content-Type") == "application/json"
        parameters = json.loads(body) if is_json else dict(parse_qsl(address.query) + parse_qsl(body))
        reply = self.server.fake.answer(Request(self.command, address.path, parameters, self.headers))
        if reply is None:
            self.close_connection = True
            return
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
