"""The log of edits, verdicts, offers and merges."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create(
        "batches",
        sa.Column("id", sa.String(16), primary_key=True),
        sa.Column("catalog", sa.String(64), nullable=False),
        sa.Column("collection", sa.String(64), nullable=False),
        sa.Column("entity", sa.String(64), nullable=False),
        sa.Column("task", sa.String(32), nullable=False),
        sa.Column("wiki", sa.String(255), nullable=False),
        sa.Column("sandbox", sa.Boolean, nullable=False),
        sa.Column("undoes", sa.String(16)),
        sa.Column("started_at", sa.DateTime, nullable=False),
    )
    _create(
        "edits",
        sa.Column("batch", sa.String(16), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("action", sa.String(16), nullable=False),
        sa.Column("qid", sa.String(16), nullable=False),
        sa.Column("property", sa.String(16), nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("is_link", sa.Boolean, nullable=False),
        sa.Column("score", sa.Double),
        sa.Column("statement_id", sa.String(64), nullable=False),
        sa.Column("old_statement", sa.JSON),
        sa.Column("new_statement", sa.JSON),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("base_revision", sa.BigInteger, nullable=False),
        sa.Column("revision", sa.BigInteger),
        sa.Column("sent_at", sa.DateTime, nullable=False),
        sa.Column("seen_at", sa.DateTime),
    )
    op.create_index("ix_edits_state", "edits", ["state"], if_not_exists=True)
    _create(
        "verdicts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("catalog", sa.String(64), nullable=False),
        sa.Column("collection", sa.String(64), nullable=False),
        sa.Column("qid", sa.String(16), nullable=False),
        sa.Column("tid", sa.String(255), nullable=False),
        sa.Column("verdict", sa.String(16), nullable=False),
        sa.Column("source", sa.String(16), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("decided_at", sa.DateTime, nullable=False),
    )
    _create(
        "offers",
        sa.Column("catalog", sa.String(64), primary_key=True),
        sa.Column("collection", sa.String(64), primary_key=True),
        sa.Column("channel", sa.String(32), primary_key=True),
        sa.Column("qid", sa.String(16), primary_key=True),
        sa.Column("tid", sa.String(255), primary_key=True),
        sa.Column("arrived_at", sa.DateTime),
        sa.Column("checked_at", sa.DateTime, nullable=False),
    )
    _create(
        "merges",
        sa.Column("old_id", sa.String(16), primary_key=True),
        sa.Column("new_id", sa.String(16), nullable=False),
    )


def _create(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(name, *columns, if_not_exists=True, mysql_charset="utf8mb4", mysql_collate="utf8mb4_nopad_bin")
