"""Which answers are uncertain, and what the user should know about the evidence."""

from collections.abc import Iterator

import numpy as np

from cladesite.errors import listing
from cladesite.formats.proteins import is_ordinary_protein
from cladesite.localization.features.table import AttributeEncoder
from cladesite.localization.records import Record
from cladesite.localization.settings import ATTRIBUTES, FAMILIES, INTERACTIONS, SEQUENCE, TERMINUS
from cladesite.stacking.stack import Outputs

LEAST_GAIN = 0.25
"""An answer is uncertain unless its probability is this much of the way from the class's prior to 1."""


def doubts(
    records: list[Record],
    probabilities: np.ndarray,
    priors: np.ndarray,
    present: Outputs,
    unfamiliar: np.ndarray,
) -> list[str]:
    """For each answer, the first reason to mark it uncertain, or nothing."""
    prior = priors[probabilities.argmax(1)]
    doubtful = probabilities.max(1) < np.maximum(0.5, prior + LEAST_GAIN * (1 - prior))
    # No training protein is like a short peptide or a run of X, so their probabilities mean little.
    ordinary = np.array([is_ordinary_protein(record.sequence) for record in records]) & (SEQUENCE in present)
    grounded = ordinary | present.get(ATTRIBUTES, False) | present.get(INTERACTIONS, False)
    reasons = {
        "not a eukaryote": np.array([bool(each.organism.objection) for each in records])
        & (TERMINUS in present),
        "unlike the training records": unfamiliar,
        "too little evidence": ~grounded,
        "low probability": doubtful,
    }
    return np.select(list(reasons.values()), list(reasons), "").tolist()


def coverage_notes(
    encoder: AttributeEncoder | None, records: list[Record], present: Outputs
) -> Iterator[str]:
    """What the records hold that the model cannot use, and what they lack that it expects."""
    columns = dict.fromkeys(name for record in records for name in record.attributes)
    used = {name: attribute.name for name in columns if encoder and (attribute := encoder.find(name))}
    placing = {record.organism.column for record in records}
    unused = [name[:80] for name in columns if name not in used and name not in placing]
    if SEQUENCE not in present and any(record.sequence for record in records):
        unused.append("the sequences")
    if INTERACTIONS not in present and any(record.interactions for record in records):
        unused.append("the interactions")
    if unused:
        yield f"The model does not use {listing(unused)}."
    if encoder and present[ATTRIBUTES].any():
        filled = set(used.values())
        # Among a few records, a sparse column may be empty by chance.
        empty = [
            a for a in encoder.attributes if a.name not in filled and (1 - a.filled) ** len(records) < 0.1
        ]
        if estimated := [a.name for a in empty if a.type == "number" or a.usually_filled]:
            yield f"Empty in every record, and so estimated from the other columns: {listing(estimated)}."
        if sparse := [a.name for a in empty if a.name not in estimated]:
            yield f"Empty in every record, though the model learnt from them: {listing(sparse)}."
    if blind := np.count_nonzero(~np.any(list(present.values()), axis=0)):
        kinds = listing(name for name in present if name not in (TERMINUS, FAMILIES))
        yield (
            f"Records with none of the model's evidence ({kinds}), which get the training "
            f"shares of the classes and are marked uncertain: {blind:,}."
        )
