"""The tables that run the service: jobs, stored folders, keys and remembered requests."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table

from facetry.storage.columns import Json, Serial, String, metadata

jobs = Table(
    "jobs",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("workspace", String, nullable=False),
    Column("key", String),
    Column("kind", String, nullable=False),
    Column("corpus", String, nullable=False),
    Column("revision", Integer),
    Column("subject", String),
    Column("payload", Json, nullable=False),
    Column("queue", String, nullable=False),
    Column("turn", String, nullable=False),
    Column("after", String),
    Column("parent", String),
    Column("status", String, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("claims", Integer, nullable=False),
    Column("lease_until", Double),
    Column("fraction", Double, nullable=False),
    Column("stage", String, nullable=False),
    Column("checkpoint", Json),
    Column("result", Json),
    Column("error", Json),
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

folders = Table(
    "folders",
    metadata,
    Column("id", String, primary_key=True),
    Column("corpus", String, nullable=False),
    Column("job", String),
    Column("claim", Integer),
    Column("temporary", Boolean, nullable=False),
    Column("state", String, nullable=False),
    Column("changed_at", Double, nullable=False),
    Index("folders_by_corpus", "corpus"),
    Index("folders_by_job", "job"),
    Index("folders_by_state", "state"),
)

workers = Table(
    "workers",
    metadata,
    Column("id", String, primary_key=True),
    Column("alive_until", Double, nullable=False),
)

keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("workspace", String, nullable=False),
    Column("name", String, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

replies = Table(
    "replies",
    metadata,
    Column("workspace", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("fingerprint", String, nullable=False),
    Column("status", Integer),
    Column("location", String),
    Column("body", LargeBinary),
    Column("created_at", Double, nullable=False),
    Index("replies_by_age", "created_at"),
)

counters = Table(
    "counters",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", Double, nullable=False),
)
