"""The truth about every job. Each change names its attempt, so a worker that was given up changes nothing."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from cladesite.errors import NotFoundError
from cladesite.registry import versions
from cladesite.registry.files import is_id, new_id
from cladesite.registry.tables import files, holds, jobs, now
from cladesite.registry.tables import versions as version_table

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
MAX_FAILURES = 3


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


class Attempt(NamedTuple):
    job_id: str
    number: int

    def __str__(self) -> str:
        return f"{self.job_id}.{self.number}"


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


def due(connection: Connection) -> list[Attempt]:
    """The next attempt of each queued job, oldest first."""
    queued = select(jobs.c.id, jobs.c.attempts + 1).where(jobs.c.status == "queued")
    return [Attempt(*row) for row in connection.execute(queued.order_by(jobs.c.created_at))]


def start(connection: Connection, attempt: Attempt) -> Job | None:
    """The job, unless it was cancelled or this attempt has been made."""
    is_due = (jobs.c.status == "queued") & (jobs.c.attempts == attempt.number - 1)
    begun = update(jobs).where(jobs.c.id == attempt.job_id, is_due)
    values = {"status": "running", "attempts": attempt.number, "started_at": now(), "step": "Starting"}
    row = connection.execute(begun.values(values).returning(jobs)).first()
    return Job(**row._asdict()) if row else None


def is_running(connection: Connection, attempt: Attempt) -> bool:
    return connection.execute(select(jobs.c.id).where(_running(attempt))).first() is not None


def is_over(connection: Connection, attempt: Attempt) -> bool:
    """False for an attempt of another registry, too."""
    known = connection.execute(select(jobs.c.id).where(jobs.c.id == attempt.job_id)).first()
    return known is not None and not is_running(connection, attempt)


def report(connection: Connection, attempt: Attempt, done: float, step: str) -> None:
    connection.execute(update(jobs).where(_running(attempt)).values(progress=done, step=_storable(step)))


def succeed(connection: Connection, attempt: Attempt, result: Mapping[str, Any]) -> None:
    _finish(connection, _running(attempt), status="succeeded", progress=1, result=result)


def fail(connection: Connection, attempt: Attempt, error: str) -> None:
    _finish(connection, _running(attempt), status="failed", error=_storable(error))


def cancel(connection: Connection, job_id: str) -> None:
    _finish(connection, (jobs.c.id == job_id) & jobs.c.status.in_(UNFINISHED), status="cancelled")


def hand_back(connection: Connection, attempt: Attempt, step: str) -> None:
    again = update(jobs).where(_running(attempt))
    connection.execute(again.values(status="queued", progress=0, step=_storable(step)))


def crash(connection: Connection, attempt: Attempt, cause: str) -> None:
    """Queue the job again, unless this has happened too often."""
    counted = update(jobs).where(_running(attempt)).values(failures=jobs.c.failures + 1)
    if connection.scalar(counted.returning(jobs.c.failures)) == MAX_FAILURES:
        fail(connection, attempt, f"The job was given up after {MAX_FAILURES} attempts. {cause}")
    else:
        hand_back(connection, attempt, f"Waiting to start again. {cause}")


def hold_files(connection: Connection, job_id: str, file_ids: Iterable[str]) -> None:
    for file_id in file_ids:
        connection.execute(insert(holds).values(job_id=job_id, file_id=file_id))


def hold_model(connection: Connection, job_id: str, reference: str) -> None:
    """Fix what a reference means for this job, whatever is trained, moved or deleted later."""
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


def _running(attempt: Attempt) -> ColumnElement[bool]:
    return (jobs.c.id == attempt.job_id) & (jobs.c.status == "running") & (jobs.c.attempts == attempt.number)


def _finish(connection: Connection, condition: ColumnElement[bool], **values: Any) -> None:
    finished = update(jobs).where(condition).values(finished_at=now(), step="", **values)
    if job_id := connection.scalar(finished.returning(jobs.c.id)):
        connection.execute(delete(holds).where(holds.c.job_id == job_id))
        versions.purge(connection)


def _storable(text: str) -> str:
    """Messages may quote a user's file, and PostgreSQL refuses a NUL."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace").decode()
