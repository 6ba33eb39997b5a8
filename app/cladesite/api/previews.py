"""Previews of uploaded files over REST."""

from typing import Annotated

from fastapi import Body

from cladesite.api.routing import CurrentWorkspace, new_router
from cladesite.services.localization_training import EXAMPLE_RECORDS
from cladesite.services.previews import AnyReading, Preview, preview
from cladesite.services.splice_training import EXAMPLE_GENOMES

router = new_router("files")

_READINGS: dict[str, dict] = {
    "genome": EXAMPLE_GENOMES[0],
    "tree": {"tree": "tree.nwk", "organisms": ["Alpha prima"]},
    "table": {"records": "genes.csv"},
    "records": EXAMPLE_RECORDS,
}
_EXAMPLES: dict = {kind: {"value": {"kind": kind, **keys}} for kind, keys in _READINGS.items()}


@router.post("/previews")
def preview_files(
    reading: Annotated[AnyReading, Body(openapi_examples=_EXAMPLES)], workspace: CurrentWorkspace
) -> Preview:
    """Show how training would read uploaded files: what it finds in them, and what it leaves out.

    The examples use the files that `cladesite example DIR` writes: upload each, and put its id for its path.
    """
    return preview(reading, workspace.files)
