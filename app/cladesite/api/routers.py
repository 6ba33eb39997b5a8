"""Every module of routes."""

from fastapi import APIRouter

from cladesite.api import files, models, monitoring

ROUTERS: list[APIRouter] = [models.router, files.router, monitoring.router]
