"""Plans and outcomes, as the operator reads them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import click

from ingester.holding import HeldBack
from ingester.plan import Plan, PlannedEdit
from ingester.sending import Outcome
from ingester.settings import BotSettings
from ingester.uploading import edit_limit, upload
from records.catalogs import Entity
from runtime.errors import CatalinkError
from runtime.output import print_json, print_table
from runtime.progress import note
from store.database import DEMO, Store

_COLUMNS = ("action", "item", "property", "value", "score")
_MOST_ROWS = 1000


def show_or_upload(store: Store, plan: Plan, commit: bool, limit: int | None, sandbox: bool, as_json: bool) -> None:
    if commit:
        show_outcome(upload(store, plan, limit, sandbox), plan, as_json)
        return
    where = f" on the sandbox item {BotSettings.load().sandbox_item}" if sandbox else ""
    show_plan(store, plan, edit_limit(limit, sandbox), as_json, f"makes these edits{where}, checking each item first")


def show_plan(store: Store, plan: Plan, limit: int | None, as_json: bool, effect: str) -> None:
    """`effect` is what --commit would do."""
    shown = plan.edits[:limit]
    waiting = len(plan.edits) - len(shown)
    if as_json:
        print_json({"planned": list(map(_fields_of, shown)), "waiting": waiting, "left_out": +plan.left_out})
        return
    if shown:
        print_some(_COLUMNS, list(map(_cells_of, shown)))
    later = f"; {waiting:,} more wait for a later run" if waiting else ""
    click.echo(f"{len(shown):,} planned for {plan.entity}{later}")
    show_left_out(plan)
    effect = "is refused on the demo" if store.fact(DEMO) else effect
    click.echo(f"Nothing was sent. --commit {effect}." if shown else "Nothing was sent.")


def show_nothing(message: str, commit: bool, as_json: bool) -> None:
    """In place of a plan or an outcome, with the same keys."""
    if not as_json:
        click.echo(message)
        return
    keys: dict[str, object] = {"batch": None, "made": 0, "skipped": [], "refused": []} if commit else {"planned": []}
    print_json(keys | {"waiting": 0, "left_out": {}})


def left_out_of(plan: Plan) -> list[str]:
    return [f"{count:,} left out: {reason}" for reason, count in (+plan.left_out).most_common()]


def show_left_out(plan: Plan) -> None:
    for line in left_out_of(plan):
        click.echo(line)


def show_outcome(outcome: Outcome, plan: Plan, as_json: bool) -> None:
    """Ends the command with a failure unless the batch went through."""
    if as_json:
        not_made = {"skipped": outcome.skipped, "refused": outcome.refused}
        listed = {name: [_fields_of(edit) | {"why": why} for edit, why in each] for name, each in not_made.items()}
        made = {"batch": outcome.batch if outcome.made else None, "made": outcome.made}
        print_json(made | listed | {"waiting": outcome.waiting, "left_out": +plan.left_out})
    else:
        show_left_out(plan)
        if passed_over := [*outcome.skipped, *outcome.refused]:
            print_some((*_COLUMNS, "not made because"), [(*_cells_of(edit), why) for edit, why in passed_over])
        click.echo(summary_of(outcome))
    raise_if_broken_off(outcome)


def raise_if_broken_off(outcome: Outcome) -> None:
    if outcome.problem:
        raise CatalinkError(outcome.problem)
    if outcome.stopped:
        raise HeldBack(outcome.stopped)


def summary_of(outcome: Outcome) -> str:
    batch = f" in batch {outcome.batch}" if outcome.made else ""
    others = {"skipped": len(outcome.skipped), "refused": len(outcome.refused), "waiting": outcome.waiting}
    return ", ".join(filter(None, [f"{outcome.made:,} made{batch}", counted(others)]))


def counted(counts: Mapping[str, int]) -> str:
    """Like "3 skipped, 1 refused"."""
    return ", ".join(f"{count:,} {name}" for name, count in (+Counter(counts)).items())


def print_some(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print_table(headers, rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        click.echo(f"and {len(rows) - _MOST_ROWS:,} more, which --json lists")


def _fields_of(edit: PlannedEdit) -> dict[str, object]:
    return {name: getattr(edit, name) for name in ("action", "qid", "property", "value", "score")}


def _cells_of(edit: PlannedEdit) -> tuple[str, ...]:
    return edit.action, edit.qid, edit.property, edit.value, "" if edit.score is None else f"{edit.score:.4f}"


def warn_of_licence(entity: Entity) -> None:
    if entity.catalog == "imdb":
        note("IMDb's data is for personal, non-commercial use; publishing it may break its licence.")
