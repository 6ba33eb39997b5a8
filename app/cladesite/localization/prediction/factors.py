"""What the reasons for an answer consist of. Light to import."""

from dataclasses import dataclass
from typing import Literal, get_args

Peptide = Literal["none", "signal", "mitochondrial", "plastid", "thylakoid"]
PEPTIDES: tuple[Peptide, ...] = get_args(Peptide)


@dataclass
class Vote:
    """What one kind of evidence says alone."""

    view: str
    localization: str
    probability: float


@dataclass
class Factor:
    """Its `effect` is the answer's probability, less what it would be without this."""

    kind: Literal["attribute", "partner", "homologue", "sequence", "peptide", "membrane", "family"]
    name: str
    value: str
    effect: float = 0.0


@dataclass
class Reasons:
    votes: list[Vote]
    factors: list[Factor]
    """The largest effects first."""

    def __str__(self) -> str:
        votes = (f"{vote.view}: {vote.localization} {vote.probability:.2f}" for vote in self.votes)
        factors = (f"{factor.name} = {factor.value} ({factor.effect:+.2f})" for factor in self.factors)
        return "; ".join([*votes, *factors])
