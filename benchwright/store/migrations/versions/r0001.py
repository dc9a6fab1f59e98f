"""Runs, their journal, cached replies and approvals."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, Integer, String, Text

revision = "r0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("id", String, primary_key=True),
        Column("pipeline", String, nullable=False),
        Column("target", String, nullable=False),
        Column("stands_in", Boolean, nullable=False),
        Column("started_at", DateTime(timezone=True), nullable=False),
        Column("record", Text, nullable=False),
    )
    op.create_index("runs_by_target", "runs", ["pipeline", "target", "started_at"])
    op.create_table(
        "journal",
        Column("run_id", String, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("repetition", Integer, primary_key=True),
        Column("outputs", Text),
        Column("results", Text, nullable=False),
        Column("trace", Text, nullable=False),
    )
    op.create_table(
        "replies",
        Column("key", String, primary_key=True),
        Column("text", Text, nullable=False),
        Column("model", String, nullable=False),
    )
    op.create_table(
        "approvals",
        Column("number", Integer, primary_key=True),
        Column("pipeline", String, nullable=False),
        Column("target", String, nullable=False),
        Column("run_id", String, nullable=False),
        Column("approved_by", String, nullable=False),
        Column("approved_at", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "answering_models",
        Column("endpoint", String, primary_key=True),
        Column("names", Text, nullable=False),
    )
