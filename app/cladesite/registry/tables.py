"""The schema as the code sees it. Only the migrations create or change it."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

REVISION = "0002"
"""The newest migration; knowing it here spares every command the import of Alembic."""


def now() -> datetime:
    return datetime.now(UTC)


class Instant(TypeDecorator[datetime]):
    """A time in UTC, which SQLite would hand back without its zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

# A model's row stays when its versions are deleted, so that their numbers are never used again.
models = Table(
    "models",
    metadata,
    Column("name", Text, primary_key=True),
    Column("last_version", Integer, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", ForeignKey("models.name"), nullable=False),
    Column("version", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("checksum", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("created_at", Instant, nullable=False, default=now),
    Column("job_id", Text, unique=True),
    Column("deleted", Boolean, nullable=False, default=False),
    Column("parameters", JSON, nullable=False),
    Column("metrics", JSON, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("provenance", JSON, nullable=False),
    Column("structure", JSON, nullable=False),
    Column("content", LargeBinary, nullable=False),
    UniqueConstraint("name", "version"),
)

members = Table(
    "members",
    metadata,
    Column("version_id", ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("parent", Text),
    Column("metrics", JSON, nullable=False),
    Column("details", JSON, nullable=False),
)

aliases = Table(
    "aliases",
    metadata,
    Column("name", ForeignKey("models.name"), primary_key=True),
    Column("alias", Text, primary_key=True),
    Column("version_id", ForeignKey("versions.id", ondelete="CASCADE"), nullable=False),
)

# A file with `discard_after` is unfinished or deleted: hidden now, and purged after that time.
files = Table(
    "files",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("size", BigInteger, nullable=False, default=0),
    Column("checksum", Text, nullable=False, default=""),
    Column("job_id", Text, index=True),
    Column("created_at", Instant, nullable=False, default=now),
    Column("discard_after", Instant, index=True),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("progress", Float, nullable=False, default=0),
    Column("step", Text, nullable=False, default=""),
    Column("attempts", Integer, nullable=False, default=0),
    Column("idempotency_key", Text, unique=True),
    Column("created_at", Instant, nullable=False, default=now, index=True),
    Column("started_at", Instant),
    Column("finished_at", Instant),
    Column("error", Text),
    Column("request", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
)

# What an unfinished job needs. Deleting such a file or version hides it, and purges it later.
holds = Table(
    "holds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("file_id", ForeignKey("files.id"), index=True),
    Column("version_id", ForeignKey("versions.id"), index=True),
    Column("reference", Text),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("beats", BigInteger, nullable=False),
)
