"""Links that the operator brings in a file: CSV with `qid` and `tid`, or soweego's JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ingester.plan import Plan, PlannedEdit, make_plan
from ingester.retyped import refuse_retyped
from ingester.verdicts_file import read_verdict
from records.catalogs import Entity
from records.decisions import CONFIDENT, UNCERTAIN
from records.tables import read_rows
from runtime.errors import CatalinkError, explained
from runtime.files import open_dump
from store.database import Store
from store.ledger import RIGHT, Action
from wikidata.entity_json import is_qid

TASKS = {Action.ADD: "identifiers", Action.DEPRECATE: "deprecate", Action.REMOVE: "delete"}


def plan_from_file(store: Store, entity: Entity, action: Action, path: Path, reason: str | None = None) -> Plan:
    left_out: Counter[str] = Counter()
    is_json = ".json" in path.name.lower()
    read = _json_links(path, action) if is_json else _csv_links(path, action, left_out)
    links = list(dict.fromkeys((qid.strip().upper(), tid.strip()) for qid, tid in read))
    if action == Action.ADD:
        refuse_retyped(store, entity.collection, [tid for _, tid in links], path)
        links = _unambiguous(_as_identifiers(links, entity, path), left_out)
    wanted = [PlannedEdit(action, qid, entity.collection.property, tid, reason=reason) for qid, tid in links]
    plan = make_plan(store, entity, TASKS[action], wanted, by_hand=True)
    plan.left_out += left_out
    return plan


def _as_identifiers(links: list[tuple[str, str]], entity: Entity, path: Path) -> list[tuple[str, str]]:
    """A table tool may have written 123 as 123.0. A file with no sound link at all is the wrong file."""
    is_identifier = entity.collection.is_identifier
    plain = {tid: each for _, tid in links if is_identifier(each := tid.lower().removesuffix(".0"))}
    links = list(dict.fromkeys((qid, tid if is_identifier(tid) else plain.get(tid, tid)) for qid, tid in links))
    if links and not any(is_qid(qid) and is_identifier(tid) for qid, tid in links):
        qid, tid = (each[:40] for each in links[0])
        raise CatalinkError(f"{path} has no QID with an identifier of {entity}; it begins with {qid!r} and {tid!r}")
    return links


def _unambiguous(links: list[tuple[str, str]], left_out: Counter[str]) -> list[tuple[str, str]]:
    qids, tids = Counter(qid for qid, _ in links), Counter(tid for _, tid in links)
    kept = [(qid, tid) for qid, tid in links if qids[qid] == tids[tid] == 1]
    left_out["the file links its item or its record twice"] += len(links) - len(kept)
    return kept


def _csv_links(path: Path, action: Action, left_out: Counter[str]) -> Iterator[tuple[str, str]]:
    for row in read_rows(path, ["qid", "tid"]):
        decision = row["decision"].lower() if "decision" in row.cells else CONFIDENT
        if decision not in (CONFIDENT, UNCERTAIN, "no_match", ""):
            raise row.error(f"the decision {row['decision']!r} is not confident, uncertain or no_match")
        if action == Action.ADD and decision != CONFIDENT:
            left_out["not confident"] += 1
        elif "verdict" in row.cells and (read_verdict(row) == RIGHT) != (action == Action.ADD):
            left_out["its verdict says otherwise"] += 1
        else:
            yield row["qid"], row["tid"]


def _json_links(path: Path, action: Action) -> Iterator[tuple[str, str]]:
    with open_dump(path) as stream, explained(f"cannot read {path} as JSON", ValueError, RecursionError):
        # As a tuple of pairs, an object keeps a key that comes twice.
        document = json.load(stream, object_pairs_hook=tuple)
    layout = '{"Q42": "ID"}' if action == Action.ADD else '{"ID": ["Q42"]}'
    if not isinstance(document, tuple):
        raise CatalinkError(f"{path} must hold one JSON object, like {layout}")
    for key, values in document:
        for value in values if isinstance(values, list) else [values]:
            qid, tid = (key, value) if action == Action.ADD else (value, key)
            if not _is_text(value) or is_qid(str(tid)):
                raise CatalinkError(f"{path}: the entry {key[:40]!r} is not laid out like {layout}")
            yield str(qid), str(tid)


def _is_text(value: Any) -> bool:
    return type(value) in (str, int)
