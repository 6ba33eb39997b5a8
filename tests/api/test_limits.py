import anyio
import pytest
from starlette.requests import Request

from cladesite.api import limits
from cladesite.settings import Settings


@pytest.fixture
def small_limits(home, monkeypatch):
    monkeypatch.setenv("CLADESITE_MAX_REQUEST_SIZE", "1KiB")
    monkeypatch.setenv("CLADESITE_MAX_UPLOAD_SIZE", "10KiB")


def test_requests_and_uploads_have_limits_of_their_own(small_limits, api):
    assert api.post("/files", files={"file": b"A" * 5000}).status_code == 201
    for answer, setting in [
        (api.post("/files", files={"file": b"A" * 11_000}), "10.0 KiB (CLADESITE_MAX_UPLOAD_SIZE)"),
        (api.post("/jobs", json="A" * 5000), "1.0 KiB (CLADESITE_MAX_REQUEST_SIZE)"),
        (api.post("/jobs", content=iter([b"A" * 1000] * 2)), "CLADESITE_MAX_REQUEST_SIZE"),
    ]:
        assert answer.status_code == 413
        assert setting in answer.json()["detail"]
    assert len(api.get("/files").json()) == 1


@pytest.fixture
def one_place(monkeypatch):
    """Sends bodies through a lane of one place, to an app that reads them whole and then does their work."""

    async def app(scope, receive, send):
        assert len(await Request(scope, receive).body()) == scope["size"]
        await scope["work"]()

    monkeypatch.setattr(limits.os, "cpu_count", lambda: 2)
    limited = limits.BodyLimits(app, Settings(), helpers=False)

    async def call(size, work, stalls=False, then=anyio.sleep_forever):
        parts, sent = [{"type": "http.request", "body": b"A" * size, "more_body": stalls}], []

        async def receive():
            return parts.pop() if parts else await then()

        async def send(message):
            sent.append(message)

        headers = [(b"transfer-encoding", b"chunked")]
        scope = {"type": "http", "path": "/predict/splice", "headers": headers, "work": work, "size": size}
        await limited(scope, receive, send)
        return sent

    return call


def test_only_whole_large_requests_wait_for_each_other_and_only_while_their_clients_do(one_place):
    async def scenario():
        release, worked = anyio.Event(), []

        def note(name):
            async def work():
                worked.append(name)

            return work

        async def leave():
            return {"type": "http.disconnect"}

        async with anyio.create_task_group() as group:
            for arguments in [
                (10**6, note("slow sender"), True),
                (10**6, note("after the slow sender")),
                (10**6, release.wait),
                (10**6, note("left"), False, leave),
                (10**6, note("large")),
                (1000, note("small")),
            ]:
                group.start_soon(one_place, *arguments)
                await anyio.wait_all_tasks_blocked()
            assert worked == ["after the slow sender", "small"]
            release.set()
            await anyio.wait_all_tasks_blocked()
            group.cancel_scope.cancel()
        assert worked[2:] == ["large"]

    anyio.run(scenario)


def test_a_stalled_client_is_dropped(one_place, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.01)
    assert anyio.run(one_place, 10**6, None, True)[0]["status"] == 408


MANY = 100_000


@pytest.mark.parametrize(
    ("path", "body", "detail"),
    [
        (
            "/predict/localization",
            {"records": [{"interactions": ["G2"] * MANY}]},
            "records.0.interactions.0: ",
        ),
        ("/predict/splice", {"sequences": [{"sequence": "A"}], "explain": [10] * MANY}, "explain"),
        ("/jobs", {"kind": "train_splice", "name": "m", "genomes": [10] * MANY}, "genomes.0: "),
        ("/jobs", {"kind": "scan", **dict.fromkeys(map(str, range(MANY)))}, "100,001 unknown keys or other"),
    ],
)
def test_a_fault_that_is_repeated_is_described_once(api, path, body, detail):
    answer = api.post(path, json=body)
    assert answer.status_code == 422
    assert detail in answer.json()["detail"] and "more" not in answer.json()["detail"]
