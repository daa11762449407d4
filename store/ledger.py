"""ORM models of what cannot be rebuilt: the log of edits, people's verdicts, and what those rest on."""

from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar

from pydantic import Field, NonNegativeFloat
from sqlalchemy import JSON, BigInteger, Boolean, DateTime, Double, Integer, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from runtime.settings import Section
from store.models import Base, now
from store.row_models import LONGEST_KEY

RIGHT, WRONG = "right", "wrong"
# Only a review says these. Each takes the place of an earlier review of the link, and is no verdict itself.
UNSURE, UNDONE = "unsure", "undone"

# Where a verdict came from, and where a link was offered.
WIKIDATA, MIXNMATCH, QUICKSTATEMENTS, FILE = "wikidata", "mixnmatch", "quickstatements", "file"
REVIEW = "review"


class VerdictSettings(Section):
    table: ClassVar[str] = "verdicts"

    waiting_days: NonNegativeFloat = Field(
        30, le=36_500, description="Days that a link of ours must stand on Wikidata before it trains a model."
    )


class Action(StrEnum):
    ADD = "add"
    REFERENCE = "reference"
    DEPRECATE = "deprecate"
    REMOVE = "remove"
    UNDO = "undo"


class State(StrEnum):
    """In the order in which an edit can pass through them."""

    PENDING = "pending"  # about to be sent, or sent with no reply
    LOST = "lost"  # never reached Wikidata
    REFUSED = "refused"
    DONE = "done"
    UNDONE = "undone"


class Batch(Base):
    """The edits of one run, which EditGroups shows under the same id."""

    __tablename__ = "batches"

    id: Mapped[str] = mapped_column(String(16), primary_key=True)
    catalog: Mapped[str] = mapped_column(String(64))
    collection: Mapped[str] = mapped_column(String(64))
    entity: Mapped[str] = mapped_column(String(64))
    task: Mapped[str] = mapped_column(String(32))  # the command that made it
    wiki: Mapped[str] = mapped_column(String(255))  # the host of the API
    sandbox: Mapped[bool] = mapped_column(Boolean)
    undoes: Mapped[str | None] = mapped_column(String(16))
    started_at: Mapped[datetime] = mapped_column(DateTime, default=now)


class Edit(Base):
    """One statement's change from `old_statement` to `new_statement`, either of which may be absent."""

    __tablename__ = "edits"

    batch: Mapped[str] = mapped_column(String(16), primary_key=True)
    # An undo has the number of the edit that it takes back.
    number: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    action: Mapped[str] = mapped_column(String(16))
    qid: Mapped[str] = mapped_column(String(16))
    property: Mapped[str] = mapped_column(String(16))
    value: Mapped[str] = mapped_column(Text)
    is_link: Mapped[bool] = mapped_column(Boolean)  # the value identifies a record of the batch's collection
    score: Mapped[float | None] = mapped_column(Double)
    statement_id: Mapped[str] = mapped_column(String(64))
    old_statement: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    new_statement: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    state: Mapped[str] = mapped_column(String(16), index=True)
    reason: Mapped[str | None] = mapped_column(Text)  # why it was refused
    base_revision: Mapped[int] = mapped_column(BigInteger)
    revision: Mapped[int | None] = mapped_column(BigInteger)
    sent_at: Mapped[datetime] = mapped_column(DateTime)
    seen_at: Mapped[datetime | None] = mapped_column(DateTime)  # when the statement last stood on Wikidata


class Verdict(Base):
    """What a person decided about a link. Rows are only ever added; a link's latest one counts."""

    __tablename__ = "verdicts"

    id: Mapped[int] = mapped_column(Integer, primary_key=True)
    catalog: Mapped[str] = mapped_column(String(64))
    collection: Mapped[str] = mapped_column(String(64))
    qid: Mapped[str] = mapped_column(String(16))
    tid: Mapped[str] = mapped_column(String(LONGEST_KEY))
    verdict: Mapped[str] = mapped_column(String(16))
    source: Mapped[str] = mapped_column(String(16))
    reason: Mapped[str] = mapped_column(Text)
    decided_at: Mapped[datetime] = mapped_column(DateTime)


class Offer(Base):
    """A link that was handed to Mix'n'match or QuickStatements, where others decide what becomes of it."""

    __tablename__ = "offers"

    catalog: Mapped[str] = mapped_column(String(64), primary_key=True)
    collection: Mapped[str] = mapped_column(String(64), primary_key=True)
    channel: Mapped[str] = mapped_column(String(32), primary_key=True)  # quickstatements, or mixnmatch:77
    qid: Mapped[str] = mapped_column(String(16), primary_key=True)
    tid: Mapped[str] = mapped_column(String(LONGEST_KEY), primary_key=True)
    # Until a link is known to have arrived, its absence is nobody's rejection.
    arrived_at: Mapped[datetime | None] = mapped_column(DateTime)
    checked_at: Mapped[datetime] = mapped_column(DateTime)


class Merge(Base):
    """An item of a verdict or an edit that has since been merged into another."""

    __tablename__ = "merges"

    old_id: Mapped[str] = mapped_column(String(16), primary_key=True)
    new_id: Mapped[str] = mapped_column(String(16))
