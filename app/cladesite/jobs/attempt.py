"""Runs a job until it ends: starts its process, watches it, and stores the result."""

import shutil
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import Connection

from cladesite.errors import CladesiteError, UnavailableError, UsageError
from cladesite.jobs.messages import MODEL_FILE, Assignment, Ending
from cladesite.jobs.process import JobProcess
from cladesite.logs import log
from cladesite.registry import files, jobs, versions
from cladesite.services.parsing import parse_task
from cladesite.services.tasks import MAIN_OUTPUT
from cladesite.services.workspace import Workspace

WATCH_SECONDS = 0.25
MAX_CRASHES = 3

Result = TypeVar("Result")


class JobRunner:
    """A worker that only seemed dead may still be running the job too. The first result is the one kept."""

    def __init__(self, workspace: Workspace, job_id: str, stopping: threading.Event) -> None:
        self._workspace = workspace
        self._job_id = job_id
        self._stopping = stopping

    def run(self, dead_workers: int) -> None:
        """Each worker that has died with this job counts as one of its crashes."""
        crash = "Its worker died."
        try:
            for _ in range(dead_workers, MAX_CRASHES):
                if (cause := self._attempt()) is None:
                    return
                crash = cause
            error = f"The job was given up after {MAX_CRASHES} attempts. {crash}"
        except UnavailableError:
            log.warning("job left for another worker, as the database is away")
            return
        except CladesiteError as refusal:
            error = str(refusal)
        except Exception:
            log.exception("job could not be run or stored")
            error = "The job could not be run or stored. The worker's log has the cause."
        self._patiently(lambda connection: jobs.fail(connection, self._job_id, error))

    def _attempt(self) -> str | None:
        """The cause of a crash, after which the job may be tried again."""
        if self._stopping.is_set() or (assignment := self._patiently(self._start)) is None:
            return None
        log.info("job started", kind=assignment.request["kind"])
        model_file = b""
        try:
            with closing(JobProcess(assignment, self._workspace.settings.max_job_memory)) as process:
                ending = self._watch(process)
                if ending.model_name:
                    model_file = (assignment.scratch / MODEL_FILE).read_bytes()
        except OSError as error:
            ending = Ending(verdict="crashed", cause=f"The worker cannot run it: {error.strerror}.")
        finally:
            shutil.rmtree(assignment.scratch, ignore_errors=True)
        if not self._patiently(lambda connection: self._store(connection, assignment, ending, model_file)):
            # After a cancel, the purge may have come before the process wrote its last bytes.
            for output_id in assignment.output_ids.values():
                with suppress(UnavailableError):
                    self._workspace.files.storage.remove(output_id)
        # The cause may quote the user's data, so it goes in the job's record and not in the log.
        log.info("job ended", verdict=ending.verdict)
        return ending.cause if ending.verdict == "crashed" else None

    def _start(self, connection: Connection) -> Assignment | None:
        if (job := jobs.start(connection, self._job_id)) is None:
            return None
        try:
            task = parse_task(job.request)
        except (KeyError, ValueError):
            raise UsageError("This worker's release of cladesite cannot read the request.") from None
        output_ids = {
            output: files.begin(connection, file_name, timedelta(0), job.id)
            for output, file_name in task.output_files().items()
        }
        jobs.hold_files(connection, job.id, output_ids.values())
        return Assignment(
            job_id=job.id,
            request=job.request,
            file_names=jobs.held_files(connection, job.id),
            models=jobs.held_models(connection, job.id),
            output_ids=output_ids,
            scratch=self._workspace.scratch / f"{job.id}.{job.attempts}",
        )

    def _watch(self, process: JobProcess) -> Ending:
        database, stored = self._workspace.database, process.latest
        while (ending := process.wait(WATCH_SECONDS)) is None and not self._stopping.is_set():
            with suppress(UnavailableError):  # The work goes on while the database is away.
                with database.reading() as connection:
                    if jobs.has_ended(connection, self._job_id):
                        break
                if (report := process.latest) != stored and report.ending is None:
                    with database.writing() as connection:
                        jobs.report(connection, self._job_id, "running", report.done, report.step)
                    stored = report
        if ending is None or (ending.verdict == "crashed" and self._stopping.is_set()):
            return Ending(verdict="interrupted", cause="Its worker was shut down.")
        return ending

    def _store(
        self, connection: Connection, assignment: Assignment, ending: Ending, model_file: bytes
    ) -> bool:
        """Whether it succeeded. The outputs, the model and the success are stored in one transaction."""
        job_id, result = self._job_id, dict(ending.result)
        if jobs.has_ended(connection, job_id):
            return False
        if ending.verdict == "failed":
            jobs.fail(connection, job_id, ending.cause)
        elif ending.verdict != "succeeded":
            jobs.report(connection, job_id, "queued", 0, f"Waiting to start again. {ending.cause}")
        else:
            for output, written in ending.outputs.items():
                files.finish(connection, assignment.output_ids[output], written)
            if named := dict(assignment.output_ids):
                result |= {"output": named.pop(MAIN_OUTPUT), "outputs": named}
            if ending.model_name:
                result["model"] = versions.add(connection, ending.model_name, model_file, job_id).label
            jobs.succeed(connection, job_id, result)
        return ending.verdict == "succeeded"

    def _patiently(self, change: Callable[[Connection], Result]) -> Result:
        """Retries while the database is unreachable or full, so that finished work is not lost."""
        while True:
            try:
                with self._workspace.database.writing() as connection:
                    return change(connection)
            except UnavailableError:
                if self._stopping.wait(0.5):
                    raise


def sweep_scratch(workspace: Workspace) -> None:
    """Remove the folders that are left when a worker and its job's process die together."""
    for folder in workspace.scratch.glob("*.[0-9]*"):
        with workspace.database.reading() as connection:
            if jobs.has_ended(connection, folder.stem):
                shutil.rmtree(folder, ignore_errors=True)
