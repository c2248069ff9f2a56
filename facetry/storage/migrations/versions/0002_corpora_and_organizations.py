"""Corpora, organizations, and the views made of organizations."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Index, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "corpora",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("workspace", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("job", Text, nullable=False),
        Column("revision", Integer, nullable=False),
        Column("manifest", Text),
        Column("created_at", Double, nullable=False),
        Index("corpora_by_workspace", "workspace", "number"),
    )
    op.create_table(
        "organizations",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("workspace", Text, nullable=False),
        Column("corpus", Text, nullable=False),
        Column("revision", Integer, nullable=False),
        Column("job", Text, nullable=False),
        Column("folder", Text, nullable=False),
        Column("name", Text),
        Column("parent", Text),
        Column("learned_from", Text),
        Column("created_at", Double, nullable=False),
        Index("organizations_by_corpus", "corpus", "number"),
    )
    op.create_table(
        "organization_views",
        Column("organization", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("workspace", Text, nullable=False),
        Column("corpus", Text, nullable=False),
        Column("folder", Text, nullable=False),
        Index("views_by_corpus", "corpus"),
    )
