"""Who may ask what: the token, other origins, and what a page may load."""

import hmac
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from records.catalogs import built_in_catalogs

# The reconciliation service's two names: at its plain path, and under the key.
OPEN, KEYED = "reconciliation", "keyed_reconciliation"

_OWN_FILES = "default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'none'; img-src 'self'"


def page_policy(*image_hosts: str) -> str:
    """In another site's frame, a page could be made to take keystrokes that were meant for that site."""
    return f"{' '.join([_OWN_FILES, *image_hosts])}; script-src 'self'; connect-src 'self'; frame-ancestors 'none'"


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
            _keep_tables_from_other_sites()
        elif request.blueprint != KEYED and request.endpoint != "static" and request.method != "OPTIONS":
            _require_token(token)
        if request.method not in ("GET", "HEAD") and not is_reconciliation():
            _require_own_page()

    app.after_request(_with_headers)


def _require_loopback_name() -> None:
    """Another site can point its own name at loopback, and would then count as the same origin."""
    if not _is_loopback(f"//{request.host}"):
        raise BadRequest("without a token, this server answers only as localhost or a loopback address")


def _keep_tables_from_other_sites() -> None:
    """The reconciliation protocol lets every site read. The built-in catalogs are public, but a user's table is not."""
    catalog = (request.view_args or {}).get("catalog", "").lower()
    is_foreign = request.origin is not None and not _is_loopback(request.origin)
    if is_foreign and request.blueprint == OPEN and catalog not in built_in_catalogs():
        raise Forbidden("another site may read your own tables only with the key: set CATALINK_SERVE_TOKEN")


def _is_loopback(url: str) -> bool:
    try:
        name = urlsplit(url).hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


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
        raise Forbidden("only this server's own pages may send this")


def _with_headers(response: Response) -> Response:
    headers = response.headers
    headers["X-Content-Type-Options"], headers["Referrer-Policy"] = "nosniff", "same-origin"
    if is_reconciliation():
        headers["Access-Control-Allow-Origin"] = "*"
        headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
        headers["Content-Security-Policy"], headers["Cache-Control"] = _OWN_FILES, "no-store"
    else:
        headers.setdefault("Content-Security-Policy", page_policy())
        headers.setdefault("Cache-Control", "no-store")
    return response
