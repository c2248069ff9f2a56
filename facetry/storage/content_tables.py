"""The tables of what users keep: corpora, organizations, and views made of organizations.

They hold no word of any document. Words live in folders, which can be deleted for certain.
"""

from sqlalchemy import Column, Double, Index, Integer, Table

from facetry.storage.columns import Json, Serial, String, metadata

corpora = Table(
    "corpora",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("workspace", String, nullable=False),
    Column("name", String, nullable=False),
    Column("job", String, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("manifest", Json),
    Column("created_at", Double, nullable=False),
    Index("corpora_by_workspace", "workspace", "number"),
)

organizations = Table(
    "organizations",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("workspace", String, nullable=False),
    Column("corpus", String, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("job", String, nullable=False),
    Column("folder", String, nullable=False),
    Column("name", String),
    Column("parent", String),
    Column("learned_from", Json),
    Column("created_at", Double, nullable=False),
    Index("organizations_by_corpus", "corpus", "number"),
)

views = Table(
    "organization_views",
    metadata,
    Column("organization", String, primary_key=True),
    Column("kind", String, primary_key=True),
    Column("workspace", String, nullable=False),
    Column("corpus", String, nullable=False),
    Column("folder", String, nullable=False),
    Index("views_by_corpus", "corpus"),
)
