"""The `cladesite` program, its groups of commands, and the one place where failures become exit codes."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import cladesite
from cladesite.errors import CladesiteError

app = typer.Typer(
    help=cladesite.__doc__,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def group(name: str, summary: str) -> typer.Typer:
    commands = typer.Typer(help=summary, no_args_is_help=True)
    app.add_typer(commands, name=name)
    return commands


GROUPS = {
    "train": group("train", "Train a model and store it in the registry."),
    "evaluate": group("evaluate", "Measure a stored model on labelled data."),
    "compare": group("compare", "Train several methods on the same folds and report them side by side."),
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"cladesite {cladesite.__version__}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    if not os.access(Path(cladesite.__file__).parent, os.W_OK):
        from cladesite.settings import read_settings

        # Numba keeps compiled kernels beside their source, which a shared installation forbids.
        os.environ.setdefault("NUMBA_CACHE_DIR", str(read_settings().home / "kernels"))


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit codes: 0 success, 1 bad data, 2 bad usage, 130 interrupted."""
    # Garbage collection while libraries load, and again at exit, would take a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        typer.main.get_command(app).main(arguments, prog_name="cladesite")
    except SystemExit as stop:
        return int(stop.code or 0)
    except CladesiteError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 1)
    except MemoryError:
        return _fail("This machine ran out of memory.", 1)
    return 0


def _fail(message: str, exit_code: int) -> int:
    print(f"Error: {message}", file=sys.stderr)
    return exit_code
