"""The rows that SQL returned."""

from alembic import op
from sqlalchemy import Column, Float, Integer, String, Text

revision = "r0003"
down_revision = "r0002"


def upgrade() -> None:
    op.create_table(
        "result_rows",
        Column("run_id", String, primary_key=True),
        Column("case_id", String, primary_key=True),
        Column("repetition", Integer, primary_key=True),
        Column("criterion", String, primary_key=True),
        Column("content", Text, nullable=False),
        Column("until", Float),
    )
    op.create_index("result_rows_by_expiry", "result_rows", ["until"])
