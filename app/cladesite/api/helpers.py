"""Answers a heavy request in a helper process, which neither holds the server's GIL nor uses its memory."""

import signal
import tempfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import anyio
from anyio import to_process
from fastapi import Response
from fastapi.responses import FileResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope

from cladesite.api.problems import OUT_OF_MEMORY, problem
from cladesite.errors import UnavailableError
from cladesite.services.workspace import Workspace

_REQUEST_KEYS = ("type", "method", "scheme", "path", "root_path", "query_string", "headers")


def replay(body: Path) -> Receive:
    """Gives an application a request's body from the file in which it waited."""
    unread = [body]

    async def receive() -> Message:
        if not unread:
            await anyio.sleep_forever()
        return {"type": "http.request", "body": unread.pop().read_bytes()}

    return receive


async def answer_in_helper(scope: Scope, body: Path) -> Response:
    """Cancelling this ends the process. Otherwise it stays, with its models loaded, for the next request."""
    request, answer = {key: scope[key] for key in _REQUEST_KEYS}, body.with_name("answer")
    try:
        start, scope["route"] = await to_process.run_sync(_answer, request, body, answer, cancellable=True)
    except anyio.BrokenWorkerProcess:
        return problem(413, OUT_OF_MEMORY)
    except UnavailableError as error:
        return problem(503, str(error))
    return FileResponse(answer, start["status"], Headers(raw=start["headers"]))


@cache
def _application() -> ASGIApp:
    from cladesite.api.app import create_routes

    for number in (signal.SIGINT, signal.SIGTERM):  # A server that is stopping waits for this answer.
        signal.signal(number, signal.SIG_IGN)
    return create_routes(Workspace())


def _answer(scope: Scope, body: Path, answer: Path) -> tuple[Message, object]:
    """The status and headers, and the route for the metrics. The content goes to the file `answer`."""
    tempfile.tempdir = str(body.parent)  # The server removes this folder, even if it ends this process.
    start: Message = {}
    with answer.open("wb") as content:

        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                start.update(message)
            content.write(message.get("body", b""))

        anyio.run(_application(), scope, replay(body), send)
    return start, SimpleNamespace(path=getattr(scope.get("route"), "path", "other"))
