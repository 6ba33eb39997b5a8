"""The topology of the compose file as real processes: two servers and two workers on one database."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from benchmarks.processes import Deployment, until
from cladesite.client import Client, JobError, RefusedError

KEY = "key-for-these-tests"


class Site:
    def __init__(self, deployment):
        self.deployment = deployment
        self.servers = [deployment.server() for _ in range(2)]
        self.workers = [deployment.worker() for _ in range(2)]
        self.client, self.other_client = (Client(server.client(), KEY) for server in self.servers)

    def job_processes(self):
        return [(worker, child) for worker in self.workers for child in worker.process.children()]

    def frozen_at_work(self, job_id):
        """The worker and the process of a job, which is paused so that it cannot finish first."""
        until(lambda: self.client.job(job_id).progress > 0)
        [(worker, child)] = self.job_processes()
        child.suspend()
        assert self.client.job(job_id).status == "running"
        return worker, child

    def replace(self, worker):
        worker.process.wait(30)
        self.workers[self.workers.index(worker)] = self.deployment.worker()

    def versions(self, name):
        return [
            entry.version for model in self.client.models() if model.name == name for entry in model.versions
        ]

    def is_clean(self):
        return not self.job_processes() and not any((self.deployment.settings["home"] / "scratch").iterdir())


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def deployed(new_database, tmp_path_factory):
    """All four start at once, on an empty database."""
    settings = {"api_key": KEY, "worker_timeout": 2.5, "max_job_memory": "900MB"}
    with Deployment(tmp_path_factory.mktemp("site"), database_url=new_database(), **settings) as deployment:
        site = Site(deployment)
        for worker in site.workers:
            worker.await_event("worker started")
        yield site


@pytest.fixture
def site(deployed):
    yield deployed
    for job in deployed.client.http.get("/jobs").json():
        deployed.client.http.post(f"/jobs/{job['id']}/cancel")
    until(deployed.is_clean, 20)


@pytest.fixture(scope="module")
def long_scan(repetitive_fasta):
    """Work for a minute or more."""
    return {"fasta": repetitive_fasta(1000, 1), "min_probability": 1, "threads": 1}


def test_another_worker_finishes_the_training_of_a_killed_one(site, training):
    job = site.client.submit("train_splice", name="survivor", **training | {"no_context": False})
    worker, child = site.frozen_at_work(job.id)
    worker.process.kill()
    site.replace(worker)
    child.resume()
    until(lambda: has_ended(child), 10)
    assert not (site.deployment.settings["home"] / "scratch" / f"{job.id}.1").exists()

    job = site.other_client.wait(job.id, timeout=200)
    assert (job.attempts, job.result["model"]) == (2, {"name": "survivor", "version": 1})
    assert site.versions("survivor") == [1]


def test_a_job_that_always_dies_fails_with_the_reason(site, long_scan):
    job = site.client.submit("scan", **long_scan)
    worker, _ = site.frozen_at_work(job.id)
    worker.kill()  # With its child, which leaves the scratch folder for another worker to sweep.
    site.replace(worker)

    def kill_and_look():
        for _, child in site.job_processes():
            with suppress(psutil.NoSuchProcess):
                child.kill()
        return site.client.job(job.id).status == "failed"

    until(kill_and_look)
    with pytest.raises(JobError, match=r"given up after 3 attempts.*signal 9"):
        site.client.wait(job.id)
    assert site.client.job(job.id).attempts == 3, "The dead worker counts as one of the three."


def test_a_job_past_its_memory_fails_at_once(site, repetitive_fasta):
    with pytest.raises(JobError, match=r"more memory than its limit of 858\.3 MiB") as failure:
        site.client.wait(site.client.submit("scan", fasta=repetitive_fasta(1, 3000)).id)
    assert failure.value.job.attempts == 1


def test_a_shutdown_hands_the_job_on_and_cancel_frees_the_processor(site, long_scan):
    job = site.client.submit("scan", **long_scan)
    worker, child = site.frozen_at_work(job.id)
    worker.process.send_signal(signal.SIGTERM)
    site.replace(worker)
    assert worker.process.returncode == 0 and has_ended(child)

    [(_, child)] = until(site.job_processes)
    assert site.other_client.cancel(job.id).attempts == 2
    until(lambda: has_ended(child), 2)
    assert site.client.job(job.id).status == "cancelled"
    assert job.id not in {file["job_id"] for file in site.client.http.get("/files").json()}


def test_two_jobs_at_one_name_and_an_alias_moved_between_them_under_load(site, training, dna):
    submitted = [site.client.submit("train_splice", name="twins", seed=seed, **training) for seed in (1, 2)]
    assert {site.client.wait(job.id).result["model"]["version"] for job in submitted} == {1, 2}

    def answering(client):
        return client.predict_splice({"a": dna}, model="twins@live").model.version

    def load(client):
        deadline = time.monotonic() + 60
        while not finished.is_set() and time.monotonic() < deadline:
            answering(client)

    finished, clients = threading.Event(), [site.client, site.other_client]
    site.client.http.put("/models/twins/aliases/live", json={"version": 1})
    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(load, client) for client in clients * 2]
        try:
            for version in (2, 1) * 5:
                site.client.http.put("/models/twins/aliases/live", json={"version": version})
                assert [answering(client) for client in clients] == [version, version]
        finally:
            finished.set()
    assert [finished_load.exception() for finished_load in loads] == [None] * 4


def test_deleting_breaks_neither_a_job_nor_the_model_that_it_builds(site, training, dna):
    client = site.client
    starter = client.http.get("/models/eukaryotes/versions/1/export").content
    client.http.post("/models/base/versions", files={"file": starter}).raise_for_status()
    job = client.submit("train_splice", name="graft", base="base", parent="Ascomycota", **training)
    client.http.delete("/models/base").raise_for_status()
    for file_id in (job.request["genomes"][0][key] for key in ("fasta", "annotation")):
        client.http.delete(f"/files/{file_id}").raise_for_status()

    client.wait(job.id)
    assert client.predict_splice({"a": dna}, model="graft", organism="Alpha prima").organism == "Alpha_prima"
    assert client.model("graft").provenance["models"][0]["name"] == "base"
    with pytest.raises(RefusedError, match="no model named 'base'"):
        client.predict_splice({"a": dna}, model="base")
    until(lambda: not (site.deployment.settings["home"] / "files" / file_id).exists())


def test_one_key_sent_to_both_servers_makes_one_job_which_says_why_it_fails(site, example):
    proteins = site.client.upload(example / "proteins.fa").id

    def submit(client):
        return client.submit("scan", idempotency_key="once", fasta=proteins).id

    with ThreadPoolExecutor(4) as pool:
        [job_id] = set(pool.map(submit, [site.client, site.other_client] * 2))
    with pytest.raises(JobError, match=r"proteins\.fa.*protein"):
        site.client.wait(job_id)
    until(lambda: any(event.get("job_id") == job_id for worker in site.workers for event in worker.events()))


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(site):
    connection = HTTPConnection(urlsplit(site.servers[0].url).netloc, timeout=10)
    connection.request("POST", "/files", headers={"Content-Length": 10**12, "Authorization": f"Bearer {KEY}"})
    assert connection.getresponse().status == 413
    connection.close()


def test_logs_and_metrics_tell_what_happened_without_the_data(site, dna):
    request_id = site.client.http.post("/predict/splice", json={"sequences": [{"sequence": dna}]}).headers[
        "x-request-id"
    ]
    [event] = until(
        lambda: [event for event in site.servers[0].events() if event.get("request_id") == request_id]
    )
    assert (event["path"], event["status"]) == ("/predict/splice", 200)
    for service in site.deployment.services:
        assert KEY not in service.log.read_text() and dna[:30] not in service.log.read_text()
        assert [event for event in service.events() if event["level"] == "error"] == []

    until(lambda: "cladesite_workers 2.0" in site.client.http.get("/metrics").text)
    metrics = site.client.http.get("/metrics").text
    assert 'cladesite_requests_total{method="POST",route="/predict/splice",status="200"}' in metrics
    assert 'cladesite_jobs{status="running"} 0.0' in metrics
    assert site.client.http.get("/ready").is_success
