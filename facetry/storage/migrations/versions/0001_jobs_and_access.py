"""Jobs, stored folders, keys and remembered requests."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "jobs",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("workspace", Text, nullable=False),
        Column("key", Text),
        Column("kind", Text, nullable=False),
        Column("corpus", Text, nullable=False),
        Column("revision", Integer),
        Column("subject", Text),
        Column("payload", Text, nullable=False),
        Column("queue", Text, nullable=False),
        Column("turn", Text, nullable=False),
        Column("after", Text),
        Column("parent", Text),
        Column("status", Text, nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("claims", Integer, nullable=False),
        Column("lease_until", Double),
        Column("fraction", Double, nullable=False),
        Column("stage", Text, nullable=False),
        Column("checkpoint", Text),
        Column("result", Text),
        Column("error", Text),
        Column("created_at", Double, nullable=False),
        Column("started_at", Double),
        Column("finished_at", Double),
        Column("finish_number", BigInteger, unique=True),
        Index("jobs_by_status", "status", "corpus", "number"),
        Index("jobs_by_workspace", "workspace", "number"),
        Index("jobs_by_corpus", "corpus", "number"),
        Index("jobs_by_parent", "parent"),
        Index("jobs_by_subject", "subject"),
    )
    op.create_table(
        "folders",
        Column("id", Text, primary_key=True),
        Column("corpus", Text, nullable=False),
        Column("job", Text),
        Column("claim", Integer),
        Column("temporary", Boolean, nullable=False),
        Column("state", Text, nullable=False),
        Column("changed_at", Double, nullable=False),
        Index("folders_by_corpus", "corpus"),
        Index("folders_by_job", "job"),
        Index("folders_by_state", "state"),
    )
    op.create_table(
        "workers",
        Column("id", Text, primary_key=True),
        Column("alive_until", Double, nullable=False),
    )
    op.create_table(
        "api_keys",
        Column("id", Text, primary_key=True),
        Column("digest", Text, nullable=False, unique=True),
        Column("workspace", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("revoked_at", Double),
    )
    op.create_table(
        "replies",
        Column("workspace", Text, primary_key=True),
        Column("key", Text, primary_key=True),
        Column("fingerprint", Text, nullable=False),
        Column("status", Integer),
        Column("location", Text),
        Column("body", LargeBinary),
        Column("created_at", Double, nullable=False),
        Index("replies_by_age", "created_at"),
    )
    op.create_table(
        "counters",
        Column("name", Text, primary_key=True),
        Column("value", Double, nullable=False),
    )
