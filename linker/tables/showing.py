"""Saying what was inferred, on standard error."""

import numpy as np

from linker.tables.scoring import Task
from records import lists
from records.column_kinds import Kind
from runtime.output import print_table
from runtime.progress import note


def describe(task: Task) -> None:
    layout, count = task.layout, len(task.tables)
    for table, header in zip(task.tables, layout.ids, strict=True):
        otherwise = "their numbers" if table.index is None else "the index"
        note(f"{table.source}: {len(table):,} rows, identified by {header or otherwise}.")
    by_name = {field.name: field for field in task.fields}
    rows = []
    for groups in layout.fields:
        field, remark = by_name.get(groups[0].name), "no value can be read"
        if field:
            unread = np.sum(lists.to_numpy(field.written.is_valid()) & (field.codes < 0))
            remark = f"{np.mean(field.codes >= 0):.0%} filled" + (f", {unread:,} unreadable" if unread else "")
        rows.append([*(group.name for group in groups), groups[0].kind, remark])
    for side, group, reason in layout.unused:
        names = [group.name if at == side else "" for at in range(count)]
        rows.append([*names, "" if group.kind == Kind.EMPTY else group.kind, f"not used: {reason}"])
    print_table([*(["left", "right"] if count > 1 else ["column"]), "kind", ""], rows, stderr=True)
    note(f"Correct this with --id, --kind{', --align' * (count > 1)} and --ignore.")
