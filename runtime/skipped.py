"""Rows that a reader has left out, counted by reason."""

from collections import Counter
from collections.abc import Mapping

from runtime.errors import CatalinkError


def refuse_if_mostly_bad(source: object, rows: int, skipped: Mapping[str, int]) -> None:
    if (bad := sum(skipped.values())) > rows:
        raise CatalinkError(
            f"cannot import {source}: {bad:,} of {bad + rows:,} rows are bad ({describe_skipped(skipped)})"
        )


def describe_skipped(skipped: Mapping[str, int]) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in Counter(skipped).most_common())
