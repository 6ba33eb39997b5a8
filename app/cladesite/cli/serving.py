"""`cladesite serve` and `cladesite worker`."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from cladesite.cli.program import app
from cladesite.errors import UnavailableError

if TYPE_CHECKING:
    from cladesite.services.workspace import Workspace

LAST_SECONDS = 10


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs CLADESITE_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave jobs to `cladesite worker`.")] = False,
) -> None:
    """Serve the REST interface and the web page, and run jobs."""
    from cladesite.api import server
    from cladesite.settings import read_settings

    listener = server.listen(host, port, read_settings())
    with _daemon() as workspace, nullcontext() if no_worker else _working(workspace):
        server.serve(workspace, listener)


@app.command()
def worker(
    check: Annotated[bool, typer.Option("--check", help="Only ask if one is alive on this host.")] = False,
) -> None:
    """Run jobs from the shared database."""
    if check:
        _check_worker()
    else:
        with _daemon() as workspace, _working(workspace):
            threading.Event().wait()


def _check_worker() -> None:
    from cladesite.jobs.heartbeat import beats_here
    from cladesite.services.workspace import Workspace

    with closing(Workspace()) as workspace:
        if not beats_here(workspace.database, workspace.settings.worker_timeout):
            raise UnavailableError("No worker on this host gives a sign of life.")


@contextmanager
def _daemon() -> Iterator["Workspace"]:
    """Runs until SIGINT or SIGTERM, which are its proper end."""
    from cladesite.logs import configure_logs
    from cladesite.services.workspace import Workspace

    configure_logs()
    workspace = Workspace()
    workspace.files  # noqa: B018 - a wrong storage URL should stop the start, not the first upload.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield workspace
    workspace.close()
    # Threads may be left, compiling a kernel or waiting for the database, and would hold the exit up.
    os._exit(0)


@contextmanager
def _working(workspace: "Workspace") -> Iterator[None]:
    from cladesite.jobs.worker import Worker

    running = Worker(workspace)
    running.start()
    try:
        yield
    finally:
        stop = threading.Thread(target=running.stop, daemon=True)
        stop.start()
        stop.join(LAST_SECONDS)
