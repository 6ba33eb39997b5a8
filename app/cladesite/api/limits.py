"""Bounds the size of request bodies, and keeps large requests from holding up small ones."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
from pydantic import ByteSize
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cladesite.api.helpers import answer_in_helper, replay
from cladesite.api.problems import problem
from cladesite.api.routing import LARGE_BODY
from cladesite.settings import Settings

HELPED_BODY = 2 * 2**20
"""Parsing and validating more than this would hold the GIL for long enough to delay other requests."""
STALL_SECONDS = 20
_UPLOADS = re.compile(r"/files|/models/[^/]+/versions")


class BodyLimits:
    """Large requests and previews take turns in a lane, which leaves a core and memory for the rest.

    A request joins the lane only once all of it is on disk, so a slow sender delays nobody.
    """

    def __init__(self, app: ASGIApp, settings: Settings, helpers: bool) -> None:
        self._app = app
        self._settings = settings
        self._helpers = helpers
        self._lane = anyio.Semaphore(min(8, max(1, (os.cpu_count() or 1) - 1)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        upload, preview = bool(_UPLOADS.fullmatch(scope["path"])), scope["path"] == "/previews"
        limit = self._settings.max_upload_size if upload else self._settings.max_request_size
        headers, size = Headers(scope=scope), 0
        if (declared := int(headers.get("content-length", 0))) > limit:
            return await problem(413, _too_large(limit, upload))(scope, receive, send)

        async def receive_counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > limit:
                raise HTTPException(413, _too_large(limit, upload))
            return message

        if upload or not (preview or declared > LARGE_BODY or "transfer-encoding" in headers):
            return await self._app(scope, receive_counted, send)
        with suppress(ClientDisconnect):
            try:
                with TemporaryDirectory() as folder:
                    with (body := Path(folder, "body")).open("wb") as spool:
                        async for part in _promptly(Request(scope, receive_counted).stream()):
                            spool.write(part)
                    if preview or size > LARGE_BODY:
                        helped = self._helpers and (preview or size > HELPED_BODY)
                        await self._in_lane(scope, body, helped, receive, send)
                    else:
                        await self._app(scope, replay(body), send)
            except HTTPException as refusal:
                await problem(refusal.status_code, refusal.detail)(scope, receive, send)
            except OSError as error:
                await problem(503, f"The server cannot store the request: {error.strerror}.")(
                    scope, receive, send
                )
        return None

    async def _in_lane(self, scope: Scope, body: Path, helped: bool, receive: Receive, send: Send) -> None:
        """If the client leaves, its place in the lane is given up and its helper process is ended."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        async def watch_client() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            waiting.cancel()

        waiting, watcher = anyio.CancelScope(), asyncio.create_task(watch_client())
        try:
            with waiting:
                async with self._lane:
                    if helped:
                        answer = await answer_in_helper(scope, body)
                    else:
                        await self._app(scope, replay(body), keep)
        finally:
            watcher.cancel()
        # The answer is sent outside the lane, so a slow reader delays nobody either.
        if helped and not waiting.cancel_called:
            await answer(scope, receive, send)
        for message in messages:
            await send(message)


async def _promptly(parts: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    while True:
        with anyio.move_on_after(STALL_SECONDS) as waiting:
            part = await anext(parts, None)
        if waiting.cancelled_caught:
            raise HTTPException(408, f"No part of the body came for {STALL_SECONDS} seconds.")
        if part is None:
            return
        yield part


def _too_large(limit: ByteSize, upload: bool) -> str:
    size = limit.human_readable(separator=" ")
    if upload:
        return f"The upload is past the limit of {size} (CLADESITE_MAX_UPLOAD_SIZE). It may be compressed."
    return (
        f"The request is past the limit of {size} (CLADESITE_MAX_REQUEST_SIZE). "
        "Upload the data with POST /files, and submit a job."
    )
