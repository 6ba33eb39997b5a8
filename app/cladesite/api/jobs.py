"""Jobs over REST."""

from typing import Annotated

from fastapi import Body, Header, Path, Response

from cladesite.api.files import file_response
from cladesite.api.routing import CurrentWorkspace, Limit, Offset, download, example, new_router
from cladesite.registry.jobs import Job, Status
from cladesite.services.parsing import TASK_BY_TAG, AnyTask

router = new_router("jobs")

JobId = Annotated[str, Path(openapi_examples=example("JOB_ID"))]
OutputName = Annotated[str, Path(openapi_examples=example("output"))]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=200, description="A repeated request with the same key makes no second job."),
]
_EXAMPLES: dict = {
    tag: {"value": request}
    for tag, task in TASK_BY_TAG.items()
    for request in task.model_json_schema()["examples"]
}


@router.post("/jobs", status_code=202)
def submit_job(
    task: Annotated[AnyTask, Body(openapi_examples=_EXAMPLES)],
    workspace: CurrentWorkspace,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """A job's keys are its command's flags, with underscores, and it names files by their ids.

    The examples use the files that `cladesite example DIR` writes: upload each, and put its id for its path.
    """
    job = workspace.jobs.submit(task, idempotency_key)
    response.headers["Location"] = f"/jobs/{job.id}"
    return job


@router.get("/jobs")
def list_jobs(
    workspace: CurrentWorkspace, status: Status | None = None, limit: Limit = 1000, offset: Offset = 0
) -> list[Job]:
    """Newest first."""
    return workspace.jobs.newest(status, limit, offset)


@router.get("/jobs/{job_id}")
def get_job(job_id: JobId, workspace: CurrentWorkspace) -> Job:
    return workspace.jobs.get(job_id)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: JobId, workspace: CurrentWorkspace) -> Job:
    """End a queued or running job. It registers nothing."""
    return workspace.jobs.cancel(job_id)


@router.get("/jobs/{job_id}/output", **download("application/octet-stream"))
def download_output(job_id: JobId, workspace: CurrentWorkspace) -> Response:
    """What the same command would write to standard output."""
    return file_response(workspace.jobs.output(job_id), workspace)


@router.get("/jobs/{job_id}/outputs/{name}", **download("application/octet-stream"))
def download_named_output(job_id: JobId, name: OutputName, workspace: CurrentWorkspace) -> Response:
    """A further output that the job asked for. Its `result.outputs` lists them."""
    return file_response(workspace.jobs.output(job_id, name), workspace)
