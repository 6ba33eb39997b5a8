"""The records of uploads and job outputs."""

import re
import uuid
from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, exists, insert, select, update

from cladesite.errors import NotFoundError
from cladesite.registry.storage import Written
from cladesite.registry.tables import files, holds, now

_LIVE = select(files).where(files.c.discard_after.is_(None))


class StoredFile(BaseModel):
    id: str
    name: str
    size: int
    checksum: str = Field(description="SHA-256.")
    job_id: str | None = Field(description="The job that wrote it; null for an upload.")
    created_at: datetime


def new_id() -> str:
    return uuid.uuid4().hex


def is_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{32}", text) is not None


def begin(connection: Connection, name: str, patience: timedelta, job_id: str | None = None) -> str:
    """Record a file before its bytes, so that bytes left by a crash are found and purged."""
    values = {"id": new_id(), "name": _plain_name(name), "job_id": job_id, "discard_after": now() + patience}
    connection.execute(insert(files), values)
    return str(values["id"])


def finish(connection: Connection, file_id: str, written: Written) -> StoredFile:
    connection.execute(
        update(files).where(files.c.id == file_id).values(discard_after=None, **written._asdict())
    )
    return get(connection, file_id)


def get(connection: Connection, file_id: str) -> StoredFile:
    row = connection.execute(_LIVE.where(files.c.id == file_id)).first() if is_id(file_id) else None
    if row is None:
        raise NotFoundError(
            f"There is no file with the id {file_id[:100]!r}. POST /files gives a file its id."
        )
    return StoredFile(**row._asdict())


def newest(connection: Connection, limit: int, offset: int) -> list[StoredFile]:
    page = _LIVE.order_by(files.c.created_at.desc(), files.c.id).limit(limit).offset(offset)
    return [StoredFile(**row._asdict()) for row in connection.execute(page)]


def discard(connection: Connection, file_id: str) -> None:
    connection.execute(update(files).where(files.c.id == file_id).values(discard_after=now()))


def discarded(connection: Connection) -> list[str]:
    """The deleted and abandoned files that no unfinished job needs."""
    held = exists().where(holds.c.file_id == files.c.id)
    return list(connection.scalars(select(files.c.id).where(files.c.discard_after <= now(), ~held)))


def forget(connection: Connection, file_id: str) -> None:
    connection.execute(delete(files).where(files.c.id == file_id))


def _plain_name(name: str) -> str:
    """The last part of a client's file name, safe to create in a folder."""
    last = "".join(filter(str.isprintable, re.split(r"[/\\:]", name)[-1])).strip()
    short = last.encode()[-200:].decode(errors="ignore")
    return short if short.strip(".") else "upload"
