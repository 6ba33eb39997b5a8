"""Every module of routes."""

from fastapi import APIRouter

from cladesite.api import files, jobs, localization, models, monitoring, splice

ROUTERS: list[APIRouter] = [
    splice.router,
    localization.router,
    models.router,
    files.router,
    jobs.router,
    monitoring.router,
]
