"""What to stack, and how. Light to import."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

LearnerName = Literal[
    "logistic",
    "perceptron",
    "wide-perceptron",
    "kernel-ridge",
    "neighbours",
    "extra-trees",
    "random-forest",
    "boosting",
    "network",
    "tree",
    "nearest-match",
    "hybrid",
]
GeneralizerName = Literal[
    "convex", "log-linear", "logistic", "perceptron", "vote", "network", "tree", "bayes", "pruned-bayes"
]
Sampling = Literal["random", "equal", "equal-unweighted"]
Split = Literal["folds", "half"]
Level1Input = Literal["probabilities", "classes"]

TABLE_LEARNERS: tuple[LearnerName, ...] = (
    "logistic",
    "kernel-ridge",
    "neighbours",
    "extra-trees",
    "perceptron",
)
"""A diverse set for a table of anything."""
ROW_KEEPING_LEARNERS = ("kernel-ridge", "neighbours", "nearest-match")
"""Their parameters are training rows."""
SCALE_SENSITIVE_LEARNERS = ("logistic", "perceptron", "wide-perceptron", "kernel-ridge", "neighbours")


class PlannedMember(NamedTuple):
    learner: LearnerName
    views: tuple[str, ...]
    """It reads these views side by side, and abstains on a row that lacks one."""

    @property
    def name(self) -> str:
        return f"{self.learner}:{'+'.join(self.views)}"


@dataclass(frozen=True)
class Plan:
    members: tuple[PlannedMember, ...]
    levels: tuple[tuple[GeneralizerName, ...], ...] = (("convex",),)
    """The generalizers of level 1, level 2 and so on. The first of the last level answers."""
    split: Split = "folds"
    """With `half`, level 0 learns from one half of the rows and level 1 from the other."""
    folds: int = 5
    sampling: Sampling = "random"
    level1_input: Level1Input = "probabilities"
    calibrate: bool = True
    multi_label: bool = False
    seed: int = 0
