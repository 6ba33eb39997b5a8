"""What each job was asked, what it shows while it runs, and how it ended. An ending is never changed."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from cladesite.errors import NotFoundError
from cladesite.registry import versions
from cladesite.registry.files import is_id, new_id
from cladesite.registry.tables import files, holds, jobs, now
from cladesite.registry.tables import versions as version_table

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
_UNFINISHED = jobs.c.status.in_(UNFINISHED)


class Job(BaseModel):
    id: str
    kind: str
    status: Status
    progress: float = Field(ge=0, le=1)
    step: str = Field(description="What it is doing now.")
    attempts: int = Field(description="How often it has started: again after a crash or a shutdown.")
    error: str | None
    result: dict[str, Any] | None = Field(description="`model`, `notes`, and what the kind of job adds.")
    request: dict[str, Any]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


def add(connection: Connection, request: Mapping[str, Any], idempotency_key: str | None) -> Job:
    values = {"kind": request["kind"], "request": request, "idempotency_key": idempotency_key}
    added = insert(jobs).values(id=new_id(), status="queued", **values).returning(jobs)
    return Job(**connection.execute(added).one()._asdict())


def get(connection: Connection, job_id: str) -> Job:
    if not (found := is_id(job_id) and _one(connection, jobs.c.id == job_id)):
        raise NotFoundError(f"There is no job with the id {job_id[:100]!r}.")
    return found


def with_key(connection: Connection, idempotency_key: str) -> Job | None:
    return _one(connection, jobs.c.idempotency_key == idempotency_key)


def newest(connection: Connection, status: Status | None, limit: int, offset: int) -> list[Job]:
    chosen = select(jobs).where(jobs.c.status == status) if status else select(jobs)
    page = chosen.order_by(jobs.c.created_at.desc(), jobs.c.id).limit(limit).offset(offset)
    return [Job(**row._asdict()) for row in connection.execute(page)]


def counts(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(select(jobs.c.status, func.count()).group_by(jobs.c.status)).all())


def longest_wait(connection: Connection) -> float:
    """The seconds since the oldest queued job was submitted."""
    oldest = connection.scalar(select(func.min(jobs.c.created_at)).where(jobs.c.status == "queued"))
    return (now() - oldest).total_seconds() if oldest else 0


def unfinished(connection: Connection) -> dict[str, int]:
    """How often each has started, by id, oldest first."""
    waiting = select(jobs.c.id, jobs.c.attempts).where(_UNFINISHED).order_by(jobs.c.created_at)
    return dict(connection.execute(waiting).all())


def has_ended(connection: Connection, job_id: str) -> bool:
    return connection.scalar(select(jobs.c.id).where(jobs.c.id == job_id, ~_UNFINISHED)) is not None


def start(connection: Connection, job_id: str) -> Job | None:
    """The job, unless it has ended."""
    shown = {"status": "running", "progress": 0, "step": "Starting"}
    return _change(connection, job_id, attempts=jobs.c.attempts + 1, started_at=now(), **shown)


def report(connection: Connection, job_id: str, status: Status, done: float, step: str) -> None:
    _change(connection, job_id, status=status, progress=done, step=_storable(step))


def succeed(connection: Connection, job_id: str, result: Mapping[str, Any]) -> None:
    _finish(connection, job_id, status="succeeded", progress=1, result=result)


def fail(connection: Connection, job_id: str, error: str) -> None:
    _finish(connection, job_id, status="failed", error=_storable(error))


def cancel(connection: Connection, job_id: str) -> None:
    _finish(connection, job_id, status="cancelled")


def hold_files(connection: Connection, job_id: str, file_ids: Iterable[str]) -> None:
    for file_id in file_ids:
        connection.execute(insert(holds).values(job_id=job_id, file_id=file_id))


def hold_model(connection: Connection, job_id: str, reference: str) -> None:
    """Pin the job to the version that the reference names now, whatever is trained or deleted later."""
    version = versions.resolve(connection, reference)
    connection.execute(insert(holds).values(job_id=job_id, reference=reference, version_id=version.id))


def held_files(connection: Connection, job_id: str) -> dict[str, str]:
    """Names by id."""
    held = select(files.c.id, files.c.name).join(holds).where(holds.c.job_id == job_id)
    return dict(connection.execute(held).all())


def held_models(connection: Connection, job_id: str) -> dict[str, versions.Version]:
    held = select(holds.c.reference, *versions.VERSION_COLUMNS).join_from(holds, version_table)
    rows = connection.execute(held.where(holds.c.job_id == job_id))
    return {reference: versions.Version(*version) for reference, *version in rows}


def _one(connection: Connection, condition: ColumnElement[bool]) -> Job | None:
    row = connection.execute(select(jobs).where(condition)).first()
    return Job(**row._asdict()) if row else None


def _change(connection: Connection, job_id: str, **values: Any) -> Job | None:
    changed = update(jobs).where(jobs.c.id == job_id, _UNFINISHED).values(values)
    row = connection.execute(changed.returning(jobs)).first()
    return Job(**row._asdict()) if row else None


def _finish(connection: Connection, job_id: str, **values: Any) -> None:
    if _change(connection, job_id, finished_at=now(), step="", **values):
        connection.execute(delete(holds).where(holds.c.job_id == job_id))
        versions.purge(connection)


def _storable(text: str) -> str:
    """Messages may quote a user's file, and PostgreSQL refuses a NUL."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace").decode()
