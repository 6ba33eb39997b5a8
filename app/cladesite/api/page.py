"""The web page and its files."""

import mimetypes

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from cladesite.services.examples import example_file
from cladesite.web.assets import STATIC, plotly_script, security_policy

router = APIRouter(include_in_schema=False)

_OWN_FILES = StaticFiles(directory=STATIC)
_HEADERS = {
    "Content-Security-Policy": security_policy("'self'") + "; frame-ancestors 'self'",
    "Referrer-Policy": "no-referrer",
    # The browser asks each time whether a file changed, so that an upgrade never mixes old and new modules.
    "Cache-Control": "no-cache",
}

mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which no browser runs.


@router.api_route("/", methods=["GET", "HEAD"])
async def page(request: Request) -> Response:
    return await _file(_OWN_FILES, "index.html", request)


@router.get("/static/plotly.js")
async def plotting_library(request: Request) -> Response:
    script = plotly_script()
    return await _file(StaticFiles(directory=script.parent), script.name, request)


@router.get("/static/example/{name:path}")
def example(name: str) -> Response:
    return Response(example_file(name), headers=_HEADERS, media_type="text/plain")


@router.get("/static/{name:path}")
async def static_file(name: str, request: Request) -> Response:
    return await _file(_OWN_FILES, name, request)


async def _file(folder: StaticFiles, name: str, request: Request) -> Response:
    response = await folder.get_response(name, request.scope)
    response.headers.update(_HEADERS)
    return response
