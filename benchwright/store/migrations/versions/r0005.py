"""The shards of runs that are under way."""

from alembic import op
from sqlalchemy import Column, String, Text

revision = "r0005"
down_revision = "r0004"


def upgrade() -> None:
    op.create_table("shards", Column("id", String, primary_key=True), Column("record", Text, nullable=False))
