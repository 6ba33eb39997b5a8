"""How an option is declared, once, for the command line, a job's JSON and the library. Light to import."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, create_model


@dataclass(frozen=True)
class Option:
    """Goes in a field's `Annotated`. The field's name, type and default decide the rest."""

    help: str
    metavar: str | None = None
    """What `--help` calls the value."""
    flag: str | None = None
    """Only where it is not the field's name, with hyphens."""
    positional: bool = False
    output: str | None = None
    """Makes a `bool` field a further output, which a job stores under this name. Its flag takes a path."""
    accepts: Any = None
    """The type that commands and jobs take, where the library takes more."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        described = handler(schema)
        return described | {"description": f"{self.help} {described.get('description', '')}".strip()}


def option_in(marks: Iterable[object]) -> Option | None:
    """The last one wins, so a field can describe a shared type in its own words."""
    return next((mark for mark in reversed(list(marks)) if isinstance(mark, Option)), None)


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def split_at_commas(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


Repeatable = BeforeValidator(as_list, json_schema_input_type=str | int | list[str | int])
"""Lets a job give one value in place of a list. The flag of any list can be repeated."""
CommaSeparated = BeforeValidator(split_at_commas, json_schema_input_type=str | list[str | int])

InputFile = Annotated[Path, WithJsonSchema({"type": "string", "description": "An id from POST /files."})]
"""A path on the command line, and a file's id in a job."""
InputFiles = Annotated[list[InputFile], Repeatable]
Word = Annotated[str, Field(coerce_numbers_to_str=True)]
Seed = Annotated[int, Field(ge=0, lt=2**32), Option("Seeds every random choice.")]
Threads = Annotated[int | None, Field(ge=1, le=1024), Option("By default, one for each core.")]
UNTIL_USED = ConfigDict(defer_build=True)
"""Puts off building a class's validator: a command needs one of them, and `--help` none."""


def _stop_at_first_fault(schema: Any, handler: Any) -> Any:
    """Sets `fail_fast` on lists and dictionaries at any depth: a million faults would take gigabytes."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "dict"):
            schema["fail_fast"] = True
        elif schema.get("type") == "definition-ref":
            _stop_at_first_fault(handler.resolve_ref_schema(schema), handler)
    if isinstance(schema, dict | list | tuple):
        for part in schema.values() if isinstance(schema, dict) else schema:
            _stop_at_first_fault(part, handler)
    return schema


class Options(BaseModel):
    """Refuses unknown keys, so that a mistyped option is never ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return _stop_at_first_fault(handler(source), handler)

    def values_for(self, settings: Any, without: Collection[str] = ()) -> dict[str, Any]:
        """The values of the options that are also fields of a dataclass."""
        return self.model_dump(include={field.name for field in fields(settings)} - set(without))


def options_of(settings: Any, without: Collection[str] = ()) -> Any:
    """A base class for tasks, with each field of a library's dataclass that carries an `Option`."""
    hints, declared = get_type_hints(settings, include_extras=True), {}
    for field in fields(settings):
        hint = hints[field.name]
        if (option := option_in(getattr(hint, "__metadata__", ()))) and field.name not in without:
            declared[field.name] = (
                Annotated[option.accepts, option] if option.accepts else hint,
                field.default,
            )
    return create_model(settings.__name__, __base__=Options, __config__=UNTIL_USED, **declared)  # type: ignore[call-overload]


def examples(*requests: dict[str, Any]) -> ConfigDict:
    """A `model_config` with the requests that /docs shows, and that the tests run."""
    return ConfigDict(json_schema_extra={"examples": list(requests)})


def explain_faults(faults: Iterable[Mapping[str, Any]], place: Callable[[tuple[Any, ...]], str]) -> str:
    """Pydantic's errors as one message, without the values, which may be whole genomes."""
    lines = [
        ": ".join(filter(None, [place(fault["loc"])[:200], fault["msg"].removeprefix("Value error, ")]))
        for fault in faults
    ]
    return "; ".join(lines[:5]) + (f"; and {len(lines) - 5:,} more" if len(lines) > 5 else "")
