"""Every module of routes."""

from fastapi import APIRouter

from cladesite.api import models

ROUTERS: list[APIRouter] = [models.router]
