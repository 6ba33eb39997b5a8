"""Tells from a job's JSON which task it is."""

import operator
from functools import reduce
from typing import Annotated, Any

from pydantic import Discriminator, Tag

from cladesite.services.kinds import TASKS
from cladesite.services.tasks import Task

TASK_BY_TAG = {task.tag(): task for task in TASKS}
for _task in TASKS:
    _task.model_rebuild()  # Now, and not in several of a server's threads at once.
_KINDS = {tag: task.model_fields["kind"].default for tag, task in TASK_BY_TAG.items()}


def task_tag(request: Any) -> str | None:
    """Of the tasks that share the request's `kind`, the first that knows the most of its keys."""
    if isinstance(request, Task):
        return request.tag()
    tags = [tag for tag, kind in _KINDS.items() if isinstance(request, dict) and request.get("kind") == kind]
    return max(tags, key=lambda tag: len(TASK_BY_TAG[tag].model_fields.keys() & request.keys()), default=None)


AnyTask: Any = Annotated[
    reduce(operator.or_, (Annotated[task, Tag(tag)] for tag, task in TASK_BY_TAG.items())),
    Discriminator(
        task_tag,
        custom_error_type="unknown_kind",
        custom_error_message="A job is an object whose `kind` is one of "
        + ", ".join(dict.fromkeys(_KINDS.values())),
    ),
]


def parse_task(request: dict[str, Any]) -> Task:
    return TASK_BY_TAG[task_tag(request) or ""].model_validate(request)
