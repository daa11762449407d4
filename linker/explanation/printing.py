"""An explanation, for the terminal."""

import textwrap
from itertools import zip_longest

import click
from scipy.special import expit

from linker.explanation.explaining import Explanation, Reason
from linker.explanation.fields import shown, shown_fields
from runtime.output import print_table

_COLUMN_WIDTH = 50
_LEAST_SHOWN = 0.1  # in log-odds


def print_explanation(found: Explanation, every_feature: bool) -> None:
    print_table(["", found.item["id"], found.record["id"]], _side_by_side(found))
    print_table(
        ["points", "effect", "feature", "value"],
        _reasons(found, every_feature),
        f"\nWhy {found.classifier} scores the pair {found.pair_score:.3f}",
    )
    if found.rivals:
        rows = [
            [f"{each.pair_score:.3f}", each.record["id"], shown(each.record, "names", 1), shown(each.record, "born")]
            for each in found.rivals
        ]
        print_table(["score", "record", "name", "born or released"], rows, "\nOther candidates")
    click.echo("\n" + "\n".join([*_outcome(found), *found.remarks]))


def _side_by_side(found: Explanation) -> list[tuple[str, ...]]:
    ours, theirs = shown_fields(found.item), shown_fields(found.record)
    return [
        line
        for title in ours
        if ours[title] or theirs[title]
        for line in zip_longest(
            [title], *(textwrap.wrap(side[title] or "-", _COLUMN_WIDTH) for side in (ours, theirs)), fillvalue=""
        )
    ]


def _reasons(found: Explanation, every_feature: bool) -> list[list[str]]:
    listed = [each for each in found.reasons if every_feature or abs(each.log_odds) >= _LEAST_SHOWN]
    start, rest = found.typical_log_odds, found.reasons[len(listed) :]
    rows = [
        [f"{start:+6.2f}", f"starts at {expit(start):.3f}", "a typical candidate; a point is one unit of log-odds", ""]
    ]
    rows += [[f"{each.log_odds:+6.2f}", _effect(each.log_odds), each.meaning, value_in_words(each)] for each in listed]
    if rest:
        together = sum(each.log_odds for each in rest)
        rows.append([f"{together:+6.2f}", _effect(together), f"{len(rest)} other features together", ""])
    return [*rows, [f"{found.log_odds:+6.2f}", f"ends at {found.pair_score:.3f}", "this pair", ""]]


def _effect(log_odds: float) -> str:
    if abs(log_odds) < 0.005:
        return "no effect"
    strength = " a lot" if abs(log_odds) >= 1 else " a little" if abs(log_odds) < 0.3 else ""
    return ("adds" if log_odds > 0 else "takes") + strength


def value_in_words(reason: Reason) -> str:
    if reason.value is None:
        return "nothing to compare"
    # The meaning of a number starts with "how", "the share" or the like; that of a yes or no is a statement.
    is_number = reason.meaning.startswith(("how ", "in how ", "the share", "years", "only "))
    return (
        ("no", "yes")[int(reason.value)] if reason.value in (0, 1) and not is_number else f"{round(reason.value, 2):g}"
    )


def _outcome(found: Explanation) -> list[str]:
    if found.item_score is None:
        lines = ["Another candidate is ahead of this one."]
    else:
        lines = [
            f"With the other candidates counted it scores {found.item_score:.3f}, if half of the items have a record."
        ]
    if link := found.last_link:
        why = f", since {link['reason']}" if link["reason"] else ""
        given = f"gave {link['tid']} {link['score']:.3f}: {link['decision']}{why}"
        lines.append(f"The last `linker link` ({link['classifier']}) {given}.")
    return lines
