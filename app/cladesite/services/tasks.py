"""The shape of everything that runs both as a command and as a job.

A task's fields are its command's flags. Each `InputFile` in it is a path on the command line and a
file id over REST; a job swaps the ids for paths before the task runs.
"""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, BinaryIO, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, WithJsonSchema

from cladesite import __version__
from cladesite.modelfile import StoredModel
from cladesite.modelfile.archive import to_bytes
from cladesite.progress import Progress
from cladesite.services.models import Models

MAIN_OUTPUT = "output"
"""The name of the data that a command writes to standard output or to `-o`."""

InputFile = Annotated[Path, WithJsonSchema({"type": "string", "description": "An id from POST /files."})]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Threads = Annotated[int | None, Field(ge=1, le=1024, description="By default, one for each core.")]


def _stop_at_first_fault(schema: Any, handler: GetCoreSchemaHandler) -> Any:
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
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return _stop_at_first_fault(handler(source), handler)


class ModelLabel(BaseModel):
    name: str
    version: int


class Outcome(BaseModel):
    """What a task tells the user beside its data. A task may add keys of its own, as plain JSON values."""

    model_config = ConfigDict(extra="allow")

    model: ModelLabel | None = None
    """The model that answered, or that was trained."""
    notes: list[str] = []
    """Sentences: what was counted, chosen and left out."""
    model_file: bytes = Field(default=b"", exclude=True)
    """A new model, which the caller stores under the task's `saved_as`."""


@dataclass(frozen=True)
class NamedOutput:
    """Marks a `bool` field as a further output: a job's key is true or false, and the flag takes a path."""

    file_name: str


class Task(Options):
    model_kind: ClassVar[Literal["splice", "localization"]]
    """Of the model that it stores, if it can store one."""

    kind: str

    @property
    def saved_as(self) -> str | None:
        """The name of the model that it adds a version to, which is always set by `name` or `save_as`."""
        return getattr(self, "name", getattr(self, "save_as", None))

    def check_name(self, models: Models) -> None:
        if self.saved_as is not None:
            models.check_name(self.saved_as, self.model_kind)

    def output_files(self) -> dict[str, str]:
        """The outputs that it writes, each with the name that a job gives its file."""
        return {}

    def run(self, outputs: Mapping[str, BinaryIO], models: Models, progress: Progress) -> Outcome:
        raise NotImplementedError

    def input_files(self) -> list[Path]:
        found: dict[Path, Path] = {}
        replace_paths(self.model_dump(), lambda path: found.setdefault(path, path))
        return list(found)

    def with_files(self, locate: Callable[[Path], Path]) -> Self:
        return self.model_validate(replace_paths(self.model_dump(exclude_unset=True), locate))

    def model_references(self) -> list[str]:
        """The stored models that it reads, which are always named by `model` or `base`."""
        return [reference for key in ("model", "base") if (reference := getattr(self, key, None))]


class OutputTask(Task):
    """Writes data: to standard output or a file for a command, and to a stored file for a job."""

    @property
    @abstractmethod
    def output_name(self) -> str:
        """The name of a job's output file, such as sites.tsv."""

    @abstractmethod
    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        """Each named output that was asked for comes as a further argument, named like its field."""

    def output_files(self) -> dict[str, str]:
        return {MAIN_OUTPUT: self.output_name} | {
            name: mark.file_name
            for name, field in type(self).model_fields.items()
            for mark in field.metadata
            if isinstance(mark, NamedOutput) and getattr(self, name)
        }

    def run(self, outputs: Mapping[str, BinaryIO], models: Models, progress: Progress) -> Outcome:
        return self.write(models=models, progress=progress, **outputs)


class TrainingTask(Task):
    """Makes a new version of the model `name`."""

    name: str

    @abstractmethod
    def train(self, models: Models, progress: Progress) -> StoredModel: ...

    def build(self, models: Models, progress: Progress) -> tuple[bytes, Outcome]:
        """The trained model's file. Neither its name nor the thread count leaves a trace in it."""
        options = self.model_dump(exclude={"kind", "name", "threads"}, exclude_defaults=True)
        provenance = {
            "software": f"cladesite {__version__}",
            "options": replace_paths(options, lambda path: path.name),
            "inputs": [_fingerprint(path) for path in self.input_files()],
            "models": [
                {**version.label, "sha256": version.checksum}
                for version in map(models.resolve, self.model_references())
            ],
        }
        stored = self.train(models, progress)
        stored.provenance |= provenance
        return to_bytes(stored), Outcome(notes=stored.notes)

    def run(self, outputs: Mapping[str, BinaryIO], models: Models, progress: Progress) -> Outcome:
        model_file, outcome = self.build(models, progress)
        return outcome.model_copy(update={"model_file": model_file})


def explain_faults(faults: Iterable[Mapping[str, Any]], place: Callable[[tuple[Any, ...]], str]) -> str:
    """Pydantic's errors as one message, without the values, which may be whole genomes."""
    lines = [
        ": ".join(filter(None, [place(fault["loc"])[:200], fault["msg"].removeprefix("Value error, ")]))
        for fault in faults
    ]
    return "; ".join(lines[:5]) + (f"; and {len(lines) - 5:,} more" if len(lines) > 5 else "")


def replace_paths(value: Any, replace: Callable[[Path], object]) -> Any:
    if isinstance(value, Path):
        return replace(value)
    if isinstance(value, dict):
        return {key: replace_paths(item, replace) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [replace_paths(item, replace) for item in value]
    return value


def _fingerprint(path: Path) -> dict[str, str | None]:
    if not path.is_file():  # A pipe can be read only once, and that is the task's turn.
        return {"name": path.name, "sha256": None}
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}
