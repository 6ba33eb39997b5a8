"""What every command uses: the registry's models, and standard error for progress and notes."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from cladesite.progress import Progress, silent

if TYPE_CHECKING:
    from cladesite.services.models import Models


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


@contextmanager
def opened_models() -> Iterator["Models"]:
    from cladesite.services.workspace import Workspace

    with closing(Workspace()) as workspace:
        yield workspace.models


@contextmanager
def progress_bar(hidden: bool = False) -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line at each tenth of the work."""
    if hidden:
        yield silent
    elif sys.stderr.isatty():
        from rich import console, progress

        columns = (
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
        )
        screen = console.Console(stderr=True)
        with progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
            row = bar.add_task("Starting", total=1)
            yield lambda done, step: bar.update(row, completed=done, description=step)
    else:
        tenths_shown = 0

        def log(done: float, step: str) -> None:
            nonlocal tenths_shown
            if tenths_shown < int(10 * done) < 10:
                tenths_shown = int(10 * done)
                say(f"{done:4.0%} {step}")

        yield log
