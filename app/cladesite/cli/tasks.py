"""A command for each task. It runs in this process, with data on standard output and progress beside."""

import sys
from inspect import Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from cladesite.cli.flags import parameter, parameters, to_task
from cladesite.cli.outputs import STANDARD_STREAM, OutputOption, opened_outputs
from cladesite.cli.program import GROUPS, app
from cladesite.cli.running import opened_models, progress_bar, say
from cladesite.errors import UsageError
from cladesite.services.kinds import TASKS
from cladesite.services.tasks import MAIN_OUTPUT, OutputTask, Task

GenomeFolder = Annotated[
    Path | None,
    typer.Option("--genomes", metavar="DIR", help="ORGANISM.fa[.gz], each with its ORGANISM.* annotation."),
]


def add_command(task_type: type[Task]) -> None:
    def command(**flags: Any) -> None:
        _run(task_type, flags)

    listed = list(parameters(task_type))
    if "genomes" in task_type.model_fields:  # A job cannot name a folder, so only the command has this.
        listed.append(parameter("genome_folder", GenomeFolder))
    if issubclass(task_type, OutputTask):
        listed.append(parameter(MAIN_OUTPUT, OutputOption))
    listed.sort(key=lambda each: each.default is not each.empty)
    command.__signature__ = Signature(listed)  # type: ignore[attr-defined]
    *group, name = task_type.tag().replace("_", " ").split()
    (GROUPS[group[0]] if group else app).command(name, help=task_type.__doc__)(command)


def _run(task_type: type[Task], flags: dict[str, Any]) -> None:
    output = flags.pop(MAIN_OUTPUT, None) or STANDARD_STREAM
    if folder := flags.pop("genome_folder", None):
        from cladesite.formats.genome_folder import find_genomes

        flags["genomes"] = [*find_genomes(folder), *(flags["genomes"] or [])]
    remarks = [_place_hints_config(flags, output)] if flags.get("format") == "hints" else []
    task = to_task(task_type, flags)
    paths = {name: flags.get(name, output) for name in task.output_files()}
    for source in set(task.input_files()) - {STANDARD_STREAM}:
        source.stat()  # A missing file stops the command before any work is spent.
        if source.is_file() and source.resolve() in map(Path.resolve, paths.values()):
            raise UsageError(f"{source.name} is an input too. Write the output to another file.")
    data_on_screen = STANDARD_STREAM in paths.values() and sys.stdout.isatty()
    with opened_models() as models, opened_outputs(paths) as outputs:
        task.check_name(models)
        with progress_bar(hidden=data_on_screen) as progress:
            outcome = task.run(outputs, models, progress)
        if task.saved_as and outcome.model_file:
            remarks.append(f"Stored {models.add(task.saved_as, outcome.model_file)}.")
    say(*outcome.notes, *remarks)


def _place_hints_config(flags: dict[str, Any], hints: Path) -> str:
    """AUGUSTUS needs a config file with its hints. Unless the user names one, it goes beside them."""
    if not flags["hints_config"]:
        if hints == STANDARD_STREAM or (hints.exists() and not hints.is_file()):
            return "AUGUSTUS needs a config file with these hints: get it with -o or --hints-config."
        if (beside := hints.with_name(f"{hints.name}.cfg")).exists():  # The user may have tuned it.
            return f"Kept {beside}, for AUGUSTUS's --extrinsicCfgFile."
        flags["hints_config"] = beside
    return f"Wrote {flags['hints_config']}, for AUGUSTUS's --extrinsicCfgFile."


for listed_task in TASKS:
    add_command(listed_task)
