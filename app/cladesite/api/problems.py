"""Every failure as an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from cladesite.errors import CladesiteError
from cladesite.logs import log
from cladesite.options import explain_faults

MEDIA_TYPE = "application/problem+json"
OUT_OF_MEMORY = "This request needs more memory than the server has. Send less at a time, or submit a job."


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(
    status: int, detail: str, title: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    document = Problem(title=title or HTTPStatus(status).phrase, status=status, detail=detail)
    retry = {"Retry-After": "2"} if status == HTTPStatus.SERVICE_UNAVAILABLE else {}
    return Response(orjson.dumps(document.model_dump()), status, {**retry, **(headers or {})}, MEDIA_TYPE)


def documented() -> dict[int | str, dict[str, Any]]:
    """The failures of every operation, for its OpenAPI entry."""
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    return {
        "4XX": {"description": "The request was refused; `detail` names the cause.", "content": content},
        503: {"description": "The database or the storage is away; try again.", "content": content},
    }


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(CladesiteError)
    async def expected(request: Request, error: CladesiteError) -> Response:
        if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            log.warning("unavailable", cause=str(error))
        return problem(error.status, str(error), error.title)

    app.add_exception_handler(MemoryError, lambda request, error: problem(413, OUT_OF_MEMORY))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        # FastAPI wraps whatever is raised while it reads a body.
        if isinstance(error.__cause__, CladesiteError):
            return await expected(request, error.__cause__)
        if isinstance(error.__cause__, MemoryError):
            return problem(413, OUT_OF_MEMORY)
        if isinstance(error.__cause__, OSError):
            return problem(503, f"The server cannot store the upload: {error.__cause__.strerror}.")
        return problem(error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return problem(
                400, f"The body is not JSON: {first['ctx']['error']}, at character {first['loc'][1]}."
            )
        if isinstance(error.body, bytes):
            return problem(415, "Send the body as JSON, with the header Content-Type: application/json.")
        detail = explain_faults(error.errors(), lambda place: ".".join(map(str, place[1:] or place)))
        return problem(422, detail, "Bad options")
