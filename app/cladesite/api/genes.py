"""Predicting genes."""

from fastapi import Response
from pydantic import BaseModel, Field

from cladesite.api.routing import CurrentWorkspace, json_response, new_router
from cladesite.api.splice import NodeAnswer
from cladesite.services.gene_finding import GeneQuery
from cladesite.services.splice_scan import Strand

router = new_router("predict")


class Exon(BaseModel):
    start: int = Field(description="From 1 on the forward strand.")
    end: int = Field(description="Inclusive.")


class CodingExon(Exon):
    phase: int = Field(description="The bases before its first whole codon, as in GFF3.")


class Transcript(BaseModel):
    id: str
    probability: float = Field(description="That its coding exons are exactly right.")
    lacks_start: bool
    lacks_stop: bool = Field(description="Cut off by a gap or by the end of the sequence.")
    exons: list[Exon]
    cds: list[CodingExon] = Field(description="With the stop codon.")
    protein: str


class Gene(Exon):
    id: str
    strand: Strand
    transcripts: list[Transcript] = Field(description="The likeliest comes first.")


class SequenceGenes(BaseModel):
    id: str
    genes: list[Gene]


class GeneAnswer(NodeAnswer):
    adapted: bool = Field(description="Whether that node first learnt these sequences.")
    genetic_code: int
    results: list[SequenceGenes]


@router.post("/predict/genes", response_model=GeneAnswer)
def predict_genes(query: GeneQuery, workspace: CurrentWorkspace) -> Response:
    """Find the protein-coding genes on both strands of each sequence."""
    return json_response(query.answer(workspace.models))
