"""Tells from a job's JSON which task it is."""

import operator
from functools import reduce
from typing import Annotated, Any

from pydantic import Discriminator, Tag

from cladesite.services.kinds import TASKS
from cladesite.services.tasks import Task

_KINDS = [task.model_fields["kind"].default for task in TASKS]


def task_tag(kind: Any, keys: Any) -> str:
    """`evaluate` and `compare` serve both kinds of model; only for localization do they read `records`."""
    if _KINDS.count(kind) > 1:
        return f"{kind} localization" if "records" in keys else f"{kind} splice"
    return str(kind)


def _tag_of(value: Any) -> str | None:
    keys = dict(value) if isinstance(value, Task) else value
    return task_tag(keys.get("kind"), keys) if isinstance(keys, dict) else None


TASK_BY_TAG = {task_tag(kind, task.model_fields): task for kind, task in zip(_KINDS, TASKS, strict=True)}

AnyTask: Any = Annotated[
    reduce(operator.or_, (Annotated[task, Tag(tag)] for tag, task in TASK_BY_TAG.items())),
    Discriminator(
        _tag_of,
        custom_error_type="unknown_kind",
        custom_error_message=f"A job is an object whose `kind` is one of {', '.join(dict.fromkeys(_KINDS))}",
    ),
]


def parse_task(request: dict[str, Any]) -> Task:
    return TASK_BY_TAG[task_tag(request["kind"], request)].model_validate(request)
