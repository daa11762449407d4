"""ORM models of the bulk tables. Each part gets a table of its own, laid out as one of these."""

from typing import ClassVar

import pyarrow as pa
from sqlalchemy import Double, Integer, String, Text
from sqlalchemy.dialects.mysql import LONGTEXT
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedColumn, mapped_column

from records.schema import RECORD

LONGEST_KEY = 255


def _key() -> MappedColumn[str]:
    return mapped_column(String(LONGEST_KEY), index=True, nullable=False)


def _text() -> MappedColumn[str | None]:
    return mapped_column(Text().with_variant(LONGTEXT(), "mysql", "mariadb"))


class Row(DeclarativeBase):
    # A second row with the same value in this column is skipped and counted.
    unique: ClassVar[str | None] = None

    position: Mapped[int] = mapped_column(Integer, primary_key=True, sort_order=-1)

    @classmethod
    def arrow_schema(cls) -> pa.Schema:
        columns = [column for column in cls.__table__.columns if not column.primary_key]
        return pa.schema([(c.name, pa.float64() if isinstance(c.type, Double) else pa.string()) for c in columns])


class Record(Row):
    """`records.schema.RECORD`, with each list joined by the unit separator, U+001F."""

    __tablename__ = "record"
    unique = "id"

    id: Mapped[str] = _key()
    kind: Mapped[str | None] = mapped_column(String(16))
    names: Mapped[str | None] = _text()
    born: Mapped[str | None] = _text()
    died: Mapped[str | None] = _text()
    gender: Mapped[str | None] = mapped_column(String(16))
    birth_places: Mapped[str | None] = _text()
    death_places: Mapped[str | None] = _text()
    places: Mapped[str | None] = _text()
    urls: Mapped[str | None] = _text()
    identifiers: Mapped[str | None] = _text()
    occupations: Mapped[str | None] = _text()
    genres: Mapped[str | None] = _text()
    descriptions: Mapped[str | None] = _text()
    related: Mapped[str | None] = _text()
    latitude: Mapped[float | None] = mapped_column(Double)
    longitude: Mapped[float | None] = mapped_column(Double)
    extras: Mapped[str | None] = _text()

    @classmethod
    def arrow_schema(cls) -> pa.Schema:
        return RECORD


class AlternativeTitle(Row):
    __tablename__ = "alternative_title"

    work: Mapped[str] = _key()
    title: Mapped[str | None] = _text()


class Credit(Row):
    __tablename__ = "credit"

    work: Mapped[str] = _key()
    contributor: Mapped[str] = _key()
    role: Mapped[str | None] = _text()


class Redirect(Row):
    """An identifier that was merged into another."""

    __tablename__ = "redirect"

    old_id: Mapped[str] = _key()
    new_id: Mapped[str] = _key()


class Holding(Row):
    """A Wikidata item that states a catalog's identifier, with the statement's rank."""

    __tablename__ = "holding"

    qid: Mapped[str] = _key()
    tid: Mapped[str] = _key()
    rank: Mapped[str] = mapped_column(String(16))  # preferred, normal or deprecated


class Subclass(Row):
    __tablename__ = "subclass"

    child: Mapped[str] = _key()
    parent: Mapped[str] = _key()


class Link(Row):
    """An unlinked item's best candidate."""

    __tablename__ = "link"
    unique = "qid"

    qid: Mapped[str] = _key()
    tid: Mapped[str] = _key()
    score: Mapped[float] = mapped_column(Double)
    decision: Mapped[str] = mapped_column(String(16))  # confident, uncertain or no_match
    reason: Mapped[str | None] = _text()
    method: Mapped[str] = mapped_column(String(16))  # model or rule


ROW_MODELS: dict[str, type[Row]] = {model.__tablename__: model for model in Row.__subclasses__()}
