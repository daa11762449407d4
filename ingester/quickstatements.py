"""Links as QuickStatements commands, for users with no bot account."""

from pathlib import Path

from ingester.plan import Plan, PlannedEdit, refuse_demo, require_property
from ingester.statements import DATES, ITEMS
from records.catalogs import Collection
from records.tables import as_text
from runtime.files import written_whole
from store.database import Store
from store.ledger import QUICKSTATEMENTS
from store.verdicts import record_offers


def export_quickstatements(store: Store, plan: Plan, folder: Path) -> tuple[list[Path], int]:
    """The one file, and the number of its commands. The store notes them, to learn what becomes of them."""
    refuse_demo(store)
    require_property(plan)
    collection, path = plan.entity.collection, folder / "quickstatements.tsv"
    # A string is all between its outer quotes, with no escapes, and the format's URL form reads a bar as a tab.
    edits = [edit for edit in plan.edits if "|" not in edit.value]
    if unfit := len(plan.edits) - len(edits):
        plan.left_out["QuickStatements cannot quote the identifier"] += unfit
    with written_whole(path) as partial:
        partial.write_text("".join(_command(collection, edit) for edit in edits), encoding="utf-8", newline="")
        record_offers(store, collection, QUICKSTATEMENTS, ((edit.qid, edit.value) for edit in edits))
    return [path], len(edits)


def _command(collection: Collection, edit: PlannedEdit) -> str:
    cells = [edit.qid, edit.property, _value(edit.property, edit.value)]
    for property, value in edit.source(collection):
        cells += [f"S{property[1:]}", _value(property, value)]
    return "\t".join(cells) + "\n"


def _value(property: str, value: str) -> str:
    if property in DATES:
        return f"+{value}T00:00:00Z/11"
    if property in ITEMS:
        return value
    # QuickStatements trims a cell. A spreadsheet takes the quotes off, and would run a formula, unless a space leads.
    is_inert = as_text(value) == value and '"' not in value
    return f'"{value}"' if is_inert else f' "{value}"'
