"""`cladesite models ...`: look at, name, move and delete stored models."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cladesite.cli.outputs import OutputOption, opened_output
from cladesite.cli.program import group
from cladesite.cli.running import opened_models, say
from cladesite.errors import UsageError, listing

if TYPE_CHECKING:
    from cladesite.registry.versions import VersionDetails

commands = group("models", "List, inspect, export, import and delete stored models.")

ModelArgument = Annotated[str, typer.Argument(metavar="MODEL", help="name, name@3 or name@alias.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON, as the REST interface does.")]


@commands.command("list")
def list_models(as_json: JsonOption = False, output: OutputOption = None) -> None:
    """List every version of every model."""
    with opened_models() as models:
        summaries = models.summaries()
    if as_json:
        return _write(_json([summary.model_dump() for summary in summaries]), output)
    rows = (
        (entry.name, entry.version, entry.kind, f"{entry.created_at:%Y-%m-%d %H:%M}", ",".join(entry.aliases))
        for summary in summaries
        for entry in summary.versions
    )
    return _write(_table([("name", "version", "kind", "created (UTC)", "aliases"), *rows]), output)


@commands.command()
def show(
    model: ModelArgument,
    as_json: JsonOption = False,
    as_html: Annotated[
        bool, typer.Option("--html", help="Write the web page's report, as one file.")
    ] = False,
    output: OutputOption = None,
) -> None:
    """Show a version's settings, members and held-out metrics."""
    if as_json and as_html:
        raise UsageError("Choose --json or --html.")
    with opened_models() as models:
        if as_html:
            from cladesite.web.report import report_html

            text = report_html(models, model)
        else:
            details = models.details(model)
            text = _json(details.model_dump()) if as_json else _description(details)
    _write(text, output)


def _description(details: "VersionDetails") -> str:
    facts = [
        ("model", f"{details.name}@{details.version} ({details.kind})"),
        ("created", f"{details.created_at:%Y-%m-%d %H:%M} UTC, by {details.provenance.get('software')}"),
        ("aliases", ", ".join(details.aliases)),
        ("parameters", _figures(details.parameters)),
        *((key, _figures(part)) for key, part in details.parameters.items() if isinstance(part, dict)),
        ("metrics", _figures(details.metrics)),
        *(("note", note) for note in details.notes),
    ]
    members = [(member.name, member.role, _figures(member.metrics)) for member in details.members]
    return _table(facts) + "\n\n" + _table([("member", "role", "held-out metrics"), *members])


@commands.command()
def alias(model: ModelArgument, alias: Annotated[str, typer.Argument(metavar="ALIAS")]) -> None:
    """Point NAME@ALIAS at a version."""
    with opened_models() as models:
        version = models.set_alias(model, alias)
    say(f"{version.name}@{alias} is now {version}.")


@commands.command()
def export(
    model: ModelArgument, output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")]
) -> None:
    """Write a version to a model file."""
    with opened_models() as models:
        version = models.resolve(model)
        model_file = models.export(version)
    with opened_output(output) as stream:
        stream.write(model_file)
    say(f"Wrote {version} to {output}.")


@commands.command("import")
def import_model(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    name: Annotated[str | None, typer.Option(help="[default: the file's name without its suffix]")] = None,
) -> None:
    """Add a model file to the registry, as a new version."""
    from cladesite.formats.opening import name_of, read_bytes
    from cladesite.modelfile.archive import MAX_FILE_BYTES

    with opened_models() as models:
        version = models.import_file(name or file.stem, read_bytes(file, MAX_FILE_BYTES), name_of(file))
    say(f"Stored {version}.")


@commands.command()
def delete(
    model: ModelArgument,
    every_version: Annotated[bool, typer.Option("--all", help="Delete every version of the model.")] = False,
) -> None:
    """Delete a version: the newest, unless MODEL names another."""
    if every_version and "@" in model:
        raise UsageError("--all takes a model's name, without a version or alias.")
    with opened_models() as models:
        deleted = models.delete_all(model) if every_version else models.delete(model)
    say(f"Deleted {listing(deleted)}.")


def _write(text: str, output: Path | None) -> None:
    with opened_output(output) as stream:
        stream.write(f"{text}\n".encode())


def _json(value: object) -> str:
    from pydantic_core import to_json

    return to_json(value, indent=2).decode()


def _table(rows: Sequence[Iterable[object]]) -> str:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _figures(values: dict[str, Any]) -> str:
    """The single values; curves, matrices and the like are for the JSON and the report."""
    return " ".join(
        f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in values.items()
        if isinstance(value, str | int | float)
    )
