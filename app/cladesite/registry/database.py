"""Connections to SQLite or PostgreSQL, with the schema brought up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url

from cladesite.errors import UnavailableError, UsageError
from cladesite.registry.bundled import MIGRATIONS
from cladesite.registry.tables import REVISION
from cladesite.settings import Settings

LOCK_SECONDS = 30
_WRITER_LOCK = int.from_bytes(b"cladesit")
_BEGIN_WRITING = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": f"BEGIN; SET LOCAL lock_timeout = '{LOCK_SECONDS}s';"
    f" SET LOCAL idle_in_transaction_session_timeout = '{LOCK_SECONDS}s';"
    f" SELECT pg_advisory_xact_lock({_WRITER_LOCK})",
}


class Database:
    """Writers take turns, on PostgreSQL as on SQLite: writes are rare, and none can then race another."""

    def __init__(self, settings: Settings) -> None:
        self.url = _url(settings)
        self.engine = _engine(self.url)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise UnavailableError(f"The database is unavailable: {cause}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: all of it is stored, or none."""
        with self.reading() as connection:
            connection.exec_driver_sql(_BEGIN_WRITING[self.engine.name])
            yield connection
            connection.commit()

    def migrate(self) -> None:
        try:
            with self.reading() as connection:
                if self.engine.name == "sqlite":
                    _use_write_ahead_log(connection)
                if _revision(connection) == REVISION:
                    return
        except exc.DatabaseError as error:
            raise UnavailableError(f"The database {self.url} cannot be read: {error.orig}") from error
        from alembic import command, config

        with self.writing() as connection:
            if (found := _revision(connection)) and found > REVISION:
                raise UnavailableError(
                    f"The database has schema {found}, from a newer release than this one ({REVISION}). "
                    "Upgrade cladesite to use it."
                )
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(alembic, "head")


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        settings.home.mkdir(parents=True, exist_ok=True)
        return URL.create("sqlite", database=str(settings.home / "registry.sqlite"))
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        raise UsageError("CLADESITE_DATABASE_URL is not a database URL.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise UsageError("CLADESITE_DATABASE_URL must name a PostgreSQL database or an SQLite file.")


def _engine(url: URL) -> Engine:
    # Reads need no transaction, which saves each prediction two round trips; `writing` begins its own.
    options: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True}
    if url.get_backend_name() == "postgresql":
        timeouts = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5}
        return create_engine(url, pool_pre_ping=True, max_overflow=5, connect_args=timeouts, **options)
    engine = create_engine(url, connect_args={"timeout": LOCK_SECONDS}, pool_size=10, **options)
    event.listen(engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA foreign_keys = ON"))
    return engine


def _use_write_ahead_log(connection: Connection) -> None:
    """Lets readers go on during a write. SQLite does not wait for the lock that this switch needs."""
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
            return
        except exc.OperationalError as error:
            busy = getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            if not busy or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
