"""People's labels, and the random samples that were drawn for them."""

from alembic import op
from sqlalchemy import Column, String, Text

revision = "r0004"
down_revision = "r0003"


def upgrade() -> None:
    op.create_table(
        "labels",
        Column("id", String, primary_key=True),
        Column("criterion", String, nullable=False),
        Column("record", Text, nullable=False),
    )
    op.create_index("labels_by_criterion", "labels", ["criterion"])
    op.create_table(
        "draws",
        Column("run_id", String, primary_key=True),
        Column("id", String, primary_key=True),
        Column("record", Text, nullable=False),
    )
