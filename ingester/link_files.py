"""Links that the operator brings in a file: a table with `qid` and `tid`, or soweego's JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ingester.links import heuristic_of
from ingester.plan import Plan, PlannedEdit, make_plan
from ingester.retyped import refuse_retyped
from ingester.verdicts_file import collections_by_name, read_verdict
from records.catalogs import Entity, get_catalog
from records.decisions import CONFIDENT, NO_MATCH, UNCERTAIN
from records.tables import Row, read_rows
from runtime.errors import CatalinkError, explained
from runtime.files import read_whole
from store.database import Store
from store.ledger import RIGHT, UNSURE, Action
from store.reviews import Reviews
from store.verdicts import Pair
from wikidata.entity_json import is_qid

TASKS = {Action.ADD: "identifiers", Action.DEPRECATE: "deprecate", Action.REMOVE: "delete"}

_LARGEST_JSON = 64 << 20  # bytes; about two million links
# Any other column may say that a row is not meant: a score, a status, a reviewer's remark.
_NEUTRAL_COLUMNS = {"qid", "tid", "catalog", "collection", "entity", "method"}


def plan_from_file(
    store: Store, entity: Entity, action: Action, path: Path, reason: str | None = None, all_rows: bool = False
) -> Plan:
    """`reason` is that of a deprecation, or the heuristic of a link in place of the one that the file names."""
    left_out: Counter[str] = Counter()
    if ".json" in path.name.lower() and ".jsonl" not in path.name.lower():
        links = dict.fromkeys(_json_links(path, action), "")
    else:
        links = _table_links(list(read_rows(path, ["qid", "tid"])), entity, action, all_rows, left_out)
    wanted = [
        PlannedEdit(action, qid, entity.collection.property, tid, reason=reason or heuristic or None)
        for (qid, tid), heuristic in links.items()
    ]
    if action == Action.ADD:
        refuse_retyped(store, entity.collection, [edit.value for edit in wanted], path)
        wanted = _undoubted(store, entity, _as_identifiers(wanted, entity, path), left_out)
    plan = make_plan(store, entity, TASKS[action], wanted, by_hand=True)
    plan.left_out += left_out
    return plan


def _as_identifiers(edits: list[PlannedEdit], entity: Entity, path: Path) -> list[PlannedEdit]:
    """A table tool may have written 123 as 123.0. A file with no sound link at all is the wrong file."""
    is_identifier = entity.collection.is_identifier

    def respelled(edit: PlannedEdit) -> PlannedEdit:
        plain = edit.value.lower().removesuffix(".0")
        return replace(edit, value=plain) if not is_identifier(edit.value) and is_identifier(plain) else edit

    edits = list({(edit.qid, edit.value): edit for edit in map(respelled, edits)}.values())
    if edits and not any(is_qid(edit.qid) and is_identifier(edit.value) for edit in edits):
        qid, tid = edits[0].qid[:40], edits[0].value[:40]
        raise CatalinkError(f"{path} has no QID with an identifier of {entity}; it begins with {qid!r} and {tid!r}")
    return edits


def _undoubted(store: Store, entity: Entity, edits: list[PlannedEdit], left_out: Counter[str]) -> list[PlannedEdit]:
    qids, tids = Counter(edit.qid for edit in edits), Counter(edit.value for edit in edits)
    single = [edit for edit in edits if qids[edit.qid] == tids[edit.value] == 1]
    reviews = Reviews(store, entity.collection).latest
    kept = [edit for edit in single if reviews.get((edit.qid, edit.value)) != UNSURE]
    left_out["the file links its item or its record twice"] += len(edits) - len(single)
    left_out["a reviewer is unsure"] += len(single) - len(kept)
    return kept


def _table_links(
    rows: list[Row], entity: Entity, action: Action, all_rows: bool, left_out: Counter[str]
) -> dict[Pair, str]:
    """Each link that the table asks for, with the heuristic that it names for an addition, if any."""
    if rows and not all_rows:
        _refuse_unexplained_columns(rows[0], action)
    named = collections_by_name(get_catalog(entity.catalog))
    links, opposed = {}, set()
    for row in rows:
        link, collection = _pair(row["qid"], row["tid"]), (row["collection"] or row["entity"]).lower()
        is_other_catalog = row["catalog"].lower() not in ("", entity.catalog)
        if is_other_catalog or (collection and named.get(collection) != entity.collection):
            left_out["of another catalog or collection"] += 1
        elif objection := _objection_to(row, action):
            left_out[objection] += 1
            opposed.add(link)
        else:
            method = row["method"].lower()
            links[link] = heuristic_of(method) if action == Action.ADD and method in ("rule", "model") else ""
    left_out["another row says otherwise"] += len(opposed & links.keys())
    return {link: heuristic for link, heuristic in links.items() if link not in opposed}


def _refuse_unexplained_columns(row: Row, action: Action) -> None:
    choosing = ("decision", "verdict") if action == Action.ADD else ("verdict",)
    others = [name for name in row.cells if name not in _NEUTRAL_COLUMNS]
    if others and not any(name in choosing for name in others):
        raise CatalinkError(
            f"{row.path} has no column {' or '.join(choosing)}, and its other columns ({', '.join(others)[:100]}) "
            f"may say that some rows are not meant; keep only the rows to {action}, and give --all-rows"
        )


def _objection_to(row: Row, action: Action) -> str | None:
    if action == Action.ADD and "decision" in row.cells:
        if (decision := row["decision"].lower()) not in (CONFIDENT, UNCERTAIN, NO_MATCH, ""):
            raise row.error(f"the decision {row['decision']!r} is not confident, uncertain or no_match")
        if decision != CONFIDENT:
            return "not confident"
    if "verdict" not in row.cells:
        return None
    if not row["verdict"]:
        return "it has no verdict"
    return "its verdict says otherwise" if (read_verdict(row) == RIGHT) != (action == Action.ADD) else None


def _json_links(path: Path, action: Action) -> Iterator[Pair]:
    content = read_whole(path, _LARGEST_JSON)
    with explained(f"cannot read {path} as JSON", ValueError, RecursionError):
        # As a tuple of pairs, an object keeps a key that comes twice.
        document = json.loads(content, object_pairs_hook=tuple)
    layout = '{"Q42": "ID"}' if action == Action.ADD else '{"ID": ["Q42"]}'
    if not isinstance(document, tuple):
        raise CatalinkError(f"{path} must hold one JSON object, like {layout}")
    for key, values in document:
        for value in values if isinstance(values, list) else [values]:
            qid, tid = (key, value) if action == Action.ADD else (value, key)
            if type(value) not in (str, int) or is_qid(str(tid)) or not f"{qid}{tid}".strip().isprintable():
                raise CatalinkError(f"{path}: the entry {key[:40]!r} is not laid out like {layout}")
            yield _pair(str(qid), str(tid))


def _pair(qid: str, tid: str) -> Pair:
    return qid.strip().upper(), tid.strip()
