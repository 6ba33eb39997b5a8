"""Every module of routes."""

from fastapi import APIRouter

from cladesite.api import files, models, monitoring, splice

ROUTERS: list[APIRouter] = [splice.router, models.router, files.router, monitoring.router]
