"""Running a check, and writing its report and its plan."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ingester.plan import Plan, PlannedEdit, make_plan
from ingester.plan_file import write_plan
from ingester.statements import FACTS
from ingester.sync.bio import check_bio
from ingester.sync.findings import Finding
from ingester.sync.ids import check_ids
from ingester.sync.links import check_links
from ingester.sync.works import check_works
from records.catalogs import Entity
from records.tables import write_rows
from runtime.progress import step
from store.collections import imports_of
from store.database import DEMO, Store
from store.ledger import Action

_COLUMNS = ("qid", "tid", "property", "status", "on_wikidata", "in_catalog", "note")


@dataclass(frozen=True)
class Synced:
    statuses: Counter[str]
    plan: Plan
    report_path: Path
    plan_path: Path


def sync(store: Store, entity: Entity, check: str, folder: Path, plans_urls: bool = False) -> Synced:
    """Compare what is stored of both sides. `check` is ids, links, bio or works. Nothing is edited."""
    checks: dict[str, Callable[[Store, Entity], Iterable[Finding]]] = {
        "ids": check_ids,
        "links": partial(check_links, plans_urls=plans_urls),
        "bio": check_bio,
        "works": check_works,
    }
    dump = imports_of(store, entity.collection)[0]
    paths = [folder / f"{entity.catalog}_{entity.name}_{check}_{kind}.csv" for kind in ("report", "plan")]
    statuses: Counter[str] = Counter()
    edits: list[PlannedEdit] = []

    def rows() -> Iterator[list[str]]:
        for finding in checks[check](store, entity):
            statuses[finding.status] += 1
            edits.extend(finding.edits)
            yield [getattr(finding, name) for name in _COLUMNS]

    with store.lock(f"sync_{entity.catalog}_{entity.name}", f"checking {entity}"), step(f"Checking {check}"):
        write_rows(paths[0], _COLUMNS, rows())
        plan = _plan(store, entity, edits)
        write_plan(plan, dump.source_date or dump.imported_at, paths[1])
    return Synced(statuses, plan, *paths)


def _plan(store: Store, entity: Entity, edits: list[PlannedEdit]) -> Plan:
    if store.fact(DEMO):
        return Plan(entity, "sync", left_out=Counter({"the demo's data is made up": len(edits)}))
    # A band's page is often listed on its members' records too.
    added = Counter((e.property, e.value) for e in edits if e.action == Action.ADD and e.property not in FACTS)
    kept = [e for e in edits if e.action != Action.ADD or added[e.property, e.value] <= 1]
    plan = make_plan(store, entity, "sync", kept)
    plan.left_out["several records give the identifier"] += len(edits) - len(kept)
    return plan
