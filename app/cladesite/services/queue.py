"""Submitting, watching and cancelling jobs. Workers run them."""

from contextlib import suppress

from cladesite.errors import ConflictError, LimitError, NotFoundError, near_names
from cladesite.registry import files, jobs
from cladesite.registry.database import Database
from cladesite.registry.files import StoredFile
from cladesite.registry.jobs import Job, Status
from cladesite.services.models import Models
from cladesite.services.tasks import MAIN_OUTPUT, Task


class QueueFullError(LimitError):
    status = 429


class JobQueue:
    def __init__(self, database: Database, models: Models, capacity: int) -> None:
        self._database = database
        self._models = models
        self._capacity = capacity

    def submit(self, task: Task, idempotency_key: str | None = None) -> Job:
        """The task names its files by id. All that can be checked without reading them is checked now."""
        request = {"kind": task.kind} | task.model_dump(mode="json", exclude_unset=True)
        task.check_name(self._models)
        with self._database.writing() as connection:
            if idempotency_key and (earlier := jobs.with_key(connection, idempotency_key)):
                if earlier.request != request:
                    raise ConflictError(f"This Idempotency-Key belongs to job {earlier.id}, another request.")
                return earlier
            if jobs.counts(connection).get("queued", 0) >= self._capacity:
                raise QueueFullError(
                    f"The queue holds its limit of {self._capacity:,} jobs. Try again later."
                )
            job = jobs.add(connection, request, idempotency_key)
            jobs.hold_files(
                connection, job.id, [files.get(connection, str(id)).id for id in task.input_files()]
            )
            for reference in task.model_references():
                jobs.hold_model(connection, job.id, reference)
        return job

    def get(self, job_id: str) -> Job:
        with self._database.reading() as connection:
            return jobs.get(connection, job_id)

    def newest(self, status: Status | None, limit: int, offset: int) -> list[Job]:
        with self._database.reading() as connection:
            return jobs.newest(connection, status, limit, offset)

    def cancel(self, job_id: str) -> Job:
        """Its worker sees the change within a moment, and ends the job's process."""
        with self._database.writing() as connection:
            job = jobs.get(connection, job_id)
            if job.status in ("succeeded", "failed"):
                raise ConflictError(f"Job {job_id} has already {job.status}.")
            jobs.cancel(connection, job_id)
            return jobs.get(connection, job_id)

    def output(self, job_id: str, name: str = MAIN_OUTPUT) -> StoredFile:
        with self._database.reading() as connection:
            job = jobs.get(connection, job_id)
            if job.result is None:
                raise ConflictError(f"Job {job_id} has no output, as its status is {job.status}.")
            outputs = {MAIN_OUTPUT: job.result.get("output", ""), **job.result.get("outputs", {})}
            if name not in outputs:
                raise NotFoundError(f"Job {job_id} has no output {name[:100]!r}. {near_names(name, outputs)}")
            with suppress(NotFoundError):
                return files.get(connection, outputs[name])
        raise NotFoundError(
            f"Job {job_id} has no output file: it was deleted, or the job made a model instead."
        )
