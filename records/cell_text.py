"""One value as the text of a cell. The workbook reader's process uses it, so it loads no large library."""

from datetime import datetime, time

# A spreadsheet keeps 15 digits. The rest of a longer identifier is lost, and must not be made up.
_EXACT_BELOW = 1e15


def as_cell(value: object) -> str:
    """A spreadsheet holds 60640 as 60640.0, and a date as its midnight."""
    if type(value) is str:
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < _EXACT_BELOW else f"{value:.14E}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)
