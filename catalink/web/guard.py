"""Who may ask what: the token, other origins, and what a page may load."""

import hmac
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

# The reconciliation service's two names: at its plain path, and under the key.
OPEN, KEYED = "reconciliation", "keyed_reconciliation"

_OWN_FILES = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'"
# In another site's frame, a page could be made to take keystrokes that were meant for that site.
_PAGE_POLICY = f"{_OWN_FILES}; script-src 'self'; connect-src 'self'; frame-ancestors 'none'"


def key_path(token: str) -> str:
    """OpenRefine sends no password, and keeps the address in its projects. So the address allows only reading."""
    return f"/key/{hmac.new(token.encode(), b'reconcile', 'sha256').hexdigest()[:32]}"


def is_reconciliation() -> bool:
    return re.match(r"(/key/\w+)?/reconcile/", request.path) is not None


def protect(app: Flask, token: str | None) -> None:
    @app.before_request
    def check() -> None:
        if not token:
            _require_loopback_name()
        elif request.blueprint != KEYED and request.endpoint != "static" and request.method != "OPTIONS":
            _require_token(token)
        if request.method not in ("GET", "HEAD") and not is_reconciliation():
            _require_own_page()

    app.after_request(_with_headers)


def _require_loopback_name() -> None:
    """Another site can point its own name at loopback, and would then count as the same origin."""
    try:
        name = urlsplit(f"//{request.host}").hostname or ""
        if name == "localhost" or ip_address(name).is_loopback:
            return
    except ValueError:
        pass
    raise BadRequest("without a token, this server answers only as localhost or a loopback address")


def _require_token(token: str) -> None:
    given = request.authorization
    secret = (given.password if given.type == "basic" else given.token) if given else None
    if not hmac.compare_digest((secret or "").encode(), token.encode()):
        challenge = WWWAuthenticate("basic", {"realm": "catalink", "charset": "UTF-8"})
        raise Unauthorized("give the server's token as the password, with any user name", www_authenticate=challenge)


def _require_own_page() -> None:
    """A program sends neither header. An old browser that sends none cannot send JSON to another site."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.origin
    is_own = site == "same-origin" if site else origin is None or origin.partition("://")[2] == request.host
    if not is_own:
        raise Forbidden("only this server's own pages may record a verdict")


def _with_headers(response: Response) -> Response:
    headers = response.headers
    headers["X-Content-Type-Options"], headers["Referrer-Policy"] = "nosniff", "same-origin"
    if is_reconciliation():
        headers["Access-Control-Allow-Origin"] = "*"
        headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
        headers["Content-Security-Policy"] = _OWN_FILES
    else:
        headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
        headers.setdefault("Cache-Control", "no-store")
    return response
