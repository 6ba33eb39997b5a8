"""Starts a job's process, reads its reports, and ends it."""

import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
from pydantic import ByteSize, ValidationError

from cladesite.jobs.messages import Assignment, Ending, Report

_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)


class JobProcess:
    """Runs at low priority, so that predictions on the same machine stay quick."""

    def __init__(self, assignment: Assignment, memory_limit: ByteSize) -> None:
        self.latest = Report()
        self._memory_limit = memory_limit
        command = [sys.executable, "-P", "-m", "cladesite.jobs.child"]
        self._process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with suppress(psutil.Error):
            self._process.nice(_LOW_PRIORITY)
        self._talk = threading.Thread(target=self._converse, args=(assignment,), daemon=True)
        self._talk.start()

    def wait(self, seconds: float) -> Ending | None:
        """How the job ended, or None while it goes on."""
        self._talk.join(seconds)
        if not self._talk.is_alive():
            return self.latest.ending or Ending(
                verdict="crashed", cause=_cause_of_death(self._process.wait())
            )
        with suppress(psutil.Error):
            if self._process.memory_info().rss > self._memory_limit:
                limit = self._memory_limit.human_readable(separator=" ")
                cause = f"The job needs more memory than its limit of {limit} (CLADESITE_MAX_JOB_MEMORY)."
                return Ending(verdict="failed", cause=cause)
        return None

    def close(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        self._process.wait()
        self._talk.join()
        self._process.stdout.close()
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def _converse(self, assignment: Assignment) -> None:
        with suppress(BrokenPipeError, ValidationError):  # It may die at any point, in mid-line too.
            self._process.stdin.write(f"{assignment.model_dump_json()}\n".encode())
            self._process.stdin.flush()
            for line in self._process.stdout:
                self.latest = Report.model_validate_json(line)
                if self.latest.ending:
                    return


def _cause_of_death(exit_code: int) -> str:
    if exit_code >= 0:
        return f"Its process exited with code {exit_code}; the worker's log may say why."
    hint = ", as the system does when memory runs out" if exit_code == -9 else ""
    return f"Its process was ended by signal {-exit_code} ({signal.strsignal(-exit_code)}){hint}."
