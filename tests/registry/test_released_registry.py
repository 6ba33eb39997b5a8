"""A registry that the first release left, with jobs in every state, opens whole and carries on.

Each archive in schema_0001/ is that release's database and file storage, with simulated data. To keep them
small, the rows of the starter models were deleted. They must never be made again.
"""

import subprocess
import tarfile
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.processes import Deployment
from cladesite.api.app import create_app
from cladesite.client import Client
from cladesite.services.workspace import Workspace
from cladesite.settings import Settings

FOLDER = Path(__file__).with_name("schema_0001")


def test_its_aliases_and_files_stay_and_its_jobs_run(new_database, tmp_path):
    home, url = tmp_path / "home", new_database()
    with tarfile.open(FOLDER / f"{'postgresql' if url else 'sqlite'}.tar.xz") as archive:
        for member in archive:
            (home / member.name).parent.mkdir(parents=True, exist_ok=True)
            (home / member.name).write_bytes(archive.extractfile(member).read())
    if url:
        subprocess.run(["psql", "-q", "-v", "ON_ERROR_STOP=1", "-f", home / "dump.sql", url], check=True)
    workspace = Workspace(Settings(home=home, database_url=url or None))
    client = Client(TestClient(create_app(workspace), base_url="http://localhost"))
    jobs = client.http.get("/jobs").json()
    # DBOS has not seen the first, and has the second on its queue. The third's worker was killed.
    assert [job["status"] for job in jobs] == ["queued", "queued", "running", "succeeded"]
    assert client.model("sites@stable").version == 1
    assert {file["name"] for file in client.http.get("/files").json()} == {
        "contig.fa",
        "genes.csv",
        "sites.tsv",
    }

    with Deployment(tmp_path, database_url=url) as deployment:
        deployment.worker()
        ended = [client.wait(job["id"], timeout=200) for job in jobs]
    assert [job.attempts for job in ended] == [1, 1, 2, 1]
    assert ended[1].result["model"] == {"name": "places", "version": 1}
    *new, old = (
        client.http.get(f"/jobs/{job.id}/output").text.splitlines() for job in ended if job.kind == "scan"
    )
    assert len(old) > 1
    for rows in new:
        assert [row.split()[:4] for row in rows] == [row.split()[:4] for row in old]
    workspace.close()
