"""Every task that can be submitted as a job."""

from cladesite.services.tasks import Task

TASKS: list[type[Task]] = []
