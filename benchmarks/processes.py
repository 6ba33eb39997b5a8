"""Real servers and workers on loopback, for benchmarks and tests."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import psutil

START_SECONDS = 300
"""Long enough to compile every kernel on a busy machine."""

Found = TypeVar("Found")


def until(look: Callable[[], Found | None], seconds: float = 120) -> Found:
    """The first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} seconds.")
        time.sleep(0.03)
    return found


class Service:
    """One `cladesite serve` or `cladesite worker`."""

    def __init__(self, command: list[str], environment: dict[str, str], log: Path) -> None:
        self.log = log
        with log.open("wb") as stream:
            self.process = psutil.Popen(command, env=environment, stdout=stream, stderr=stream)

    def events(self) -> list[dict[str, Any]]:
        lines = self.log.read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n")]

    def await_event(self, name: str) -> dict[str, Any]:
        def look() -> dict[str, Any] | None:
            if self.process.poll() is not None:
                raise RuntimeError(f"It exited with code {self.process.returncode}:\n{self.log.read_text()}")
            return next((event for event in self.events() if event["event"] == name), None)

        return until(look, START_SECONDS)

    @property
    def url(self) -> str:
        return self.await_event("listening")["url"]

    def client(self, **options: Any) -> httpx.Client:
        """A client of this server, once it is ready."""
        self.await_event("ready")
        return httpx.Client(base_url=self.url, timeout=START_SECONDS, trust_env=False, **options)

    def cpu_seconds(self) -> float:
        """With that of its helper processes."""
        return sum(sum(process.cpu_times()[:2]) for process in [self.process, *self.process.children()])

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            for process in [self.process, *self.process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()


class Deployment:
    """Processes that share one registry, all ended on leaving. Settings are named without their prefix."""

    def __init__(self, folder: Path, **settings: object) -> None:
        self.folder = folder
        self.settings = {"home": folder / "home", **settings}
        self.services: list[Service] = []

    def environment(self, **settings: object) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("CLADESITE_")}
        chosen = self.settings | settings
        return inherited | {f"CLADESITE_{name.upper()}": str(value or "") for name, value in chosen.items()}

    def server(self, worker: bool = False, **settings: object) -> Service:
        return self._start(["serve", "--port", "0", *([] if worker else ["--no-worker"])], settings)

    def worker(self, **settings: object) -> Service:
        return self._start(["worker"], settings)

    def _start(self, arguments: list[str], settings: dict[str, object]) -> Service:
        log = self.folder / f"{arguments[0]}-{len(self.services)}.log"
        command = [sys.executable, "-m", "cladesite", *arguments]
        self.services.append(Service(command, self.environment(**settings), log))
        return self.services[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for service in self.services:
            service.kill()
