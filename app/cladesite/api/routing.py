"""What every module of routes uses."""

from typing import Annotated, Any

import orjson
from fastapi import Depends, Request, Response

from cladesite.services.workspace import Workspace


async def _workspace(request: Request) -> Workspace:  # As a coroutine, it costs no trip to a thread.
    return request.app.state.workspace


CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]


def json_response(content: Any) -> Response:
    """Skips FastAPI's check of the answer. Takes NumPy values, and ready JSON as an `orjson.Fragment`."""
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


def example(value: Any) -> dict[str, Any]:
    """For the `openapi_examples` of a parameter or a body."""
    return {"example": {"value": value}}
