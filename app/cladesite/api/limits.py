"""Bounds the size of request bodies, and how many large ones are worked on at once."""

import os
import re

from anyio import Semaphore, fail_after
from pydantic import ByteSize
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cladesite.api.problems import problem
from cladesite.settings import Settings

LARGE_BODY = 256 * 2**10
STALL_SECONDS = 20
_UPLOADS = re.compile(r"/files|/models/[^/]+/versions")


class BodyLimits:
    """Large JSON requests queue in a lane of their own, which leaves a core and memory for small ones."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._large_lane = Semaphore(min(8, max(1, (os.cpu_count() or 1) - 1)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        upload = _UPLOADS.fullmatch(scope["path"])
        limit = self._settings.max_upload_size if upload else self._settings.max_request_size
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            return await problem(413, _too_large(limit, bool(upload)))(scope, receive, send)
        size, in_lane = 0, False

        async def receive_counted() -> Message:
            nonlocal size, in_lane
            message = await (_promptly(receive) if in_lane else receive())
            size += len(message.get("body", b""))
            if size > limit:
                raise HTTPException(413, _too_large(limit, bool(upload)))
            if size > LARGE_BODY and not upload and not in_lane:
                await self._large_lane.acquire()
                in_lane = True
            return message

        try:
            return await self._app(scope, receive_counted, send)
        finally:
            if in_lane:
                self._large_lane.release()


async def _promptly(receive: Receive) -> Message:
    """A client that stalls must not keep its place in the lane."""
    try:
        with fail_after(STALL_SECONDS):
            return await receive()
    except TimeoutError:
        raise HTTPException(408, f"No part of the body came for {STALL_SECONDS} seconds.") from None


def _too_large(limit: ByteSize, upload: bool) -> str:
    size = limit.human_readable(separator=" ")
    if upload:
        return f"The upload is past the limit of {size} (CLADESITE_MAX_UPLOAD_SIZE). It may be compressed."
    return (
        f"The request is past the limit of {size} (CLADESITE_MAX_REQUEST_SIZE). "
        "Upload the data with POST /files, and submit a job."
    )
