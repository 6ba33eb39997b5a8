import os
import shutil
import sqlite3
import subprocess
import uuid
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import fsspec
import httpx
import pytest
from fastapi.testclient import TestClient

from benchmarks.processes import Deployment, until
from cladesite.api.app import create_app
from cladesite.client import Client, RefusedError
from cladesite.formats.fasta import read_fasta
from cladesite.services.workspace import Workspace
from cladesite.settings import Settings


def predictions(client, example):
    contig = next(read_fasta(example / "new" / "Beta_nova.fa")).letters[:20_000].decode()
    record = {"id": "g", "attributes": {"essential": "yes"}}
    return (
        client.predict_splice({"a": contig}, model="sites", organism="Beta"),
        client.predict_localization([record], model="places"),
    )


def stop_during_a_request(server):
    """The request must still be answered."""
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    body = b'{"sequences": [{"sequence": "ACGT"}]}'
    connection.request("GET", "/health")
    connection.getresponse().read()
    headers = {"Content-Type": "application/json", "Content-Length": len(body)}
    connection.request("POST", "/predict/splice", body[:5], headers)
    httpx.get(f"{server.url}/health", trust_env=False)  # By its answer, the server has the first request too.
    server.process.terminate()
    until(lambda: "LISTEN" not in {socket.status for socket in server.process.net_connections()})
    connection.send(body[5:])
    assert connection.getresponse().status == 200
    assert server.process.wait(30) == 0


def restored(home, database_url, new_database, folder):
    """A copy, made as the deployment page says."""
    shutil.copytree(home / "files", folder / "files")
    if database_url:
        subprocess.run(["pg_dump", "--format=custom", "--file", folder / "dump", database_url], check=True)
        subprocess.run(["pg_restore", "--dbname", url := new_database(), folder / "dump"], check=True)
        return Workspace(Settings(home=folder, database_url=url))
    with closing(sqlite3.connect(home / "registry.sqlite")) as source:
        source.execute("VACUUM INTO ?", [str(folder / "registry.sqlite")])
    return Workspace(Settings(home=folder))


def test_models_trained_by_jobs_outlast_a_restart_and_a_restore(new_database, example, tmp_path):
    genomes = [
        {"organism": fasta.stem, "fasta": fasta, "annotation": fasta.with_suffix(".gff3")}
        for fasta in sorted((example / "genomes").glob("*_prima.fa"))
    ]
    with Deployment(tmp_path, database_url=(url := new_database())) as deployment:
        server = deployment.server(worker=True)
        client, shares = Client(server.client()), []
        splice = {"tree": example / "tree.nwk", "genomes": genomes, "threads": 1}
        client.train("splice", "sites", lambda done, step: shares.append(done), **splice)
        assert shares == sorted(shares) and any(0 < share < 1 for share in shares)
        options = {"label": "localization", "features": ["essential"], "threads": 1}
        client.train("localization", "places", records=example / "genes.csv", **options)
        before = predictions(client, example)
        assert before[0].results[0].sites
        assert {member.role for member in client.model("sites").members} >= {"level1", "node", "organism"}
        assert {member.role for member in client.model("places@1").members} == {"level0", "level1"}

        stop_during_a_request(server)
        client = Client(deployment.server().client())
        assert predictions(client, example) == before

        with closing(restored(tmp_path / "home", url, new_database, tmp_path / "copy")) as workspace:
            copy = Client(TestClient(create_app(workspace), base_url="http://localhost"))
            assert predictions(copy, example) == before
            newest = copy.http.get("/files").json()[0]["id"]
            assert copy.http.get(f"/files/{newest}/content").content == (example / "genes.csv").read_bytes()


@pytest.fixture
def bucket(home, require, monkeypatch):
    endpoint = require(os.environ.get("CLADESITE_TEST_S3"), "S3 at CLADESITE_TEST_S3")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    fsspec.filesystem("s3").mkdir(name := uuid.uuid4().hex)
    monkeypatch.setenv("CLADESITE_STORAGE_URL", f"s3://{name}/files")
    return f"s3://{name}/files"


def test_with_s3_a_worker_needs_no_common_disk(bucket, api, workspace, cli, example, tmp_path):
    fasta, client = example / "new" / "Beta_nova.fa", Client(api)
    assert cli("scan", fasta, "-o", tmp_path / "expected.tsv").code == 0
    with Deployment(tmp_path, database_url=workspace.database.url, storage_url=bucket) as deployment:
        deployment.worker()
        job = client.wait(client.submit("scan", fasta=fasta).id, timeout=200)
        assert cli("worker", "--check").code == 0
    client.download(job.id, tmp_path / "sites.tsv")
    assert (tmp_path / "sites.tsv").read_bytes() == (tmp_path / "expected.tsv").read_bytes()
    assert not (workspace.settings.home / "files").exists() and not (tmp_path / "home" / "files").exists()

    api.delete(f"/files/{job.result['output']}")
    stored = fsspec.filesystem("s3").ls(bucket, refresh=True)
    assert [key.rpartition("/")[2] for key in stored] == [job.request["fasta"]]
    with pytest.raises(RefusedError, match="no output file"):
        client.download(job.id, tmp_path / "sites.tsv")


def test_the_health_check_fails_without_a_worker(cli, monkeypatch):
    monkeypatch.setenv("CLADESITE_WORKER_TIMEOUT", "0.1")
    assert cli("worker", "--check").code == 1
