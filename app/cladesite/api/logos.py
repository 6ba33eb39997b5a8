"""Sequence logos over REST."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from cladesite.api.models import Name, Tag
from cladesite.api.routing import CurrentWorkspace, example, new_router
from cladesite.services.logos import node_logos

router = new_router("models")

Organism = Annotated[str, Query(max_length=300, openapi_examples=example("Arabidopsis thaliana"))]


class Logo(BaseModel):
    start: int = Field(description="The first position, counted from the cut; 0 is the base after it.")
    weights: list[list[float]] = Field(description="What A, C, G and T at each position add to the margin.")


@router.get("/models/{name}/versions/{version}/logos")
def get_logos(name: Name, version: Tag, organism: Organism, workspace: CurrentWorkspace) -> dict[str, Logo]:
    """What the donor and acceptor models of a tip or clade look for."""
    logos = node_logos(workspace.models, f"{name}@{version}", organism)
    return {kind: Logo(**logo) for kind, logo in logos.items()}
