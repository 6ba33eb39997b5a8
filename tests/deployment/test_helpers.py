"""Heavy requests go to helper processes, which a real server alone starts."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import orjson
import pytest

from benchmarks.processes import Deployment, until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("site")) as deployment:
        yield deployment.server()


def test_a_helper_answers_as_the_server_does(server, dna):
    client, body = server.client(), orjson.dumps({"sequences": [{"sequence": dna}]})
    headers = {"Content-Type": "application/json"}
    small, large = (
        client.post("/predict/splice", content=body + b" " * n, headers=headers) for n in (0, 2**22)
    )
    assert (large.status_code, large.content) == (200, small.content)
    assert small.headers.keys() <= large.headers.keys()
    assert client.post("/previews", json={"kind": "tree", "tree": "none"}).status_code == 404
    assert len(server.process.children()) == 1
    assert 'route="/previews",status="404"' in client.get("/metrics").text


def test_work_stops_when_its_client_leaves(server, dna):
    server.client().post("/previews", json={})
    [helper] = server.process.children()
    helper.suspend()  # So that it cannot finish first.
    connection = HTTPConnection(urlsplit(server.url).netloc)
    body = orjson.dumps({"sequences": [{"sequence": dna * 3000}]})
    connection.request("POST", "/predict/splice", body, {"Content-Type": "application/json"})
    scratch = server.log.parent / "home" / "scratch"
    until(lambda: [path.stat().st_size for path in scratch.glob("*/body")] == [len(body)])
    connection.close()
    until(lambda: not helper.is_running() and not any(scratch.iterdir()), 10)
