"""Tables 3 to 5 of Carroll and Cha beside ours, and their future work: python -m benchmarks.stacking_paper"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.common import print_table
from benchmarks.localization_data import COMMONEST_CLASSES, KDD_GENES, kdd_test
from cladesite.evaluation.paired import contrast
from cladesite.localization.loading import load_dataset
from cladesite.localization.model import LocalizationModel
from cladesite.localization.settings import LocalizationSettings
from cladesite.localization.training import train_localization
from cladesite.localization.training.assessment import Assessment, evaluate
from cladesite.stacking.stack import STACK

SEEDS, FUTURE_SEEDS = 20, 5
RECIPE = LocalizationSettings("carroll-cha", COMMONEST_CLASSES)
LEVEL0 = [f"{learner}:attributes" for learner in ("network", "tree", "nearest-match", "hybrid")]
LEVEL1 = [f"{learner}:level1" for learner in ("network", "tree", "bayes")]
TABLE_3 = {
    ("random", "validation"): (65.8, 72.2, 73.8, 71.3),
    ("random", "test"): (64.7, 65.1, 70.6, 71.3),
    ("equal", "validation"): (62.9, 61.7, 64.9, 62.3),
    ("equal", "test"): (66.9, 59.6, 65.1, 61.8),
}
TABLE_4 = {"random": (71.27, 71.64, 72.00), "equal": (65.82, 67.64, 70.18)}
TABLE_5 = {
    ("random", LEVEL0[0]): ((-1.65, 0.050), (-1.74, 0.041), (-1.83, 0.033)),
    ("random", LEVEL0[2]): ((-0.19, 0.426), (-0.28, 0.389), (-0.38, 0.353)),
    ("equal", LEVEL0[0]): ((0.27, 0.607), (-0.18, 0.428), (-0.83, 0.204)),
}
CROSS_VALIDATED = replace(RECIPE, split="folds")
ON_PROBABILITIES = replace(CROSS_VALIDATED, level1_input="probabilities")
FUTURE_WORK = {
    "The paper's recipe": RECIPE,
    "Majority vote for level 1": replace(RECIPE, generalizers=[["vote"]]),
    "Bayes with support pruning": replace(RECIPE, generalizers=[["pruned-bayes"]]),
    "Equal sampling without its weights": replace(RECIPE, sampling="equal-unweighted"),
    "Cross-validated stacking": CROSS_VALIDATED,
    "... with probabilities as level-1 input": ON_PROBABILITIES,
    "... and a logistic generalizer": replace(ON_PROBABILITIES, generalizers=[["logistic"]]),
    "... or a convex one": replace(ON_PROBABILITIES, generalizers=[["convex"]]),
    "... or a convex level 2 over the paper's three": replace(
        ON_PROBABILITIES, generalizers=[["bayes", "network", "tree"], ["convex"]]
    ),
    "All 15 classes, cross-validated": replace(CROSS_VALIDATED, classes=()),
}

Runs = list[tuple[LocalizationModel, Assessment]]


def runs_of(settings: LocalizationSettings, seeds: int) -> Runs:
    training, test = load_dataset(KDD_GENES), kdd_test()
    models = (train_localization(training, replace(settings, seed=seed)) for seed in range(seeds))
    return [(model, evaluate(model, test)) for model in models]


def accuracies(runs: Runs, member: str, part: str = "test") -> np.ndarray:
    if part == "test":
        return 100 * np.array([assessment.right(member).mean() for _, assessment in runs])
    members = (each for model, _ in runs for each in model.members if each.name == member)
    return 100 * np.array([each.metrics["accuracy"] for each in members])


def spread(values: np.ndarray) -> str:
    return f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"


def beside(values: np.ndarray, published: float) -> str:
    """Bold where the mean is more than 4 points from the paper's figure."""
    mark = "**" if abs(values.mean() - published) > 4 else ""
    return f"{mark}{spread(values)}{mark} ({published:.1f})"


def table_5(runs: dict[str, Runs]) -> Iterator[list[str]]:
    for (sampling, member), published in TABLE_5.items():
        for generalizer, (z, p) in zip(LEVEL1, published, strict=True):
            tests = [contrast(each.right(member), each.right(generalizer)) for _, each in runs[sampling]]
            _, zs, ps, mcnemar_ps = zip(*tests, strict=True)
            figures = f"{np.mean(zs):.2f} ± {np.std(zs, ddof=1):.2f} ({z})", f"{np.median(ps):.3f} ({p:.3f})"
            yield [sampling, short(member), short(generalizer), *figures, f"{np.median(mcnemar_ps):.3f}"]


def short(member: str) -> str:
    return member.partition(":")[0]


def main() -> None:
    runs = {"random": runs_of(RECIPE, SEEDS), "equal": runs_of(replace(RECIPE, sampling="equal"), SEEDS)}
    print(f"Table 3. Level 0, % right: mean ± SD over {SEEDS} seeds (the paper's).\n")
    print_table(
        ["Sampling", "Set", *map(short, LEVEL0)],
        (
            [sampling, part, *map(beside, (accuracies(runs[sampling], m, part) for m in LEVEL0), published)]
            for (sampling, part), published in TABLE_3.items()
        ),
    )
    print("Table 4. Level 1, % right on the test set.\n")
    print_table(
        ["Sampling", *map(short, LEVEL1)],
        (
            [sampling, *map(beside, (accuracies(runs[sampling], m) for m in LEVEL1), published)]
            for sampling, published in TABLE_4.items()
        ),
    )
    print("Table 5. Does level 1 beat level 0? z is negative where it leads; p is the median over seeds.\n")
    print_table(["Sampling", "Level 0", "Level 1", "z", "p", "McNemar's p"], table_5(runs))
    print(f"The paper's future work: mean ± SD over {FUTURE_SEEDS} seeds.\n")
    print_table(
        ["Method", "Test set, % right"],
        (
            (name, spread(accuracies(runs_of(each, FUTURE_SEEDS), STACK)))
            for name, each in FUTURE_WORK.items()
        ),
    )


if __name__ == "__main__":
    main()
