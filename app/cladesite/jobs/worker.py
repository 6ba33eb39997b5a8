"""A worker: keeps every unfinished job on a DBOS queue, and runs what the queue gives it.

DBOS alone knows which worker has a job, and how many have died with it. The registry alone knows whether
a job has ended. A job that has not ended and has no live workflow gets a new one, so a workflow may stop
for any reason without stranding its job.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

import structlog
from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, WorkflowStatus
from dbos import error as dbos_errors

from cladesite.errors import UnavailableError
from cladesite.jobs.attempt import JobRunner, sweep_scratch
from cladesite.jobs.heartbeat import MISSED_BEATS, Heartbeat
from cladesite.logs import log
from cladesite.registry import jobs, workers
from cladesite.registry.tables import now
from cladesite.services.workspace import Workspace

QUEUE = "jobs"
POLL_SECONDS = 0.25
STOP_SECONDS = 5
WORKFLOW_VERSION = "2"
"""Raised when the workflow changes. DBOS then ignores the old ones, and their jobs get new ones."""


class Worker:
    """DBOS is a singleton, so a process can start only one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._heartbeat = Heartbeat(workspace.database)
        self._id = self._heartbeat.worker_id
        self._stopping = threading.Event()

        @DBOS.step()  # Outside a step, DBOS would replay the first answer about the count after a recovery.
        def run_once(job_id: str) -> None:
            flow = DBOS.get_workflow_status(DBOS.workflow_id or "")
            starts = (flow and flow.recovery_attempts) or 1
            with structlog.contextvars.bound_contextvars(job_id=job_id):
                JobRunner(workspace, job_id, self._stopping).run(dead_workers=starts - 1)

        @DBOS.workflow(name="run_job")
        def run_job(job_id: str) -> None:
            run_once(job_id)

        self._workflow = run_job

    def start(self) -> None:
        settings = self._workspace.settings
        self._heartbeat.beat()
        # Each duty has a thread, as a call into DBOS blocks for as long as the database is away.
        self._repeat(self._heartbeat.beat, settings.worker_timeout / MISSED_BEATS)
        DBOS(
            config={
                "name": "cladesite",
                "system_database_url": self._workspace.database.url.render_as_string(hide_password=False),
                "sys_db_pool_size": 5,
                "application_version": WORKFLOW_VERSION,
                "executor_id": self._id,
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "enable_otlp": False,
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        DBOS.register_queue(QUEUE, worker_concurrency=settings.worker_jobs, polling_interval_sec=POLL_SECONDS)
        self._repeat(self._enqueue, POLL_SECONDS)
        self._repeat(self._recover, settings.worker_timeout / MISSED_BEATS)
        self._repeat(self._tidy, settings.worker_timeout / MISSED_BEATS)
        log.info("worker started", worker_id=self._id)

    def stop(self) -> None:
        """Running jobs go back to the queue, and that does not count against them."""
        self._stopping.set()
        DBOS.destroy(workflow_completion_timeout_sec=STOP_SECONDS)
        with suppress(UnavailableError):
            self._heartbeat.leave()
        log.info("worker stopped", worker_id=self._id)

    def _repeat(self, duty: Callable[[], None], seconds: float) -> None:
        def loop() -> None:
            last_fault = None
            while not self._stopping.wait(seconds):
                try:
                    duty()
                    last_fault = None
                except Exception as error:
                    if type(error) is not last_fault and not self._stopping.is_set():
                        log.warning("worker duty failed", duty=duty.__name__, cause=str(error))
                    last_fault = type(error)

        threading.Thread(target=loop, name=duty.__name__, daemon=True).start()

    def _enqueue(self) -> None:
        with self._workspace.database.reading() as connection:
            unfinished = jobs.unfinished(connection)
        if not unfinished:
            return
        live = {flow.deduplication_id for flow in _workflows("ENQUEUED", "PENDING")}
        for job_id, attempts in unfinished.items():
            if job_id not in live:
                # DBOS allows one live workflow for each id. A job that starts again has waited its turn.
                options = SetEnqueueOptions(deduplication_id=job_id, priority=1 if attempts else 2)
                with suppress(dbos_errors.DBOSQueueDeduplicatedError), options:
                    DBOS.enqueue_workflow(QUEUE, self._workflow, job_id)

    def _recover(self) -> None:
        pending = _workflows("PENDING")
        with self._workspace.database.reading() as connection:
            alive = workers.beats(connection)
        if dead := {flow.executor_id for flow in pending if flow.executor_id} - alive.keys():
            DBOS.recover_workflows(sorted(dead))

    def _tidy(self) -> None:
        sweep_scratch(self._workspace)
        self._workspace.files.purge()
        yesterday = (now() - timedelta(days=1)).isoformat()
        if old := _workflows("SUCCESS", "ERROR", end_time=yesterday, limit=100):
            DBOS.delete_workflows([flow.workflow_id for flow in old])


def _workflows(*statuses: str, **filters: Any) -> list[WorkflowStatus]:
    return DBOS.list_workflows(
        status=list(statuses), app_version=WORKFLOW_VERSION, load_input=False, load_output=False, **filters
    )
