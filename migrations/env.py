"""Runs on the connection that cladesite hands over or, under the `alembic` command, on its registry."""

from alembic import context
from sqlalchemy import Connection

from cladesite.registry.database import Database
from cladesite.registry.tables import metadata
from cladesite.settings import read_settings


def migrate(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        render_as_batch=True,
        # On SQLite, DBOS keeps its own tables beside ours.
        include_name=lambda name, kind, _: kind != "table" or name in metadata.tables,
    )
    context.run_migrations()


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    with Database(read_settings()).writing() as own_connection:
        migrate(own_connection)
