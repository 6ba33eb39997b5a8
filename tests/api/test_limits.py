import anyio
import pytest
from starlette.exceptions import HTTPException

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
        while (await receive())["more_body"]:
            pass
        await scope["work"]()

    monkeypatch.setattr(limits.os, "cpu_count", lambda: 2)
    limited = limits.BodyLimits(app, Settings())

    async def call(size, work, stalls=False):
        parts = [{"body": b"A" * size, "more_body": stalls}]

        async def receive():
            return parts.pop() if parts else await anyio.sleep_forever()

        await limited({"type": "http", "path": "/predict/splice", "headers": [], "work": work}, receive, None)

    return call


def test_large_requests_wait_for_each_other_and_small_ones_for_nobody(one_place):
    async def scenario():
        release, worked = anyio.Event(), []

        def note(name):
            async def work():
                worked.append(name)

            return work

        async with anyio.create_task_group() as group:
            for size, work in ((10**6, release.wait), (10**6, note("large")), (1000, note("small"))):
                group.start_soon(one_place, size, work)
                await anyio.wait_all_tasks_blocked()
            assert worked == ["small"]
            release.set()
        assert worked == ["small", "large"]

    anyio.run(scenario)


def test_a_stalled_client_loses_its_place(one_place, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.01)

    async def scenario():
        with pytest.raises(HTTPException, match="408"):
            await one_place(10**6, anyio.lowlevel.checkpoint, stalls=True)
        with anyio.fail_after(5):
            await one_place(10**6, anyio.lowlevel.checkpoint)

    anyio.run(scenario)
