"""The rules of the job records, without a worker; tests/deployment runs real ones."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from cladesite.errors import ConflictError, NotFoundError, UsageError
from cladesite.jobs import attempt
from cladesite.jobs.heartbeat import MISSED_BEATS, Heartbeat
from cladesite.jobs.messages import MODEL_FILE, Ending
from cladesite.modelfile import archive
from cladesite.registry import jobs, tables, workers
from cladesite.services.parsing import parse_task
from cladesite.services.queue import JobQueue, QueueFullError

pytestmark = pytest.mark.usefixtures("either_database", "no_starters")


@pytest.fixture
def scan(workspace, model_file):
    workspace.models.add("rice", model_file())
    upload = workspace.files.add("a.fa", io.BytesIO(b">a\nACGT\n"))
    return parse_task({"kind": "scan", "model": "rice", "fasta": upload.id})


def test_one_key_makes_one_job(workspace, scan):
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda _: workspace.jobs.submit(scan, "key").id, range(8)))
    assert [job.id for job in workspace.jobs.newest(None, 10, 0)] == list(ids)
    with pytest.raises(ConflictError, match="Idempotency-Key"):
        workspace.jobs.submit(scan.model_copy(update={"format": "bed"}), "key")


def test_a_full_queue_refuses_until_there_is_room(workspace, scan):
    queue = JobQueue(workspace.database, workspace.models, capacity=1)
    first = queue.submit(scan, "key")
    with pytest.raises(QueueFullError, match="limit of 1 jobs"):
        queue.submit(scan)
    assert queue.submit(scan, "key") == first
    with workspace.database.reading() as connection:
        assert 0 < jobs.longest_wait(connection) < 600
    queue.cancel(first.id)
    assert queue.submit(scan).status == "queued"


def test_a_request_that_cannot_run_leaves_no_job(workspace, scan, example):
    for change in ({"model": "maize"}, {"fasta": example / "new" / "Beta_nova.fa"}, {"fasta": "-"}):
        with pytest.raises(NotFoundError):
            workspace.jobs.submit(parse_task(scan.model_dump() | change))
    with pytest.raises(UsageError, match="reserved"):
        workspace.jobs.submit(parse_task({"kind": "train_splice", "name": "proteins", "windows": scan.fasta}))
    assert workspace.jobs.newest(None, 10, 0) == []


def test_what_a_job_needs_is_kept_until_it_ends(workspace, scan, model_file):
    job, version = workspace.jobs.submit(scan), workspace.models.resolve("rice")
    workspace.models.delete("rice")
    workspace.files.delete(str(scan.fasta))
    assert workspace.models.summaries() == workspace.files.newest(10, 0) == []
    assert workspace.models.export(version) == model_file()
    assert b"".join(workspace.files.storage.read(str(scan.fasta))) == b">a\nACGT\n"

    workspace.jobs.cancel(job.id)
    workspace.files.purge()
    with workspace.database.reading() as connection:
        assert connection.execute(select(tables.versions.c.id)).all() == []
    assert list((workspace.settings.home / "files").iterdir()) == []


def test_an_ending_is_never_changed(workspace, scan):
    job = workspace.jobs.submit(scan)
    with workspace.database.writing() as connection:
        assert jobs.start(connection, job.id) and list(jobs.unfinished(connection)) == [job.id]
        jobs.fail(connection, job.id, "Reading \0")
        jobs.report(connection, job.id, "running", 0.75, "Late")
        jobs.succeed(connection, job.id, {})
        assert not jobs.start(connection, job.id) and not jobs.unfinished(connection)
    job = workspace.jobs.get(job.id)
    assert (job.status, job.progress, job.error, job.attempts) == ("failed", 0, "Reading \\0", 1)


@pytest.fixture
def run(workspace, model_file, monkeypatch):
    """Runs a job whose process always ends in the given way, having left a model."""

    def run_job(task, dead_workers=0, **ending):
        def process(assignment, memory_limit):
            assignment.scratch.mkdir(parents=True)
            (assignment.scratch / MODEL_FILE).write_bytes(model_file())
            return SimpleNamespace(latest=None, wait=lambda _: Ending(**ending), close=lambda: None)

        monkeypatch.setattr(attempt, "JobProcess", process)
        job = workspace.jobs.submit(task)
        attempt.JobRunner(workspace, job.id, threading.Event()).run(dead_workers)
        return workspace.jobs.get(job.id)

    return run_job


@pytest.mark.parametrize(("dead_workers", "cause"), [(0, "Why."), (2, "Why."), (3, "Its worker died.")])
def test_dead_workers_and_crashes_share_one_limit(run, scan, dead_workers, cause):
    job = run(scan, dead_workers, verdict="crashed", cause="Why.")
    assert (job.attempts, job.error) == (3 - dead_workers, f"The job was given up after 3 attempts. {cause}")


def test_a_model_that_cannot_be_stored_is_not_trained_again(run, scan, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 10)
    task = parse_task({"kind": "train_splice", "name": "large", "windows": scan.fasta})
    job = run(task, verdict="succeeded", model_name="large")
    assert (job.status, job.attempts) == ("failed", 1) and job.error.startswith("large")


def test_only_a_silent_worker_is_taken_for_dead(workspace):
    watcher, slow, silent = (Heartbeat(workspace.database) for _ in range(3))
    silent.beat()
    for _ in range(3):
        slow.beat()
        for _ in range(MISSED_BEATS):
            watcher.beat()
    with workspace.database.reading() as connection:
        beats = workers.beats(connection)
    assert beats == {watcher.worker_id: 3 * MISSED_BEATS - 1, slow.worker_id: 2}
