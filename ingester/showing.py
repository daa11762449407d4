"""Plans and outcomes, as the operator reads them."""

from collections import Counter
from collections.abc import Mapping

import click

from ingester.plan import Plan, PlannedEdit
from ingester.sending import Outcome
from ingester.settings import BotSettings
from ingester.uploading import edit_limit, upload
from records.catalogs import Entity
from runtime.errors import CatalinkError
from runtime.output import print_table
from runtime.progress import note
from store.database import Store

# The exit code of a command that a safety check or an emergency stop has held back.
HELD_BACK = 3

EDIT_COLUMNS = ("action", "item", "property", "value", "score")


def show_or_upload(store: Store, plan: Plan, commit: bool, limit: int | None, sandbox: bool) -> None:
    if not commit:
        show_plan(plan, edit_limit(limit, sandbox))
        where = f" on the sandbox item {BotSettings.load().sandbox_item}" if sandbox else ""
        click.echo(f"Nothing was sent. --commit makes these edits{where}, checking each item first.")
        return
    show_left_out(plan)
    show_outcome(upload(store, plan, limit, sandbox))


def show_plan(plan: Plan, limit: int | None = None) -> None:
    shown = plan.edits[:limit]
    if shown:
        print_table(EDIT_COLUMNS, map(cells_of, shown))
    later = f"; {len(plan.edits) - len(shown):,} more wait for a later run" if shown != plan.edits else ""
    click.echo(f"{len(shown):,} planned for {plan.entity}{later}")
    show_left_out(plan)


def show_left_out(plan: Plan) -> None:
    for reason, count in (+plan.left_out).most_common():
        click.echo(f"{count:,} left out: {reason}")


def show_outcome(outcome: Outcome) -> None:
    """Ends the command with a failure unless the batch went through."""
    if passed_over := [*outcome.skipped, *outcome.refused]:
        print_table((*EDIT_COLUMNS, "not made because"), ((*cells_of(edit), why) for edit, why in passed_over))
    click.echo(summary_of(outcome))
    if outcome.problem:
        raise CatalinkError(outcome.problem)
    if outcome.stopped:
        note(f"Stopped: {outcome.stopped}")
        raise SystemExit(HELD_BACK)


def summary_of(outcome: Outcome) -> str:
    batch = f" in batch {outcome.batch}" if outcome.made else ""
    others = {"skipped": len(outcome.skipped), "refused": len(outcome.refused), "waiting": outcome.waiting}
    return ", ".join(filter(None, [f"{outcome.made:,} made{batch}", counted(others)]))


def counted(counts: Mapping[str, int]) -> str:
    """Like "3 skipped, 1 refused"."""
    return ", ".join(f"{count:,} {name}" for name, count in (+Counter(counts)).items())


def cells_of(edit: PlannedEdit) -> tuple[str, ...]:
    return edit.action, edit.qid, edit.property, edit.value, "" if edit.score is None else f"{edit.score:.4f}"


def warn_of_licence(entity: Entity) -> None:
    if entity.catalog == "imdb":
        note("IMDb's data is for personal, non-commercial use; publishing it may break its licence.")
