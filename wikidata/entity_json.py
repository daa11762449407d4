"""The parts of Wikidata's entity JSON that are read, and what a statement says."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

DEPRECATED, PREFERRED = "deprecated", "preferred"

_QID = re.compile(r"Q[1-9][0-9]{0,9}")

Qid: TypeAlias = Annotated[str, Meta(pattern=rf"^{_QID.pattern}\Z")]
Revision: TypeAlias = Annotated[int, Meta(ge=0, lt=2**62)]

# Older dumps write an empty object as an empty list.
Empty: TypeAlias = tuple[()]


class Term(Struct, gc=False):
    value: str


class Sitelink(Struct, gc=False):
    title: str


class DataValue(Struct, gc=False):
    value: Any


class Snak(Struct, gc=False):
    snaktype: Literal["value", "somevalue", "novalue"]
    datatype: str = ""
    datavalue: DataValue | None = None


class Statement(Struct, gc=False):
    mainsnak: Snak
    rank: Literal["preferred", "normal", "deprecated"] = "normal"

    @property
    def value(self) -> Any:
        """None for "unknown value" and "no value"."""
        return self.mainsnak.datavalue.value if self.mainsnak.datavalue else None

    @property
    def text(self) -> str | None:
        """A string, or the words of a monolingual text."""
        text = self.value.get("text") if isinstance(self.value, dict) else self.value
        return text if isinstance(text, str) else None

    @property
    def item(self) -> str | None:
        value = self.value
        if not isinstance(value, dict) or value.get("entity-type", "item") != "item":
            return None
        qid = str(value.get("id") or f"Q{value.get('numeric-id')}")
        return qid if is_qid(qid) else None


class Labelled(Struct):
    id: str
    labels: dict[str, Term] | Empty = ()


class EntityJson(Labelled):
    lastrevid: Revision = 0
    aliases: dict[str, list[Term]] | Empty = ()
    descriptions: dict[str, Term] | Empty = ()
    sitelinks: dict[str, Sitelink] | Empty = ()
    claims: dict[str, list[Statement]] | Empty = ()


def is_qid(text: str) -> bool:
    return _QID.fullmatch(text) is not None


def accepted(statements: Sequence[Statement]) -> list[Statement]:
    """All but the deprecated ones, the preferred first."""
    return [each for rank in (PREFERRED, "normal") for each in statements if each.rank == rank]


def best(statements: Sequence[Statement]) -> list[Statement]:
    """The preferred ones, or else the normal ones: what SPARQL's `wdt:` gives."""
    return [each for each in statements if each.rank == PREFERRED] or accepted(statements)


def items_in(statements: Sequence[Statement]) -> list[str]:
    return [qid for statement in statements if (qid := statement.item)]
