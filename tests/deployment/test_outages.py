"""A server with its worker, while the database restarts or the disk is full."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import pytest

from benchmarks.processes import Deployment, until
from cladesite.client import Client

POSTGRES = Path(__file__).parents[2] / ".ci" / "postgres"


@pytest.fixture
def open_folder():
    """One that PostgreSQL's own user can reach, unlike pytest's."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture
def small_disk(open_folder, require):
    require(os.environ.get("CLADESITE_TEST_MOUNT"), "leave to mount a small tmpfs, in CLADESITE_TEST_MOUNT")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", open_folder], check=True)
    yield open_folder
    subprocess.run(["umount", "--lazy", open_folder], check=True)


@pytest.fixture
def database_on_small_disk(small_disk, new_database):
    if not new_database():
        yield ""
        return
    (small_disk / "tables").mkdir()
    shutil.chown(small_disk / "tables", "postgres")
    with psycopg.connect(os.environ["CLADESITE_TEST_POSTGRES"], autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE small LOCATION '{small_disk}/tables'")
        url = new_database("TABLESPACE small")
        yield url
        connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
        connection.execute("DROP TABLESPACE small")


def frozen_job(server, client, training):
    """A training job in mid-run, with its process paused."""
    job = client.submit("train_splice", name="patient", **training | {"no_context": False})
    until(lambda: client.job(job.id).progress > 0)
    [child] = server.process.children()
    child.suspend()
    return job, child


def assert_unavailable(answer, cause):
    assert (answer.status_code, answer.headers["retry-after"]) == (503, "2")
    assert cause in answer.json()["detail"]


@pytest.fixture
def postgres(open_folder, require):
    """A server of this test's own, and `postgres("stop")` and `postgres("start")`."""
    require(os.environ.get("CLADESITE_TEST_POSTGRES"), "PostgreSQL")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def control(action):
        subprocess.run([POSTGRES, action, open_folder, str(port)], check=True)

    control.url = f"postgresql://cladesite@127.0.0.1:{port}/postgres"
    control("start")
    yield control
    subprocess.run([POSTGRES, "stop", open_folder], check=False)


def test_a_restart_of_postgresql_loses_nothing(postgres, tmp_path, training, dna):
    with Deployment(tmp_path, database_url=postgres.url, worker_timeout=1) as deployment:
        server = deployment.server(worker=True)
        client = Client(server.client())
        before = client.predict_splice({"a": dna})
        job, child = frozen_job(server, client, training)
        postgres("stop")
        child.resume()
        for path in ("/models", f"/jobs/{job.id}", "/ready"):
            assert_unavailable(client.http.get(path), "The database is unavailable")
        assert "cladesite_database_up 0.0" in client.http.get("/metrics").text
        until(lambda: not server.process.children())  # The model is trained, and waits to be stored.
        assert client.predict_splice({"a": dna}) == before

        postgres("start")
        job = client.wait(job.id, timeout=60)
        assert (job.attempts, job.result["model"]["version"]) == (1, 1)
        assert client.train("splice", "patient", **training).version == 2


def test_a_worker_stopped_while_postgresql_is_away_strands_no_job(postgres, tmp_path, training):
    with Deployment(tmp_path, database_url=postgres.url, worker_timeout=1) as deployment:
        client, worker = Client(deployment.server().client()), deployment.worker()
        job, _ = frozen_job(worker, client, training)
        postgres("stop")
        worker.process.terminate()
        worker.await_event("job left for another worker, as the database is away")
        postgres("start")
        worker.process.wait(30)
        deployment.worker()
        job = client.wait(job.id, timeout=60)
        assert (job.attempts, job.result["model"]["version"]) == (2, 1)


def test_a_full_disk_leaves_nothing_half_written(small_disk, database_on_small_disk, tmp_path, training, dna):
    home = small_disk / "home"
    with Deployment(tmp_path, home=home, database_url=database_on_small_disk) as deployment:
        server = deployment.server(worker=True)
        client = Client(server.client())
        before, models = client.predict_splice({"a": dna}), client.models()
        starter = client.http.get("/models/eukaryotes/versions/1/export").content
        job, child = frozen_job(server, client, training)

        for log in home.glob("*-wal"):  # SQLite would reuse its log's room, and so store a small model whole.
            with closing(sqlite3.connect(str(log).removesuffix("-wal"))) as database:
                assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            for _ in range(100 * 256):
                filler.write(bytes(4096))
        child.resume()
        for size in (10**5, 10**7):  # Only the larger is spooled to the disk.
            assert_unavailable(client.http.post("/files", files={"file": bytes(size)}), " ")
        assert_unavailable(client.http.post("/models/copy/versions", files={"file": starter}), " ")
        until(
            lambda: any(event["event"] == "job ended" for event in server.events()) or not child.is_running()
        )
        assert (client.predict_splice({"a": dna}), client.models()) == (before, models)

        (small_disk / "filler").unlink()
        assert client.wait(job.id, timeout=200).result["model"] == {"name": "patient", "version": 1}
        client.http.post("/models/copy/versions", files={"file": starter}).raise_for_status()
        assert client.predict_splice({"a": dna}, model="copy@1").results == before.results
        listed = {file["id"] for file in client.http.get("/files").json()}
        assert listed == {path.name for path in (home / "files").iterdir()} and len(listed) == 2
