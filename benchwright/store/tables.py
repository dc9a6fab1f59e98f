"""The database's tables as they are today. Every change needs a migration."""

from sqlalchemy import Boolean, Column, DateTime, Float, Index, Integer, MetaData, String, Table, Text

metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("pipeline", String, nullable=False),
    Column("target", String, nullable=False),
    Column("stands_in", Boolean, nullable=False),
    Column("started_at", DateTime(timezone=True), nullable=False),
    Column("record", Text, nullable=False),
    Index("runs_by_target", "pipeline", "target", "started_at"),
)

# Attempts wait here until their run ends and becomes a Parquet file. `position` is the case's row in the benchmark.
journal = Table(
    "journal",
    metadata,
    Column("run_id", String, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("repetition", Integer, primary_key=True),
    Column("outputs", Text),
    Column("results", Text, nullable=False),
    Column("trace", Text, nullable=False),
)

result_rows = Table(
    "result_rows",
    metadata,
    Column("run_id", String, primary_key=True),
    Column("case_id", String, primary_key=True),
    Column("repetition", Integer, primary_key=True),
    Column("criterion", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("until", Float),
    Index("result_rows_by_expiry", "until"),
)

labels = Table(
    "labels",
    metadata,
    Column("id", String, primary_key=True),
    Column("criterion", String, nullable=False),
    Column("record", Text, nullable=False),
    Index("labels_by_criterion", "criterion"),
)

draws = Table(
    "draws",
    metadata,
    Column("run_id", String, primary_key=True),
    Column("id", String, primary_key=True),
    Column("record", Text, nullable=False),
)

replies = Table(
    "replies",
    metadata,
    Column("key", String, primary_key=True),
    Column("text", Text, nullable=False),
    Column("model", String, nullable=False),
)

approvals = Table(
    "approvals",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("pipeline", String, nullable=False),
    Column("target", String, nullable=False),
    Column("run_id", String, nullable=False),
    Column("approved_by", String, nullable=False),
    Column("approved_at", DateTime(timezone=True), nullable=False),
)

answering_models = Table(
    "answering_models",
    metadata,
    Column("endpoint", String, primary_key=True),
    Column("names", Text, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("pipeline", String, nullable=False),
    Column("version", String, nullable=False),
    Column("record", Text, nullable=False),
)

validations = Table(
    "validations",
    metadata,
    Column("key", String, primary_key=True),
    Column("result", Text, nullable=False),
)

drafts = Table(
    "drafts",
    metadata,
    Column("pipeline", String, primary_key=True),
    Column("step", String, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("record", Text, nullable=False),
)
