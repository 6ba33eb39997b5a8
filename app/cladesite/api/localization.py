"""Predicting where proteins are."""

from fastapi import Response
from pydantic import BaseModel, Field

from cladesite.api.routing import CurrentWorkspace, json_response, new_router
from cladesite.localization.prediction.factors import Peptide, Reasons
from cladesite.services.localization_serving import LocalizationQuery
from cladesite.services.tasks import ModelLabel

router = new_router("predict")


class RecordResult(BaseModel):
    id: str
    localization: str = Field(description="Always the likeliest class.")
    probability: float
    probabilities: dict[str, float]
    uncertain: bool = Field(description="The evidence is too thin, or too unlike that of training.")
    doubt: str | None = Field(None, description="Why the answer is uncertain.")
    unknown_values: list[str] = Field(description="Values unlike those of training, which were passed over.")
    locations: list[str] | None = Field(None, description="From a multi-label model.")
    peptide: Peptide | None = Field(None, description="The targeting peptide, from a sequence.")
    cleavage: int | None = Field(None, description="The peptide's last residue, counted from 1.")
    membrane: float | None = Field(None, description="The probability that the protein is in a membrane.")
    training_label: list[str] | None = Field(
        None, description="The known locations, if training saw the record."
    )
    reasons: Reasons | None = None
    model: ModelLabel = Field(description="The model that answered for this record.")


class LocalizationAnswer(BaseModel):
    model: ModelLabel = Field(description="The model that answered for the first record.")
    results: list[RecordResult]
    notes: list[str]


@router.post("/predict/localization", response_model=LocalizationAnswer)
def predict_localization(query: LocalizationQuery, workspace: CurrentWorkspace) -> Response:
    """Give each record the probability of each location, from whatever evidence it has."""
    return json_response(query.answer(workspace.models))
