"""Serves the REST interface on a socket."""

import asyncio
import gc
import os
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
import uvicorn
from fastapi import FastAPI

from cladesite.api.access import is_loopback
from cladesite.api.app import create_app
from cladesite.errors import UsageError
from cladesite.logs import log
from cladesite.services.workspace import Workspace
from cladesite.settings import Settings

GRACE_SECONDS = 20


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    if settings.predict_key and settings.api_key in (None, settings.predict_key):
        raise UsageError("CLADESITE_PREDICT_KEY needs a different CLADESITE_API_KEY beside it.")
    if not settings.api_key and not is_loopback(host):
        raise UsageError(f"Set CLADESITE_API_KEY to serve on {host}, which other machines may reach.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def serve(workspace: Workspace, listener: socket.socket) -> None:
    """On a signal, it answers the requests in hand and then passes the signal on."""
    # Uploads are spooled here, as the system's temporary folder may be small or in memory.
    workspace.scratch.mkdir(parents=True, exist_ok=True)
    tempfile.tempdir = str(workspace.scratch)
    os.environ["PYTHONSAFEPATH"] = "1"  # Helper processes must import nothing from the current folder.
    # Threads hand the GIL over this often, so a small request is not kept waiting by a large one.
    sys.setswitchinterval(0.0002)
    host, port = listener.getsockname()[:2]
    log.info("listening", url=str(httpx.URL(scheme="http", host=host, port=port)))
    config = uvicorn.Config(
        create_app(workspace, _warming, helpers=True),
        log_config=None,
        access_log=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])


@asynccontextmanager
async def _warming(app: FastAPI) -> AsyncIterator[None]:
    warming = asyncio.create_task(_warm_up(app, list(_prediction_examples(app.openapi()))))
    yield
    warming.cancel()


async def _warm_up(app: FastAPI, examples: list[tuple[str, Any]]) -> None:
    """Sends the documented predictions, which loads the starters and compiles just what requests need."""
    key = app.state.workspace.settings.api_key
    headers = {b"Authorization": f"Bearer {key.get_secret_value()}".encode()} if key else {}
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost", trust_env=False) as client:
        for path, body in examples:
            while (answer := await client.post(path, json=body, headers=headers)).status_code == 503:
                await asyncio.sleep(1)
            if answer.is_error:
                log.error("a starter model does not answer", path=path, cause=answer.json()["detail"])
    gc.freeze()  # Otherwise each full garbage collection visits every library object.
    gc.set_threshold(700)  # Back to Python's default, as rare collections would let memory grow.
    app.state.warm = True
    log.info("ready")


def _prediction_examples(openapi: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for path, operations in openapi["paths"].items():
        if path.startswith("/predict/") and "post" in operations:
            reference = operations["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
            for body in openapi["components"]["schemas"][reference.rpartition("/")[2]]["examples"]:
                yield path, body
