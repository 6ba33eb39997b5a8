"""Every module of routes."""

from fastapi import APIRouter

from cladesite.api import files, jobs, models, monitoring, splice

ROUTERS: list[APIRouter] = [splice.router, models.router, files.router, jobs.router, monitoring.router]
