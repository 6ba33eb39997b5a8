"""Runs a task in this process, with its data on standard output or in a file and its progress beside."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from cladesite.cli.outputs import STANDARD_STREAM, opened_output
from cladesite.errors import UsageError
from cladesite.progress import Progress, silent

if TYPE_CHECKING:
    from cladesite.services.models import Models
    from cladesite.services.tasks import OutputTask, Task, TrainingTask

AnyTask = TypeVar("AnyTask", bound="Task")

OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write here, not to standard output; .gz compresses."
    ),
]
NameOption = Annotated[str, typer.Option(metavar="NAME", help="The model to add a version to.")]
SeedOption = Annotated[int | None, typer.Option(metavar="N", help="Seeds every random choice. [default: 0]")]
ThreadsOption = Annotated[int | None, typer.Option(metavar="N", help="[default: one for each core]")]


def run_training(task_type: "type[TrainingTask]", /, **flags: Any) -> None:
    """Train and register a model. A flag that is None takes the task's default."""
    task = _task(task_type, flags)
    with opened_models() as models:
        task.check_name(models)
        with progress_bar() as progress:
            model_file, outcome = task.build(models, progress)
        version = models.add(task.name, model_file)
    say(*outcome.notes, f"Stored {version}.")


def run_output(task_type: "type[OutputTask]", /, output: Path | None, **flags: Any) -> None:
    """Write a task's data. A flag that is None takes the task's default."""
    task = _task(task_type, flags)
    if output and output.is_file() and output.resolve() in map(Path.resolve, task.input_files()):
        raise UsageError(f"{output.name} is an input too. Write the output to another file.")
    data_on_screen = output is None and sys.stdout.isatty()
    with (
        opened_models() as models,
        opened_output(output) as stream,
        progress_bar(hidden=data_on_screen) as progress,
    ):
        outcome = task.write(stream, models, progress)
    say(*outcome.notes)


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


def _task(task_type: type[AnyTask], flags: dict[str, Any]) -> AnyTask:
    from pydantic import ValidationError

    from cladesite.services.tasks import explain_faults

    try:
        task = task_type.model_validate({key: value for key, value in flags.items() if value is not None})
    except ValidationError as error:
        message = explain_faults(
            error.errors(), lambda place: f"--{place[0]}".replace("_", "-") if place else ""
        )
        raise UsageError(message) from None
    for path in task.input_files():
        if path != STANDARD_STREAM:
            path.stat()  # A missing file stops the command before any work is spent.
    return task
