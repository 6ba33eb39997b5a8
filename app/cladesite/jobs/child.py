"""The process in which a job runs. It writes nothing to the database; its worker stores the result."""

import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

import structlog

from cladesite.errors import CladesiteError, UnavailableError
from cladesite.jobs.messages import MODEL_FILE, Assignment, Ending, Report
from cladesite.logs import configure_logs, log
from cladesite.progress import Progress
from cladesite.services.models import Models
from cladesite.services.parsing import parse_task
from cladesite.services.workspace import Workspace


def main() -> None:
    # Ctrl-C and a service manager signal child processes too; only the worker should end this one.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)  # Whatever a library prints must not be taken for a report.
    assignment = Assignment.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_leave_with_worker, args=(assignment.scratch,), daemon=True).start()
    configure_logs()
    structlog.contextvars.bind_contextvars(job_id=assignment.job_id)
    _send(reports, Report(ending=_ending(assignment, _reporter(reports))))
    threading.Event().wait()  # Stay, so that the scratch folder goes even if the worker dies now.


def _leave_with_worker(scratch: Path) -> None:
    """Exits when the worker dies, which always closes this process's standard input."""
    sys.stdin.buffer.read()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _send(reports: TextIO, report: Report) -> None:
    try:
        reports.write(report.model_dump_json() + "\n")
    except BrokenPipeError:
        threading.Event().wait()  # The worker is dead, and `_leave_with_worker` is tidying up.


def _reporter(reports: TextIO) -> Progress:
    turn, next_report = threading.Lock(), 0.0

    def report(done: float, step: str) -> None:
        nonlocal next_report
        with turn:
            if time.monotonic() >= next_report:
                next_report = time.monotonic() + 0.02
                _send(reports, Report(done=min(1, max(0, done)), step=step))

    return report


def _ending(assignment: Assignment, progress: Progress) -> Ending:
    try:
        return _run(assignment, progress)
    except UnavailableError as error:
        return Ending(verdict="crashed", cause=str(error))
    except CladesiteError as error:
        return Ending(verdict="failed", cause=str(error))
    except MemoryError:
        return Ending(verdict="failed", cause="The job ran out of memory.")
    except OSError as error:
        return Ending(verdict="crashed", cause=f"The worker cannot use its disk: {error.strerror or error}.")
    except Exception as error:
        log.exception("job raised an unexpected error")
        cause = f"An error in cladesite itself ({type(error).__name__}). The worker's log has the details."
        return Ending(verdict="failed", cause=cause)


def _run(assignment: Assignment, progress: Progress) -> Ending:
    assignment.scratch.mkdir(parents=True)
    tempfile.tempdir = str(assignment.scratch)
    workspace = Workspace()
    storage = workspace.files.storage
    models = Models(workspace.database, workspace.settings.cached_models, assignment.models)

    task = parse_task(assignment.request)
    paths = {id: assignment.scratch / id / assignment.file_names[str(id)] for id in task.input_files()}
    for file_id, path in paths.items():
        path.parent.mkdir()
        storage.lay_out(str(file_id), path)
    task = task.with_files(paths.__getitem__)

    with ExitStack() as stack:
        outputs = {name: stack.enter_context(tempfile.TemporaryFile()) for name in assignment.output_ids}
        outcome = task.run(outputs, models, progress)
        ending = Ending(verdict="succeeded", result=outcome.model_dump(mode="json"))
        for name, output in outputs.items():
            output.seek(0)
            ending.outputs[name] = storage.write(assignment.output_ids[name], output)
    if outcome.model_file:
        (assignment.scratch / MODEL_FILE).write_bytes(outcome.model_file)
        ending.model_name = task.saved_as
    return ending


if __name__ == "__main__":
    main()
