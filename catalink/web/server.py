"""Listening."""

import logging
import socket
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import click
from waitress.server import create_server

from catalink.web.app import LARGEST_BODY, make_app
from catalink.web.settings import ServeSettings
from linker.tables.api import prepare
from linker.tables.labelling import Labelling
from runtime.errors import CatalinkError, explained
from store.database import open_store


def serve(host: str, port: int, tables: Sequence[Path], labels: Path | None, hints: dict[str, Any]) -> None:
    """Until it is interrupted. The address goes to standard output once requests are taken."""
    secret = ServeSettings.load().token
    with _bound(host, port, has_token=bool(secret)) as listener:
        labelling = Labelling(prepare(*tables, **hints), labels) if labels else None
        app = make_app(open_store(), secret.get_secret_value() if secret else None, labelling)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Waiting one's turn is no fault.
        # Up to Waitress's limit a body is read and refused with a reason; beyond it, the connection is cut.
        server = create_server(app, sockets=[listener], threads=16, max_request_body_size=16 * LARGEST_BODY)
        address, port = listener.getsockname()[:2]
        click.echo(f"http://{f'[{address}]' if ':' in address else address}:{port}/{'label' if labelling else ''}")
        server.run()


def _bound(host: str, port: int, has_token: bool) -> socket.socket:
    with explained(f"cannot listen on {host}, port {port}", OSError, UnicodeError):
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not ip_address(address[0]).is_loopback and not has_token:
            raise CatalinkError(
                f"others could reach {host}, so it needs a token: set CATALINK_SERVE_TOKEN to 16 or more characters"
            )
        return socket.create_server(address, family=family)
