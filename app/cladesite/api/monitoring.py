"""A log line and metrics for each request, and the routes that operators watch."""

import re
import time
from contextlib import suppress
from http import HTTPMethod
from typing import Literal, get_args

import structlog
from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, Histogram, generate_latest
from pydantic import BaseModel
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cladesite import __version__
from cladesite.api.problems import problem
from cladesite.api.routing import CurrentWorkspace, download, new_router
from cladesite.errors import UnavailableError
from cladesite.logs import log
from cladesite.registry import jobs, workers
from cladesite.registry.files import new_id

REQUESTS = Counter("cladesite_requests", "Requests answered.", ["method", "route", "status"])
SECONDS = Histogram(
    "cladesite_request_seconds",
    "Time to answer.",
    ["method", "route"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60),
)
JOBS = Gauge("cladesite_jobs", "Jobs in the registry.", ["status"])
LONGEST_WAIT = Gauge("cladesite_longest_wait_seconds", "The age of the oldest queued job.")
WORKERS = Gauge("cladesite_workers", "Workers that are not known to be dead.")
LOADED_MODELS = Gauge("cladesite_loaded_models", "Models in this process's cache.")
DATABASE_UP = Gauge("cladesite_database_up", "Whether the database answered this scrape.")

_CLIENT_LEFT = 499
_POLLED = ("/health", "/ready", "/metrics")
_SAFE_HEADERS = {"X-Content-Type-Options": "nosniff", "X-Frame-Options": "SAMEORIGIN"}

router = new_router("operation")


class RequestMonitor:
    """Logs neither bodies, queries nor headers, where sequences and keys travel."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if re.fullmatch(r"[A-Za-z0-9._-]{1,64}", offered) else new_id()
        started, status = time.perf_counter(), 0

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update({"X-Request-ID": request_id, **_SAFE_HEADERS})
            await send(message)

        with structlog.contextvars.bound_contextvars(request_id=request_id):
            try:
                await self._app(scope, receive, send_marked)
            except Exception:
                log.exception("request raised an unexpected error")
                if not status:
                    detail = f"An error in cladesite itself. The server's log has it under {request_id}."
                    await problem(500, detail)(scope, receive, send_marked)
            return _record(scope, status or _CLIENT_LEFT, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # Labels come from fixed sets, so that no client can make the metrics grow.
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    route = getattr(scope.get("route"), "path", "other")
    REQUESTS.labels(method, route, status).inc()
    SECONDS.labels(method, route).observe(seconds)
    if route not in _POLLED:
        log.info(
            "request", method=method, path=scope["path"][:200], status=status, ms=round(1000 * seconds, 2)
        )


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str = __version__


@router.get("/health")
async def health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/ready")
def ready(request: Request, workspace: CurrentWorkspace) -> Health:
    """The starter models are loaded, their kernels are compiled, and the database answers."""
    if not request.app.state.warm:
        raise UnavailableError("The server is still loading models and compiling kernels.")
    with workspace.database.reading() as connection:
        workers.beats(connection)
    return Health()


@router.get("/metrics", **download("text/plain"))
def metrics(workspace: CurrentWorkspace) -> Response:
    """In Prometheus's text format."""
    LOADED_MODELS.set(workspace.models.loaded_count)
    answered = False
    with suppress(UnavailableError), workspace.database.reading() as connection:
        counts = jobs.counts(connection)
        for status in get_args(jobs.Status):
            JOBS.labels(status).set(counts.get(status, 0))
        LONGEST_WAIT.set(jobs.longest_wait(connection))
        WORKERS.set(len(workers.beats(connection)))
        answered = True
    DATABASE_UP.set(answered)
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
