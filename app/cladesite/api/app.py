"""Puts the REST interface together."""

from fastapi import FastAPI

import cladesite
from cladesite.api import problems
from cladesite.api.routers import ROUTERS
from cladesite.services.workspace import Workspace


def create_app(workspace: Workspace) -> FastAPI:
    app = FastAPI(
        title="cladesite",
        summary=cladesite.__doc__,
        version=cladesite.__version__,
        responses=problems.documented(),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workspace = workspace
    problems.handle_failures(app)
    for router in ROUTERS:
        app.include_router(router)
    return app
