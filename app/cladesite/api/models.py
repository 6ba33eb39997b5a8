"""The registry over REST."""

from typing import Annotated

from fastapi import Body, Path, Response, UploadFile
from pydantic import Field

from cladesite.api.routing import CurrentWorkspace, download, example, new_router
from cladesite.modelfile.archive import SUFFIX, check_file_size
from cladesite.options import Options
from cladesite.registry.versions import ModelSummary, VersionDetails
from cladesite.services.tasks import ModelLabel

router = new_router("models")

Name = Annotated[str, Path(pattern="^[^@]+$", openapi_examples=example("eukaryotes"))]
OwnName = Annotated[str, Path(pattern="^[^@]+$", openapi_examples=example("my-model"))]
Tag = Annotated[str, Path(description="A version's number, or an alias.", openapi_examples=example("1"))]
Alias = Annotated[str, Path(openapi_examples=example("production"))]


class AliasTarget(Options):
    version: int = Field(ge=1)


@router.get("/models")
def list_models(workspace: CurrentWorkspace) -> list[ModelSummary]:
    return workspace.models.summaries()


@router.get("/models/{name}")
def get_model(name: Name, workspace: CurrentWorkspace) -> ModelSummary:
    """A model's versions and aliases."""
    return workspace.models.summary(name)


@router.get("/models/{name}/versions/{version}")
def get_version(name: Name, version: Tag, workspace: CurrentWorkspace) -> VersionDetails:
    """A version's members with their held-out metrics, and its notes, settings, provenance and structure."""
    return workspace.models.details(f"{name}@{version}")


@router.get("/models/{name}/versions/{version}/export", **download("application/zip"))
def export_version(name: Name, version: Tag, workspace: CurrentWorkspace) -> Response:
    """The model file."""
    found = workspace.models.resolve(f"{name}@{version}")
    headers = {"Content-Disposition": f'attachment; filename="{found.name}{SUFFIX}"'}
    return Response(workspace.models.export(found), headers=headers, media_type="application/zip")


@router.post("/models/{name}/versions", status_code=201)
def import_version(name: OwnName, file: UploadFile, workspace: CurrentWorkspace) -> ModelLabel:
    """Add an exported model file as a new version."""
    source = file.filename or "The upload"
    check_file_size(file.size or 0, source)
    return ModelLabel(**workspace.models.import_file(name, file.file.read(), source).label)


@router.put("/models/{name}/aliases/{alias}")
def set_alias(
    name: Name,
    alias: Alias,
    target: Annotated[AliasTarget, Body(openapi_examples=example({"version": 1}))],
    workspace: CurrentWorkspace,
) -> ModelLabel:
    """Point `name@alias` at a version. Every replica follows at its next request."""
    return ModelLabel(**workspace.models.set_alias(f"{name}@{target.version}", alias).label)


@router.delete("/models/{name}/aliases/{alias}", status_code=204)
def delete_alias(name: Name, alias: Alias, workspace: CurrentWorkspace) -> None:
    workspace.models.remove_alias(name, alias)


@router.delete("/models/{name}/versions/{version}", status_code=204)
def delete_version(name: OwnName, version: Tag, workspace: CurrentWorkspace) -> None:
    """Jobs already submitted, and models built on this one, are not affected."""
    workspace.models.delete(f"{name}@{version}")


@router.delete("/models/{name}", status_code=204)
def delete_model(name: OwnName, workspace: CurrentWorkspace) -> None:
    """Delete every version."""
    workspace.models.delete_all(name)
