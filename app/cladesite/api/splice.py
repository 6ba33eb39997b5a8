"""Predicting splice sites, and the effect of variants on them."""

from typing import Any
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field, create_model

from cladesite.api.routing import CurrentWorkspace, json_response, new_router
from cladesite.services.splice_scan import SpliceQuery, Strand
from cladesite.services.splice_training import SiteKind
from cladesite.services.splice_variants import VariantQuery
from cladesite.services.tasks import ModelLabel
from cladesite.splice.outputs import FILE_NAMES
from cladesite.splice.outputs.augustus import hints_config
from cladesite.splice.variants import FIELDS

router = new_router("predict")

_FILE = "application/octet-stream"


class Site(BaseModel):
    position: int = Field(description="The intron base at the cut, from 1 on the forward strand.")
    strand: Strand
    kind: SiteKind
    score: float = Field(description="The natural log-odds of the probability.")
    probability: float


class Intron(BaseModel):
    start: int
    end: int
    strand: Strand
    probability: float


class SequenceResult(BaseModel):
    id: str
    sites: list[Site]
    introns: list[Intron] = []
    explanations: list[dict[str, Any]] = []


class NodeAnswer(BaseModel):
    model: ModelLabel
    organism: str = Field(description="The node of the model's tree that served.")
    notes: list[str]


class SpliceAnswer(NodeAnswer):
    results: list[SequenceResult]


class _Allele(BaseModel):
    id: str | None
    sequence: str
    position: int
    ref: str
    alt: str
    reason: str | None = Field(description="Why the allele has no scores.")
    event: str | None = Field(description="The largest change: AG, AL, DG or DL.")
    strand: Strand | None
    site: int | None = Field(description="The position of that change's site.")


_SCORES: dict[str, Any] = {name: (int if name.startswith("DP") else float) | None for name in FIELDS}
AlleleResult = create_model("AlleleResult", __base__=_Allele, **_SCORES)


class VariantAnswer(NodeAnswer):
    results: list[AlleleResult]  # type: ignore[valid-type]


@router.post("/predict/splice", response_model=SpliceAnswer, responses={200: {"content": {_FILE: {}}}})
def predict_splice(query: SpliceQuery, workspace: CurrentWorkspace) -> Response:
    """List the donors and acceptors on both strands of each sequence."""
    if query.format == "json":
        return json_response(query.answer(workspace.models))
    file, served = query.download(workspace.models)
    headers = {
        "Content-Disposition": f'attachment; filename="{FILE_NAMES[query.format]}"',
        "Cladesite-Model": str(served.version),
        "Cladesite-Organism": quote(served.scanner.node),
    }
    return Response(file, media_type=_FILE, headers=headers)


@router.get("/predict/splice/hints.cfg", response_class=PlainTextResponse)
def get_hints_config() -> str:
    """The file for AUGUSTUS's --extrinsicCfgFile, which goes with the hints format."""
    return hints_config()


@router.post("/predict/variants", response_model=VariantAnswer)
def predict_variants(query: VariantQuery, workspace: CurrentWorkspace) -> Response:
    """Score each allele for the gain and loss of nearby donors and acceptors."""
    return json_response(query.answer(workspace.models))
