"""What to train. Light to import."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from cladesite.errors import UsageError
from cladesite.stacking.plan import (
    ROW_KEEPING_LEARNERS,
    TABLE_LEARNERS,
    GeneralizerName,
    LearnerName,
    Level1Input,
    Plan,
    PlannedMember,
    Sampling,
    Split,
)

ATTRIBUTES, INTERACTIONS, SEQUENCE, EMBEDDING = "attributes", "interactions", "sequence", "embedding"
Recipe = Literal["auto", "carroll-cha"]
EsmSize = Literal["8M", "35M", "150M", "650M"]

_LEARNERS_BY_VIEW: dict[str, tuple[LearnerName, ...]] = {
    ATTRIBUTES: TABLE_LEARNERS,
    INTERACTIONS: ("logistic",),
    SEQUENCE: ("logistic", "kernel-ridge", "perceptron"),
    EMBEDDING: ("logistic",),
}
_LEARNERS_OF_ALL_VIEWS: tuple[LearnerName, ...] = ("logistic", "kernel-ridge", "perceptron")
_RECORDS_FOR_BOOSTING = 5000
"""Boosting doubles the time to train, so it joins only for many proteins with no other evidence."""
_PAPER_LEARNERS: tuple[LearnerName, ...] = ("network", "tree", "nearest-match", "hybrid")
_PLANS = {
    "auto": Plan(()),
    "carroll-cha": Plan((), (("bayes", "network", "tree"),), "half", level1_input="classes", calibrate=False),
}


@dataclass(frozen=True)
class LocalizationSettings:
    """An option left empty follows the recipe."""

    recipe: Recipe = "auto"
    classes: Sequence[str] = ()
    multi_label: bool = False
    learners: Sequence[LearnerName] = ()
    generalizers: Sequence[Sequence[GeneralizerName]] = ()
    """Those of level 1, then of level 2, and so on."""
    split: Split | None = None
    sampling: Sampling | None = None
    level1_input: Level1Input | None = None
    folds: int = 5
    parameters_only: bool = False
    """Store no training row, gene name or label, so that the model can be shared."""
    esm: EsmSize | None = None
    seed: int = 0

    def plan(self, views: Sequence[str], records: int) -> Plan:
        """Each view gets learners of its own, and further learners read all views together."""
        chosen = tuple(dict.fromkeys(self.learners)) or _PAPER_LEARNERS * (self.recipe == "carroll-cha")
        members = [PlannedMember(each, (v,)) for v in views for each in chosen or _LEARNERS_BY_VIEW[v]]
        if len(views) > 1:
            members += [PlannedMember(learner, tuple(views)) for learner in chosen or _LEARNERS_OF_ALL_VIEWS]
        if not chosen and list(views) == [SEQUENCE] and records >= _RECORDS_FOR_BOOSTING:
            members.append(PlannedMember("boosting", (SEQUENCE,)))
        if self.parameters_only:
            if keeping := [learner for learner in self.learners if learner in ROW_KEEPING_LEARNERS]:
                raise UsageError(f"{keeping[0]} stores training rows, which --parameters-only forbids.")
            members = [m for m in members if m.learner not in ROW_KEEPING_LEARNERS]
        recipe = _PLANS[self.recipe]
        return replace(
            recipe,
            members=tuple(members),
            levels=tuple(tuple(dict.fromkeys(level)) for level in self.generalizers) or recipe.levels,
            split=self.split or recipe.split,
            sampling=self.sampling or recipe.sampling,
            level1_input=self.level1_input or recipe.level1_input,
            folds=self.folds,
            multi_label=self.multi_label,
            seed=self.seed,
        )
