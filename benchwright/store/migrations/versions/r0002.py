"""The history of versions, expectations' results, and drafts."""

from alembic import op
from sqlalchemy import Column, Integer, String, Text

revision = "r0002"
down_revision = "r0001"


def upgrade() -> None:
    op.create_table(
        "versions",
        Column("number", Integer, primary_key=True),
        Column("pipeline", String, nullable=False),
        Column("version", String, nullable=False),
        Column("record", Text, nullable=False),
    )
    op.create_table(
        "validations",
        Column("key", String, primary_key=True),
        Column("result", Text, nullable=False),
    )
    op.create_table(
        "drafts",
        Column("pipeline", String, primary_key=True),
        Column("step", String, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("record", Text, nullable=False),
    )
