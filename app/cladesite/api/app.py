"""Puts the REST interface together."""

from fastapi import FastAPI, Security
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.types import Lifespan

import cladesite
from cladesite.api import problems
from cladesite.api.access import AccessControl
from cladesite.api.limits import BodyLimits
from cladesite.api.monitoring import RequestMonitor
from cladesite.api.routers import ROUTERS
from cladesite.services.workspace import Workspace


def create_app(
    workspace: Workspace, lifespan: Lifespan[FastAPI] | None = None, helpers: bool = False
) -> FastAPI:
    """With `helpers`, heavy requests go to other processes, whose settings are the environment's."""
    app = create_routes(workspace, lifespan)
    # The last one added meets a request first.
    app.add_middleware(BodyLimits, workspace.settings, helpers)
    app.add_middleware(AccessControl, workspace.settings)
    app.add_middleware(RequestMonitor)
    return app


def create_routes(workspace: Workspace, lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    settings = workspace.settings
    app = FastAPIOffline(
        title="cladesite",
        summary=cladesite.__doc__,
        version=cladesite.__version__,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        generate_unique_id_function=lambda route: route.name,
        responses=problems.documented(),
        # This only lets /docs ask for the key; `AccessControl` checks it.
        dependencies=[Security(HTTPBearer(auto_error=False))] if settings.api_key else [],
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
    )
    app.state.workspace = workspace
    app.state.warm = False
    problems.handle_failures(app)
    for router in ROUTERS:
        app.include_router(router)
    return app
