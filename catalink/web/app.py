"""Putting the application together."""

from flask import Flask, Response, jsonify, render_template, request
from jinja2 import StrictUndefined
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from catalink.web import guard
from catalink.web.labelling import labelling_pages
from catalink.web.overview import overview_pages
from catalink.web.reconciliation import reconciliation_service
from catalink.web.review import review_pages
from catalink.web.stations import Stations
from catalink.web.text import text_pages
from catalink.web.views import filled_titles
from linker.tables.labelling import Labelling
from runtime.errors import CatalinkError, cause_of
from store.database import Store

LARGEST_BODY = 1_000_000  # bytes


def make_app(store: Store, token: str | None = None, labelling: Labelling | None = None) -> Flask:
    app, stations = _App(__name__), Stations(store)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_BODY, MAX_FORM_MEMORY_SIZE=LARGEST_BODY)
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.globals.update(is_labelling=labelling is not None, filled_titles=filled_titles)
    app.jinja_env.filters["count"] = "{:,}".format
    guard.protect(app, token)
    app.register_blueprint(overview_pages(store, guard.KEYED if token else guard.OPEN))
    app.register_blueprint(review_pages(stations))
    app.register_blueprint(text_pages(store))
    service = reconciliation_service(stations)
    app.register_blueprint(service, name=guard.OPEN, url_prefix="/reconcile")
    if token:
        app.register_blueprint(service, name=guard.KEYED, url_prefix=f"{guard.key_path(token)}/reconcile")
    if labelling:
        app.register_blueprint(labelling_pages(labelling))
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(CatalinkError, _obstacle)
    app.register_error_handler(OSError, lambda error: _failure(503, f"cannot use the workspace: {cause_of(error)}"))
    return app


class _App(Flask):
    def log_exception(self, exc_info: object) -> None:
        """Flask would log the path, which may hold the key."""
        self.logger.exception("A request to %s failed", request.endpoint)


def _refusal(error: HTTPException) -> Response:
    is_plain = isinstance(error, RequestEntityTooLarge) and error.description == RequestEntityTooLarge.description
    reason = f"a request may hold at most {LARGEST_BODY:,} bytes" if is_plain else error.description
    response = _failure(error.code or 500, reason or error.name)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _obstacle(error: CatalinkError) -> Response:
    """A client may try again when the store or the disk has failed. Anything else needs a command to be run."""
    return _failure(503 if isinstance(error.__cause__, DBAPIError | OSError) else 409, str(error))


def _failure(code: int, reason: str) -> Response:
    is_page = request.accept_mimetypes.best == "text/html" and not guard.is_reconciliation()
    response = Response(render_template("error.html", reason=reason)) if is_page else jsonify(error=reason)
    response.status_code = code
    return response
