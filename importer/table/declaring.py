"""From what the user says now, and said before, to a table's declaration."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from importer.table.mapping import plain_field
from records.own_catalogs import NAME, Declaration
from runtime.errors import CatalinkError
from store.parts import LINKS, WIKIDATA
from wikidata import properties

_RESERVED = (WIKIDATA, LINKS, "wikipedia", "all")


@dataclass(frozen=True)
class Choices:
    """What is left out stays as it was declared before."""

    kind: str | None = None
    property: str | None = None
    occupations: Sequence[str] = ()
    classes: Sequence[str] = ()
    url: str | None = None
    item: str | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # headers by field
    dates: str | None = None
    sheet: str | None = None


def declare(name: str, table: Path, choices: Choices, earlier: Declaration | None) -> Declaration:
    if not NAME.fullmatch(name) or name in _RESERVED:
        raise CatalinkError(
            f"{name!r} cannot name a catalog: take up to 24 of a-z, 0-9, _ and -, a letter first, "
            f"and none of {', '.join(_RESERVED)}"
        )
    given: dict[str, object] = {
        "table": str(table.absolute()),
        "kind": choices.kind,
        "property": choices.property and _identifier_property(choices.property),
        "url": choices.url and _url_pattern(choices.url),
        "item": choices.item and _entity_id(choices.item, "Q", "--item"),
        "columns": {**(earlier.columns if earlier else {}), **_by_plain_field(choices.columns)},
        "dates": choices.dates,
        "sheet": choices.sheet,
    }
    if choices.occupations or choices.classes:  # Together they are one answer.
        given |= {
            "occupations": _qids(choices.occupations, "--occupation"),
            "classes": _qids(choices.classes, "--class"),
        }
    before = msgspec.structs.asdict(earlier) if earlier else {}
    try:
        return msgspec.convert(before | {key: value for key, value in given.items() if value is not None}, Declaration)
    except msgspec.ValidationError as error:
        raise CatalinkError(f"cannot declare {name}: {error}") from None


def _by_plain_field(columns: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, headers in columns.items():
        found.setdefault(plain_field(name), []).extend(headers)
    return found


def _entity_id(text: str, letter: str, option: str) -> str:
    """It may be pasted as the address of its page."""
    if found := re.fullmatch(rf"(?:.*[/:])?({letter}[1-9][0-9]{{0,9}})", text.strip().upper()):
        return found[1]
    raise CatalinkError(f"{option} takes an identifier like {letter}123, not {text!r}")


def _qids(texts: Sequence[str], option: str) -> list[str]:
    return sorted({_entity_id(each, "Q", option) for text in texts for each in re.split(r"[,;\s]+", text.strip())})


def _identifier_property(text: str) -> str:
    if (pid := _entity_id(text, "P", "--property")) in (*properties.ITEM_VALUED, *properties.DATES):
        raise CatalinkError(f"--property takes the property that holds the table's identifiers, and {pid} holds none")
    return pid


def _url_pattern(text: str) -> str:
    """Wikidata's formatter URLs have $1 for the identifier."""
    pattern = text.strip().replace("$1", "{}")
    if not re.fullmatch(r"(?i)https?://\S+", pattern) or "{}" not in pattern:
        raise CatalinkError(f"--url takes an address like https://example.org/people/{{}}, not {text!r}")
    return pattern
