"""Reading a workbook, in a process of its own whose memory is capped.

The library lays a sheet out as a full rectangle and copies a shared text into every cell. A few kilobytes can
so ask for all the memory there is, and the library then aborts its process.
"""

import io
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from records.cell_text import as_cell
from runtime.errors import CatalinkError, cause_of

_LEAST_MEMORY, _MEMORY_PER_BYTE = 512 << 20, 100
_ROWS_AT_ONCE = 500


def sheet_rows(path: Path, content: bytes, sheet: str | None) -> Iterator[tuple[int, list[str]]]:
    """The numbers and cells of the rows that hold anything, in the named sheet or the first that has any."""
    from runtime.progress import note
    from runtime.unpacking import BOMB, is_bomb

    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):  # The library says what is wrong with it.
        if is_bomb(len(content), sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())):
            raise CatalinkError(f"cannot read {path}: {BOMB}")
    cap = _LEAST_MEMORY + _MEMORY_PER_BYTE * len(content)
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__, str(cap), sheet or ""],
        input=content,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "RUST_BACKTRACE": "0"},
    )
    if done.returncode:
        raise CatalinkError(
            f"cannot read {path} as a workbook: it is damaged, or takes over the limit of {cap >> 20:,} MB; "
            "delete any cell far from the table, or save the sheet as CSV"
        )
    for message in map(orjson.loads, io.BytesIO(done.stdout)):
        if "problem" in message:
            raise CatalinkError(f"cannot read {path} as a workbook: {message['problem']}")
        if "chosen" in message:
            note(f"{path} has several sheets, and the first was read: {message['chosen']}.")
        yield from message.get("rows", ())


def _messages(content: bytes, sheet: str) -> Iterator[dict[str, Any]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [
        each.name
        for each in book.sheets_metadata
        if (each.name.casefold() == sheet.casefold() if sheet else each.visible == SheetVisibleEnum.Visible)
    ]
    filled = (each for name in names if (each := book.get_sheet_by_name(name, load_merged_cells=False)).height)
    if not (chosen := next(filled, None)):
        yield {"problem": f"it has no sheet {sheet or 'with cells'}; it has {', '.join(book.sheet_names)}"}
        return
    margin = [""] * (chosen.start or (0, 0))[1]
    numbered = enumerate(chosen.iter_rows(), 1)
    rows = ((number, [*margin, *map(as_cell, row)]) for number, row in numbered if row.count("") < len(row))
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        yield {"rows": some}
    if chosen.name != names[-1]:
        yield {"chosen": chosen.name}


def _serve(cap: int, sheet: str) -> None:
    from python_calamine import CalamineError

    with suppress(ImportError, ValueError, OSError):  # The system has no such limit, or a lower one.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    try:
        for message in _messages(sys.stdin.buffer.read(), sheet):
            sys.stdout.buffer.write(orjson.dumps(message) + b"\n")
    except (CalamineError, OSError) as error:
        sys.stdout.buffer.write(orjson.dumps({"problem": cause_of(error)}) + b"\n")


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2])
