"""What every module of routes uses."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.routing import APIRoute

from cladesite.services.workspace import Workspace


async def _workspace(request: Request) -> Workspace:  # As a coroutine, it costs no trip to a thread.
    return request.app.state.workspace


CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]


class _StrictJsonRequest(Request):
    async def json(self) -> Any:
        """Faster than the standard parser, and refuses NaN, lone surrogates and bottomless nesting."""
        return orjson.loads(await self.body())


class _StrictJsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictJsonRequest(request.scope, request.receive))

        return handle_strictly


def new_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], route_class=_StrictJsonRoute)


def json_response(content: Any) -> Response:
    """Skips FastAPI's check of the answer. Takes NumPy values, and ready JSON as an `orjson.Fragment`."""
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")


def example(value: Any) -> dict[str, Any]:
    """For the `openapi_examples` of a parameter or a body."""
    return {"example": {"value": value}}


def download(media_type: str) -> dict[str, Any]:
    """The options of a route that answers with a file."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}
