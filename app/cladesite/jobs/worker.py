"""A worker: feeds queued jobs to a DBOS queue, runs what the queue gives it, and recovers the dead's work.

Each attempt at a job is one workflow, with the attempt as its id. Every worker may therefore enqueue
every due attempt, and the API needs only to add a row.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

import structlog
from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from cladesite.errors import UnavailableError
from cladesite.jobs.attempt import AttemptRunner, sweep_scratch
from cladesite.jobs.heartbeat import MISSED_BEATS, Heartbeat
from cladesite.logs import log
from cladesite.registry import jobs, workers
from cladesite.registry.jobs import Attempt
from cladesite.registry.tables import now
from cladesite.services.workspace import Workspace

QUEUE = "jobs"
POLL_SECONDS = 0.25
STOP_SECONDS = 5
WORKFLOW_VERSION = "1"
"""DBOS runs only workflows of its own version: if that followed releases, upgrades would strand jobs."""


class Worker:
    """DBOS is a singleton, so a process can start only one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._heartbeat = Heartbeat(workspace.database)
        self._id = self._heartbeat.worker_id
        self._stopping = threading.Event()
        self._enqueued: set[Attempt] = set()

        @DBOS.workflow(name="attempt_job")
        def attempt_job(job_id: str, number: int) -> None:
            with structlog.contextvars.bound_contextvars(job_id=job_id, attempt=number):
                AttemptRunner(workspace, Attempt(job_id, number), self._stopping).run()

        self._workflow = attempt_job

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
            due = jobs.due(connection)
        self._enqueued &= set(due)
        for attempt in due:
            if attempt not in self._enqueued:
                # A job that starts again has waited its turn once.
                priority = 2 if attempt.number == 1 else 1
                with SetWorkflowID(str(attempt)), SetEnqueueOptions(priority=priority):
                    DBOS.enqueue_workflow(QUEUE, self._workflow, *attempt)
                self._enqueued.add(attempt)

    def _recover(self) -> None:
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        with self._workspace.database.reading() as connection:
            alive = workers.beats(connection)
        if dead := {flow.executor_id for flow in pending if flow.executor_id} - alive.keys():
            DBOS.recover_workflows(sorted(dead))

    def _tidy(self) -> None:
        sweep_scratch(self._workspace)
        self._workspace.files.purge()
        yesterday = (now() - timedelta(days=1)).isoformat()
        if old := DBOS.list_workflows(status="SUCCESS", end_time=yesterday, limit=100, load_input=False):
            DBOS.delete_workflows([flow.workflow_id for flow in old])
