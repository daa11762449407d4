"""The review page."""

from typing import Any

import pyarrow as pa
from flask import Blueprint, Response, after_this_request, render_template
from markupsafe import escape
from werkzeug.exceptions import BadRequest, NotFound

from catalink.web.stations import Station, Stations, entity_named
from catalink.web.views import Decision, Side, item_url, posted, record_cells, record_url, strongest
from linker.explanation.printing import value_in_words
from linker.serving.cards import Candidate, Card
from linker.serving.queue import AUDIT, QUEUES
from records.catalogs import Entity, get_catalog
from runtime.errors import CatalinkError
from store.ledger import RIGHT, WRONG
from store.row_models import LONGEST_KEY
from store.verdicts import Pair
from wikidata.entity_json import is_qid

_CARDS_AHEAD = 4
_LONGEST_QID = 16


def review_pages(stations: Stations) -> Blueprint:
    pages = Blueprint("review", __name__, url_prefix="/review")

    def station_of(catalog: str, entity: str, queue: str) -> Station:
        if queue not in QUEUES:
            raise NotFound(f"the queues are {', '.join(QUEUES)}")
        return stations.of(entity_named(catalog, entity))

    @pages.get("/<catalog>/<entity>/<queue>")
    def page(catalog: str, entity: str, queue: str) -> str:
        station = station_of(catalog, entity, queue)
        if station.desk.edition[0] is None:
            raise CatalinkError(f"no links are stored; run `linker link {station.desk.entity}` first")
        with station.queue_lock:
            station.queue.refresh()
        return render_template("review.html", **_state(station, queue))

    @pages.post("/<catalog>/<entity>/<queue>")
    def decide(catalog: str, entity: str, queue: str) -> dict[str, Any]:
        decision, station = posted(Decision, "verdict"), station_of(catalog, entity, queue)
        qid, tid = decision.left, decision.right
        if not is_qid(qid) or len(qid) > _LONGEST_QID:
            raise BadRequest("left must be a QID like Q42")
        if len(tid) > LONGEST_KEY or not station.desk.entity.collection.is_identifier(tid):
            raise BadRequest(f"right must be an identifier of {station.desk.entity}")
        if decision.verdict == RIGHT and station.desk.locate(pa.array([tid]))[0] < 0:
            raise BadRequest(f"{station.desk.entity} has no record {tid}")
        with station.queue_lock:
            before = station.queue.record((qid, tid), decision.verdict)
        try:
            html = render_template("review_card.html", **_state(station, queue))
        except CatalinkError as error:  # The verdict is saved, and the page must not say otherwise.
            html = f"<p>The next card failed: {escape(error)}. Reload the page.</p>"
        return {"before": before, "html": html}

    return pages


def _state(station: Station, name: str) -> dict[str, Any]:
    queue, entity = station.queue, station.desk.entity
    card = _next_card(station, name)
    with station.queue_lock:
        left, audit = {each: queue.left(each) for each in QUEUES}, queue.audit() if name == AUDIT else None
        sides = []
        if card:
            qid = card.item["id"]
            sides = [Side("Wikidata", qid, item_url(qid), record_cells(card.item, {}))]
            asked, *rivals = card.candidates
            rivals = [each for each in rivals if queue.verdict_on((qid, each.record["id"])) != WRONG]
            sides += [_side(entity, each) for each in (asked, *rivals)]
    heading = {"entity": entity, "catalog": get_catalog(entity.catalog).label, "queue": name, "left": left}
    return heading | {"audit": audit, "sides": sides, "link": card and card.link}


def _next_card(station: Station, name: str) -> Card | None:
    while True:
        with station.queue_lock:
            upcoming = station.queue.upcoming(name, _CARDS_AHEAD)
        if not upcoming:
            return None
        if card := station.card(upcoming[0]).result():
            _make_ahead(station, upcoming)
            return card
        with station.queue_lock:
            station.queue.drop(upcoming[0])


def _make_ahead(station: Station, pairs: list[Pair]) -> None:
    """While the person reads, and not while the reply is being written."""

    @after_this_request
    def later(response: Response) -> Response:
        response.call_on_close(lambda: [station.card(pair) for pair in pairs])
        return response


def _side(entity: Entity, candidate: Candidate) -> Side:
    tid, cells = candidate.record["id"], record_cells(candidate.record, candidate.marks)
    reasons = strongest((each.log_odds, each.meaning, value_in_words(each)) for each in candidate.reasons)
    label = get_catalog(entity.catalog).label
    return Side(label, tid, record_url(entity.collection, tid), cells, candidate.pair_score, reasons)
