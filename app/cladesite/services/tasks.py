"""A task is something that runs both as a command and as a job.

Its fields are the command's flags and the job's keys, and its docstring is the command's help. To add one,
derive it from `OutputTask` or `TrainingTask` and list it in `kinds.py`. `--help` imports every task, so
their modules import NumPy, the registry and the rest only inside functions.
"""

from __future__ import annotations

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cladesite import __version__
from cladesite.options import UNTIL_USED, Option, Options, option_in
from cladesite.progress import Progress

if TYPE_CHECKING:
    from cladesite.modelfile import StoredModel
    from cladesite.services.models import Models

MAIN_OUTPUT = "output"
"""The name of the data that a command writes to standard output or to `-o`."""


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


class Task(Options):
    model_config = UNTIL_USED
    subject: ClassVar[str] = ""
    """The command's second word, for tasks that share a `kind`: `evaluate splice`."""
    model_kind: ClassVar[Literal["splice", "localization"]]
    """Of the model that it stores, if it can store one."""

    kind: str

    @classmethod
    def tag(cls) -> str:
        return f"{cls.model_fields['kind'].default} {cls.subject}".strip()

    @classmethod
    def options(cls) -> dict[str, Option]:
        fields = cls.model_fields.items()
        return {name: option_in(field.metadata) or Option("") for name, field in fields if name != "kind"}

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        return {key: value for key, value in keys.items() if value is not None or key not in cls.model_fields}

    def input_files(self) -> list[Path]:
        found: dict[Path, Path] = {}
        replace_paths(self.model_dump(), lambda path: found.setdefault(path, path))
        return list(found)

    def with_files(self, locate: Callable[[Path], Path]) -> Self:
        return self.model_validate(replace_paths(self.model_dump(exclude_unset=True), locate))

    def output_files(self) -> dict[str, str]:
        """The outputs that it writes, each with the name that a job gives its file."""
        return {}

    def model_references(self) -> list[str]:
        """The stored models that it reads, which are always named by `model` or `base`."""
        return [reference for key in ("model", "base") if (reference := getattr(self, key, None))]

    @property
    def saved_as(self) -> str | None:
        """The model that it adds a version to, which is always named by `name` or `save_as`."""
        return getattr(self, "name", getattr(self, "save_as", None))

    def check_name(self, models: Models) -> None:
        if self.saved_as is not None:
            models.check_name(self.saved_as, self.model_kind)

    def provenance(self, models: Models) -> dict[str, Any]:
        """What a new model records of its origin. Neither its name nor the thread count is part of that."""
        options = self.model_dump(exclude={"kind", "name", "save_as", "threads"}, exclude_defaults=True)
        return {
            "software": f"cladesite {__version__}",
            "options": replace_paths(options, lambda path: path.name),
            "inputs": [_fingerprint(path) for path in self.input_files()],
            "models": [
                {**version.label, "sha256": version.checksum}
                for version in map(models.resolve, self.model_references())
            ],
        }

    def run(self, outputs: Mapping[str, BinaryIO], models: Models, progress: Progress) -> Outcome:
        """`outputs` has a stream for each of `output_files`."""
        raise NotImplementedError


class OutputTask(Task):
    """Writes data: to standard output or a file for a command, and to a stored file for a job."""

    @property
    @abstractmethod
    def output_name(self) -> str:
        """The name of a job's output file, such as sites.tsv."""

    @abstractmethod
    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        """Each further output that was asked for comes as one more argument, named like its field."""

    def output_files(self) -> dict[str, str]:
        further = {name: each.output for name, each in self.options().items() if each.output}
        return {MAIN_OUTPUT: self.output_name} | {
            name: further[name] for name in further if getattr(self, name)
        }

    def run(self, outputs: Mapping[str, BinaryIO], models: Models, progress: Progress) -> Outcome:
        return self.write(models=models, progress=progress, **outputs)


class TrainingTask(Task):
    name: Annotated[str, Option("The model to add a version to.")]

    @abstractmethod
    def train(self, models: Models, progress: Progress) -> StoredModel: ...

    def run(self, outputs: Mapping[str, BinaryIO], models: Models, progress: Progress) -> Outcome:
        from cladesite.modelfile.archive import to_bytes

        provenance = self.provenance(models)
        stored = self.train(models, progress)
        stored.provenance |= provenance
        return Outcome(notes=stored.notes, model_file=to_bytes(stored))


def write_figures(rows: list[dict[str, Any]], output: BinaryIO, **more: Any) -> Outcome:
    """A table of figures goes to the output, and into a job's result too."""
    from cladesite.formats.tsv import write_tsv

    write_tsv(rows, output)
    return Outcome.model_validate({"rows": rows, **more})


def replace_paths(value: Any, replace: Callable[[Path], object]) -> Any:
    if isinstance(value, Path):
        return replace(value)
    if isinstance(value, dict):
        return {key: replace_paths(item, replace) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [replace_paths(item, replace) for item in value]
    return value


def _fingerprint(path: Path) -> dict[str, str | None]:
    if not path.is_file():  # A pipe can be read only once, and the task needs it.
        return {"name": path.name, "sha256": None}
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}
