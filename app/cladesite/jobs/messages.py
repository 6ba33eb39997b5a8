"""What a worker and a job's process tell each other, as JSON lines."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from cladesite.registry.storage import Written
from cladesite.registry.versions import Version

MODEL_FILE = "model"
"""Where in its scratch folder a training job leaves the model."""


class Assignment(BaseModel):
    job_id: str
    request: dict[str, Any]
    file_names: dict[str, str]
    """By file id."""
    models: dict[str, Version]
    """By reference."""
    output_ids: dict[str, str]
    """File ids, by the name of the output."""
    scratch: Path


class Ending(BaseModel):
    verdict: Literal["succeeded", "failed", "crashed", "interrupted"]
    """A crash is no fault of the request, so the job is tried again."""
    cause: str = ""
    result: dict[str, Any] = {}
    outputs: dict[str, Written] = {}
    model_name: str | None = None
    """Set if the job left a model in its scratch folder."""


class Report(BaseModel):
    done: float = 0
    step: str = "Starting"
    ending: Ending | None = None
