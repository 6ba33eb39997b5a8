"""Every module of routes."""

from fastapi import APIRouter

from cladesite.api import files, genes, jobs, localization, logos, models, monitoring, page, previews, splice

ROUTERS: list[APIRouter] = [
    splice.router,
    genes.router,
    localization.router,
    models.router,
    logos.router,
    files.router,
    previews.router,
    jobs.router,
    monitoring.router,
    page.router,
]
