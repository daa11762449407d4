"""The Reconciliation Service API 0.2. Nothing here changes the store."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import orjson
from flask import Blueprint, Response, render_template, request, url_for
from werkzeug.exceptions import BadRequest, NotFound

from catalink.web.queries import LONGEST_TEXT, MOST_QUERIES, MOST_RESULTS, fields_by_property, label_of, read_batch
from catalink.web.stations import Stations, entity_named
from catalink.web.views import Side, item_url, record_cells, record_url
from linker.explanation.fields import readable_values, shown
from linker.serving.answers import Answer, RecordAnswerer
from linker.serving.item_answers import ItemAnswerer
from linker.serving.pooling import Pool
from records import schema
from records.catalogs import Entity, get_catalog

Json = dict[str, Any]

_SUGGESTED = ("entity", "property", "type")
_SUGGESTIONS = 10


@dataclass(frozen=True)
class _Service:
    stations: Stations
    entity: Entity
    finds_items: bool

    @property
    def answerer(self) -> Pool:
        return self.stations.of(self.entity).answerer(ItemAnswerer if self.finds_items else RecordAnswerer)

    @property
    def source(self) -> str:
        return "Wikidata" if self.finds_items else get_catalog(self.entity.catalog).label

    @property
    def type(self) -> Json:
        return {"id": self.entity.name, "name": self.entity.name.replace("_", " ")}

    def url(self, identifier: str) -> str | None:
        return item_url(identifier) if self.finds_items else record_url(self.entity.collection, identifier)


def reconciliation_service(stations: Stations) -> Blueprint:
    routes = Blueprint("reconciliation", __name__)
    views = {"": _root, "/": _root, "/suggest/<subject>": _suggest, "/preview": _preview}
    for direction in ("", "/wikidata"):
        for number, (path, view) in enumerate(views.items()):

            def handle(catalog: str, entity: str, view: Any = view, direction: str = direction, **rest: str) -> Any:
                found = view(_Service(stations, entity_named(catalog, entity), bool(direction)), **rest)
                return found if isinstance(found, str) else Response(orjson.dumps(found), mimetype="application/json")

            name, methods = _endpoint(bool(direction), number), ["GET", "POST"] if view is _root else ["GET"]
            routes.add_url_rule(f"/<catalog>/<entity>{direction}{path}", name, handle, methods=methods)
    return routes


def _endpoint(finds_items: bool, number: int = 0) -> str:
    return f"{'items' if finds_items else 'records'}{number or ''}"


def _root(service: _Service) -> Json:
    if (text := request.values.get("queries")) is None:
        if request.method == "POST":
            raise BadRequest("send the batch as the form field `queries`")
        return _manifest(service)
    batch = read_batch(text, service.entity)
    answers = service.answerer.answer(batch.records, batch.limits) if batch.keys else []
    return {
        key: {"result": [_candidate(service, answer, doubt) for answer in found]}
        for key, found, doubt in zip(batch.keys, answers, batch.doubts, strict=True)
    }


def _manifest(service: _Service) -> Json:
    entity, label = service.entity, get_catalog(service.entity.catalog).label
    home = url_for(f".{_endpoint(service.finds_items)}", catalog=entity.catalog, entity=entity.name, _external=True)
    preview = home + "/preview?id={{id}}"
    view = (service.url("__ID__") or preview).replace("__ID__", "{{id}}")
    subject = f"Wikidata items for {label}" if service.finds_items else label
    return {
        "versions": ["0.2"],
        "name": f"{subject} {service.type['name']} (catalink)",
        "serviceVersion": version("catalink"),
        # OpenRefine takes items for Wikidata's own by these two spaces.
        "identifierSpace": "http://www.wikidata.org/entity/" if service.finds_items else view.partition("{{")[0],
        "schemaSpace": "http://www.wikidata.org/prop/direct/",
        "defaultTypes": [service.type],
        "view": {"url": view},
        "batchSize": MOST_QUERIES,
        "preview": {"url": preview, "width": 430, "height": 220},
        "suggest": {each: {"service_url": home, "service_path": f"/suggest/{each}"} for each in _SUGGESTED},
    }


def _candidate(service: _Service, answer: Answer, own_doubt: str) -> Json:
    found = _described(answer.record) | {"type": [service.type], "score": round(100 * answer.score, 2)}
    if doubt := own_doubt or answer.doubt:
        found["description"] = f"{found['description']} (no sure match: {doubt})".lstrip()
    return found | {"match": answer.is_confident and not own_doubt}


def _described(record: Json) -> Json:
    born, died = (shown(record, field, 1) for field in ("born", "died"))
    about = readable_values(record, "descriptions")[:1] or [shown(record, "occupations", 3)]
    description = " · ".join(filter(None, [f"{born} – {died}" if died else born, about[0][:200]]))
    return {
        "id": record["id"],
        "name": [*readable_values(record, "names"), record["id"]][0],
        "description": description,
    }


def _suggest(service: _Service, subject: str) -> Json:
    if subject not in _SUGGESTED:
        raise NotFound(f"one can suggest an {', '.join(_SUGGESTED)}")
    prefix, cursor = _parameter("prefix"), request.args.get("cursor", "0")
    if not (cursor.isdecimal() and len(cursor) < 10):
        raise BadRequest("cursor must be the number of suggestions to skip")
    if subject == "entity":
        found = _entities(service, prefix)
    else:
        pids = fields_by_property(service.entity)
        known = [service.type] if subject == "type" else [{"id": p, "name": label_of(p, service.entity)} for p in pids]
        found = [each for each in known if any(prefix.lower() in text.lower() for text in each.values())]
    return {"result": found[int(cursor) :][:_SUGGESTIONS]}


def _entities(service: _Service, text: str) -> list[Json]:
    answerer = service.answerer
    named = answerer.answer(schema.from_rows([{"id": "", "names": [text]}]), [MOST_RESULTS])[0]
    return [_described(record) for record in (answerer.look_up(text), *(each.record for each in named)) if record]


def _preview(service: _Service) -> str:
    if not (record := service.answerer.look_up(_parameter("id"))):
        raise NotFound(f"no such {service.source} {'item' if service.finds_items else 'record'} is stored")
    side = Side(service.source, record["id"], service.url(record["id"]), record_cells(record, {}))
    return render_template("preview.html", side=side)


def _parameter(name: str) -> str:
    if (text := request.args.get(name)) is None or len(text) > LONGEST_TEXT:
        raise BadRequest(f"give the parameter `{name}`, of at most {LONGEST_TEXT:,} characters")
    return text.strip()
