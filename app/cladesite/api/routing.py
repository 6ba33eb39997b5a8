"""What every module of routes uses."""

from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError

from cladesite.errors import UsageError
from cladesite.options import explain_faults
from cladesite.services.workspace import Workspace

LARGE_BODY = 256 * 2**10
_MOST_FAULTS = 1000


async def _workspace(request: Request) -> Workspace:  # As a coroutine, it costs no trip to a thread.
    return request.app.state.workspace


CurrentWorkspace = Annotated[Workspace, Depends(_workspace)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]


class _StrictJsonRequest(Request):
    parse_large: Callable[[bytes], Any]

    async def json(self) -> Any:
        """orjson is faster than the standard parser, and refuses NaN, lone surrogates and endless nesting."""
        body = await self.body()
        return (
            await run_in_threadpool(self.parse_large, body) if len(body) > LARGE_BODY else orjson.loads(body)
        )


class _StrictJsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            strict = _StrictJsonRequest(request.scope, request.receive)
            strict.parse_large = self._validate
            return await handle(strict)

        return handle_strictly

    @cached_property
    def _body_type(self) -> TypeAdapter[Any]:
        assert self.body_field
        return TypeAdapter(self.body_field.field_info.rebuild_annotation())

    def _validate(self, body: bytes) -> Any:
        """FastAPI would do this on the event loop, and would describe every one of a million faults."""
        try:
            return self._body_type.validate_python(orjson.loads(body))
        except ValidationError as error:
            if (count := error.error_count()) > _MOST_FAULTS:  # Lists stop at their first fault.
                raise UsageError(f"The request has {count:,} unknown keys or other faults.") from None
            raise UsageError(
                explain_faults(error.errors(), lambda place: ".".join(map(str, place)))
            ) from None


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
