"""One attempt at a job: claim it, watch its process, and store how it ended."""

import shutil
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import Connection

from cladesite.errors import CladesiteError, UnavailableError
from cladesite.jobs.messages import MODEL_FILE, Assignment, Ending
from cladesite.jobs.process import JobProcess
from cladesite.logs import log
from cladesite.registry import files, jobs, versions
from cladesite.registry.jobs import Attempt
from cladesite.services.parsing import parse_task
from cladesite.services.tasks import OutputTask
from cladesite.services.workspace import Workspace

WATCH_SECONDS = 0.25

Result = TypeVar("Result")


class AttemptRunner:
    def __init__(self, workspace: Workspace, attempt: Attempt, stopping: threading.Event) -> None:
        self._workspace = workspace
        self._attempt = attempt
        self._stopping = stopping
        self._scratch = workspace.scratch / str(attempt)

    def run(self) -> None:
        try:
            if assignment := self._patiently(self._claim):
                log.info("job started", kind=assignment.request["kind"])
                self._work(assignment)
        except UnavailableError:
            log.warning("job left for another worker, as the database is away")
        except Exception as error:
            log.exception("job could not be run or stored")
            cause = str(error) if isinstance(error, CladesiteError) else "The worker's log has the cause."
            self._patiently(lambda connection: jobs.crash(connection, self._attempt, cause))

    def _claim(self, connection: Connection) -> Assignment | None:
        # An attempt that is running already has been recovered from a dead worker.
        jobs.crash(connection, self._attempt, "Its worker died.")
        if (job := jobs.start(connection, self._attempt)) is None:
            return None
        try:
            task = parse_task(job.request)
        except (KeyError, ValueError):
            jobs.fail(
                connection, self._attempt, "This worker's release of cladesite cannot read the request."
            )
            return None
        output_id = None
        if isinstance(task, OutputTask):
            output_id = files.begin(connection, task.output_name, timedelta(0), job.id)
            jobs.hold_files(connection, job.id, [output_id])
        return Assignment(
            job_id=job.id,
            request=job.request,
            file_names=jobs.held_files(connection, job.id),
            models=jobs.held_models(connection, job.id),
            output_id=output_id,
            scratch=self._scratch,
        )

    def _work(self, assignment: Assignment) -> None:
        try:
            with closing(JobProcess(assignment, self._workspace.settings.max_job_memory)) as process:
                ending = self._watch(process)
                trained = ending.verdict == "succeeded" and ending.output is None
                model_file = (self._scratch / MODEL_FILE).read_bytes() if trained else b""
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
        self._patiently(lambda connection: self._store(connection, assignment, ending, model_file))
        if assignment.output_id:
            self._drop_unless_kept(assignment.output_id)
        # The cause may quote the user's data, so it goes in the job's record and not in the log.
        log.info("job ended", verdict=ending.verdict)

    def _watch(self, process: JobProcess) -> Ending:
        database, stored = self._workspace.database, process.latest
        while (ending := process.wait(WATCH_SECONDS)) is None and not self._stopping.is_set():
            with suppress(UnavailableError):  # The work goes on while the database is away.
                with database.reading() as connection:
                    if not jobs.is_running(connection, self._attempt):
                        break
                if (report := process.latest) != stored and report.ending is None:
                    with database.writing() as connection:
                        jobs.report(connection, self._attempt, report.done, report.step)
                    stored = report
        if ending is None or (ending.verdict == "crashed" and self._stopping.is_set()):
            return Ending(verdict="interrupted")
        return ending

    def _store(
        self, connection: Connection, assignment: Assignment, ending: Ending, model_file: bytes
    ) -> None:
        """One transaction, so a version and its job's success are stored together or not at all."""
        attempt = self._attempt
        if not jobs.is_running(connection, attempt):
            return
        if ending.verdict == "interrupted":
            jobs.hand_back(connection, attempt, "Waiting to start again. Its worker was shut down.")
        elif ending.verdict == "crashed":
            jobs.crash(connection, attempt, ending.cause)
        elif ending.verdict == "failed":
            jobs.fail(connection, attempt, ending.cause)
        elif assignment.output_id and ending.output:
            output = files.finish(connection, assignment.output_id, ending.output)
            jobs.succeed(connection, attempt, ending.result | {"output": output.id})
        else:
            version = versions.add(connection, assignment.request["name"], model_file, attempt.job_id)
            jobs.succeed(connection, attempt, ending.result | {"model": version.label})

    def _drop_unless_kept(self, output_id: str) -> None:
        """After a cancel, the purge may have come before the process wrote its last bytes."""
        with suppress(UnavailableError):
            with self._workspace.database.reading() as connection:
                kept = files.output_of(connection, self._attempt.job_id)
            if kept is None or kept.id != output_id:
                self._workspace.files.storage.remove(output_id)

    def _patiently(self, change: Callable[[Connection], Result]) -> Result:
        """Waits out a database that is away or full, so that finished work is not lost."""
        while True:
            try:
                with self._workspace.database.writing() as connection:
                    return change(connection)
            except UnavailableError:
                if self._stopping.wait(0.5):
                    raise


def sweep_scratch(workspace: Workspace) -> None:
    """Remove the folders of attempts whose worker and process died together."""
    for folder in workspace.scratch.glob("*.[0-9]*"):
        job_id, _, number = folder.name.partition(".")
        with workspace.database.reading() as connection:
            if number.isdecimal() and jobs.is_over(connection, Attempt(job_id, int(number))):
                shutil.rmtree(folder, ignore_errors=True)
