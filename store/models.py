"""ORM models of the tables that Alembic manages. The bulk tables are in `store.row_models`."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, DateTime, String, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

# utf8mb4 keeps four-byte characters; nopad_bin compares with case and with trailing spaces.
MARIADB_OPTIONS: dict[str, Any] = {"mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_nopad_bin"}


def now() -> datetime:
    """Stored times are UTC to the second, with no zone, which is what both engines keep."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


class Base(DeclarativeBase):
    __table_args__: Any = MARIADB_OPTIONS


class Import(Base):
    """One complete copy of a part. Whatever is derived from the part is keyed by its token."""

    __tablename__ = "imports"

    token: Mapped[str] = mapped_column(String(16), primary_key=True)
    catalog: Mapped[str] = mapped_column(String(64))
    part: Mapped[str] = mapped_column(String(64))
    row_model: Mapped[str] = mapped_column(String(32))
    columns: Mapped[list[str]] = mapped_column(JSON)
    rows: Mapped[int] = mapped_column(BigInteger)
    filled: Mapped[dict[str, int]] = mapped_column(JSON)
    skipped: Mapped[dict[str, int]] = mapped_column(JSON)
    source: Mapped[str] = mapped_column(Text)
    source_date: Mapped[datetime | None] = mapped_column(DateTime)
    details: Mapped[dict[str, Any]] = mapped_column(JSON)
    imported_at: Mapped[datetime] = mapped_column(DateTime, default=now)


class Fact(Base):
    """Something that holds for the whole store, such as that it is a demo."""

    __tablename__ = "facts"

    name: Mapped[str] = mapped_column(String(128), primary_key=True)
    value: Mapped[Any] = mapped_column(JSON)
