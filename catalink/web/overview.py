"""The overview page, and the models' reports."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, render_template, send_file
from werkzeug.exceptions import NotFound

from catalink.web.stations import entity_named
from linker.serving.queue import AUDIT, DOUBTFUL, Queue
from records.catalogs import Entity, all_catalogs, all_entities
from store.database import DEMO, Store
from store.edit_log import all_batches, edits_of, states_by_batch
from store.ledger import Action, Batch, State
from store.model_files import model_path
from store.pairs import Merges, are_in, table_of
from store.parts import items_of, links_of
from store.reading import read_part
from store.verdicts import standing_verdicts

_BATCHES_SHOWN = 20
# The report has its styles and its charts inside, and needs nothing else.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"


def overview_pages(store: Store, service: str) -> Blueprint:
    """`service` is the name of the reconciliation service whose addresses are shown."""
    pages = Blueprint("overview", __name__)

    @pages.get("/")
    def page() -> str:
        catalogs = all_catalogs()
        batches = [each for each in all_batches(store) if each.catalog in catalogs]
        return render_template(
            "overview.html",
            is_demo=store.fact(DEMO),
            service=service,
            catalogs=catalogs,
            imports=[each for each in store.imports() if each.catalog in catalogs],
            entities=[_entity(store, each) for each in all_entities() if store.current(items_of(each))],
            unfinished={name: run for name in catalogs if (run := store.fact(f"run of {name}"))},
            batches=_batches(store, batches[::-1][:_BATCHES_SHOWN]),
            batch_count=len(batches),
        )

    @pages.get("/report/<catalog>/<entity>")
    def report(catalog: str, entity: str) -> Response:
        chosen = entity_named(catalog, entity)
        if not _report_path(store, chosen).exists():
            raise NotFound(f"there is no report yet; run `linker report {chosen}`")
        response = send_file(_report_path(store, chosen), "text/html")
        response.headers["Content-Security-Policy"] = _REPORT_POLICY
        return response

    return pages


def _entity(store: Store, entity: Entity) -> dict[str, Any]:
    run, links = store.current(links_of(entity)), read_part(store, links_of(entity))
    queue = Queue(store, entity, links, run.token if run else "")
    pattern = model_path(store, entity, "*")
    models = {path.stem[len(pattern.stem) - 1 :]: _written(path) for path in sorted(pattern.parent.glob(pattern.name))}
    return {
        "entity": entity,
        "items": store.current(items_of(entity)),
        "run": run,
        "decisions": Counter({each["values"]: each["counts"] for each in links["decision"].value_counts().to_pylist()}),
        "left": {name: queue.left(name) for name in (DOUBTFUL, AUDIT)},
        "audit": queue.audit(),
        "models": models,
        "report": _written(_report_path(store, entity)),
    }


def _batches(store: Store, batches: list[Batch]) -> list[dict[str, Any]]:
    states, catalogs = states_by_batch(store), all_catalogs()
    collections = {batch.id: catalogs[batch.catalog].collections[batch.collection] for batch in batches}
    merges = {each: Merges(store, each) for each in set(collections.values())}
    rejected = {each: standing_verdicts(store, each, merges[each])[1] for each in merges}

    def reverted(batch: Batch) -> int:
        """The batch's links that people have rejected since."""
        if batch.sandbox:
            return 0
        added = (each for each in edits_of(store, batch) if each.is_link and each.action == Action.ADD)
        made = table_of((each.qid, each.value) for each in added if each.state in (State.DONE, State.UNDONE))
        collection = collections[batch.id]
        return len(made.filter(are_in(merges[collection].of_records(made), rejected[collection])))

    return [{"batch": batch, "states": states[batch.id], "reverted": reverted(batch)} for batch in batches]


def _report_path(store: Store, entity: Entity) -> Path:
    return store.home / "reports" / f"{entity.catalog}_{entity.name}.html"


def _written(path: Path) -> datetime | None:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.exists() else None
