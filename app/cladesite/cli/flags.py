"""Turns a task's fields into a command's flags, and the flags' values back into a task."""

from collections.abc import Iterator, Sequence
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from cladesite.errors import UsageError
from cladesite.options import CommaSeparated, Option, Options, explain_faults
from cladesite.services.tasks import Task

_METAVARS = {Path: "FILE", int: "N", float: "NUMBER", str: "NAME"}


def parameters(task_type: type[Task]) -> Iterator[Parameter]:
    """Those of a function from which Typer makes the command."""
    for name, option in task_type.options().items():
        field = task_type.model_fields[name]
        flag_type = Path if option.output else _flag_type(field)
        repeats = get_origin(flag_type) is list
        metavar = option.metavar or _METAVARS.get(get_args(flag_type)[0] if repeats else flag_type)
        shown: dict[str, Any] = {"help": option.help + " Repeatable." * repeats, "metavar": metavar}
        default = Parameter.empty if field.is_required() else field.default
        if not field.is_required() and (repeats or option.output or default in ([], ())):
            default = None
        info = typer.Argument(**shown) if option.positional else typer.Option(_flag(name, option), **shown)
        yield parameter(name, Annotated[flag_type, info], default)


def parameter(name: str, annotation: Any, default: Any = None) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def to_task(task_type: type[Task], flags: dict[str, Any]) -> Task:
    fields, options = task_type.model_fields, task_type.options()
    keys = {
        name: True if options[name].output else _as_key(fields[name], value)
        for name, value in flags.items()
        if value not in (None, [], fields[name].default)
    }
    try:
        return task_type.model_validate(keys)
    except ValidationError as error:
        faults = explain_faults(error.errors(), lambda at: _flag(at[0], options[at[0]]) if at else "")
        raise UsageError(faults) from None


def _flag(name: str, option: Option) -> str:
    return option.flag or f"--{name}".replace("_", "-")


def _flag_type(field: FieldInfo) -> Any:
    """A list repeats its flag, and so does a dictionary, as pairs. A group of keys takes a word for each."""
    own = _bare(field.annotation)
    if CommaSeparated in field.metadata:
        return str
    if get_origin(own) is dict:
        words = list(get_args(own))
    elif group := _group(field):
        words = [member.annotation for member in group.values()]
    elif get_origin(own) in (list, Sequence):
        return list[_word_type(get_args(own)[0])]  # type: ignore[misc]
    else:
        return _word_type(own)
    return list[tuple[*map(_word_type, words)]]  # type: ignore[misc]


def _as_key(field: FieldInfo, value: Any) -> Any:
    if group := _group(field):
        return [dict(zip(group, words, strict=True)) for words in value]
    return dict(value) if get_origin(field.annotation) is dict else value


def _group(field: FieldInfo) -> dict[str, FieldInfo]:
    """The fields of each item, if this is a list of objects such as genomes."""
    item = get_args(field.annotation)[0] if get_origin(field.annotation) is list else None
    return item.model_fields if isinstance(item, type) and issubclass(item, Options) else {}


def _word_type(annotation: Any) -> Any:
    """Whatever Typer cannot convert stays text, for the task to read."""
    own = _bare(annotation)
    return own if own in (bool, *_METAVARS) or get_origin(own) is Literal else str


def _bare(annotation: Any) -> Any:
    """Without `Annotated`, and without `| None`."""
    parts = [part for part in get_args(annotation) if part is not NoneType]
    if get_origin(annotation) is Annotated or (
        get_origin(annotation) in (Union, UnionType) and len(parts) == 1
    ):
        return _bare(parts[0])
    return annotation
