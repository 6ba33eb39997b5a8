"""Uploads and job outputs over REST."""

from typing import Annotated
from urllib.parse import quote

from fastapi import Path, Response, UploadFile
from fastapi.responses import StreamingResponse

from cladesite.api.routing import CurrentWorkspace, Limit, Offset, download, example, new_router
from cladesite.registry.files import StoredFile
from cladesite.services.workspace import Workspace

router = new_router("files")

FileId = Annotated[str, Path(openapi_examples=example("FILE_ID"))]


@router.post("/files", status_code=201)
def upload_file(file: UploadFile, workspace: CurrentWorkspace) -> StoredFile:
    """Store a file for jobs to read, plain or compressed. Jobs name it by its id."""
    return workspace.files.add(file.filename or "", file.file)


@router.get("/files")
def list_files(workspace: CurrentWorkspace, limit: Limit = 1000, offset: Offset = 0) -> list[StoredFile]:
    """Uploads and job outputs, newest first."""
    return workspace.files.newest(limit, offset)


@router.get("/files/{file_id}")
def get_file(file_id: FileId, workspace: CurrentWorkspace) -> StoredFile:
    return workspace.files.get(file_id)


@router.get("/files/{file_id}/content", **download("application/octet-stream"))
def download_file(file_id: FileId, workspace: CurrentWorkspace) -> Response:
    return file_response(workspace.files.get(file_id), workspace)


@router.delete("/files/{file_id}", status_code=204)
def delete_file(file_id: FileId, workspace: CurrentWorkspace) -> None:
    """Jobs already submitted still read it."""
    workspace.files.delete(file_id)


def file_response(file: StoredFile, workspace: Workspace) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(file.name, safe='')}",
        "Content-Length": str(file.size),
    }
    return StreamingResponse(
        workspace.files.read(file), headers=headers, media_type="application/octet-stream"
    )
