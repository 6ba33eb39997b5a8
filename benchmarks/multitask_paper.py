"""The multitask paper's table, and the six window sets. Run by `python -m benchmarks.papers`."""

import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import toy_data
from benchmarks.common import print_table
from benchmarks.fixed_split import SPLICE, TREE, parts
from benchmarks.site_examples import WEIGHTED_DEGREE, drawn_examples
from cladesite.evaluation.intervals import mean_interval
from cladesite.evaluation.ranking import auroc, average_precision
from cladesite.formats.tables import read_table
from cladesite.splice.dna import KINDS
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.svm.defaults import default_kernel
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.fitting import fit_site_svms
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import SiteSvms
from cladesite.splice.svm.settings import SvmSettings
from cladesite.splice.training.windows import train_from_windows
from cladesite.splice.training.windows.table import read_windows

METHODS = ("plain", "union", "multikernel", "pairwise", "hierarchical")
PAPER_TOY = (0.655, 0.673, 0.696, 0.693, 0.695)
PAPER_SPLICING = (0.469, 0.505, 0.545, 0.532, 0.563)
TOY_SEEDS, WINDOW_SEEDS = 10, 5
GENOME_SEEDS = range(5, 10)
CROSS_VALIDATED = {"cost", "relief", "reach", "ridge"}
WINDOW_SETS = SPLICE / "benchmarks"


def mean_over_tasks(metric: Callable, svms: SiteSvms, test: SiteExamples) -> float:
    parts = {name: test.take(test.organism == number) for number, name in enumerate(test.organisms)}
    return np.mean(
        [metric(own.labels, svms.scorer(name).score_windows(own.windows)) for name, own in parts.items()]
    )


def print_methods(names: Iterable[str], figures: np.ndarray, published: Iterable[float]) -> None:
    """`figures` has a row for each method and a column for each seed."""
    print_table(
        ["Method", "The paper", "Ours", "Over Plain", "Over Union"],
        (
            [
                name,
                paper,
                *(f"{mean_interval(values):.3f}" for values in (own, own - figures[0], own - figures[1])),
            ]
            for name, paper, own in zip(names, published, figures, strict=True)
        ),
    )


def toy() -> None:
    figures = np.empty((len(METHODS), TOY_SEEDS))
    for seed in range(TOY_SEEDS):
        random = np.random.default_rng(seed)
        matrices = toy_data.mutated_matrices(random)
        training, test = (toy_data.draw_examples(matrices, count, random) for count in (100, 5_000))
        for row, method in enumerate(METHODS):
            settings = SvmSettings(method, "coordinate", cost="cv")
            svms = fit_site_svms(toy_data.KERNEL, training, toy_data.TREE, settings, seed)
            figures[row, seed] = mean_over_tasks(auroc, svms, test)
    print(f"Toy data: auROC, mean and 95% interval over {TOY_SEEDS} seeds.\n")
    print_methods(METHODS, figures, PAPER_TOY)


def genome_table(title: str, kernels: list[SiteKernel]) -> None:
    """Settings are cross-validated on the first seed's training donors, and kept for the other fits."""
    names = [*METHODS, "hierarchical, no relief"]
    figures = np.zeros((len(names), len(GENOME_SEEDS)))
    settings = [SvmSettings(method, cost="cv") for method in METHODS]
    for (kind, kernel), (column, seed) in product(enumerate(kernels), enumerate(GENOME_SEEDS)):
        training, test = (
            drawn_examples(part, kind, kernel, count, 100, seed)
            for part, count in zip(parts(), (10_000, 6_000), strict=True)
        )
        fitted = []
        for row, own in enumerate(settings):
            fitted.append(fit_site_svms(kernel, training, TREE, own, seed))
            chosen = fitted[-1].details(TREE.tips[0])
            settings[row] = replace(own, **{key: chosen[key] for key in chosen.keys() & CROSS_VALIDATED})
        fitted.append(fit_site_svms(kernel, training, TREE, replace(settings[-1], relief=0), seed))
        figures[:, column] += [
            mean_over_tasks(average_precision, svms, test) / len(kernels) for svms in fitted
        ]
    print(f"Shared genomes at 1:100, {title}: auPRC, mean and 95% interval over {len(GENOME_SEEDS)} seeds.\n")
    print_methods(names, figures, [*PAPER_SPLICING, PAPER_SPLICING[-1]])
    costs = ", ".join(f"{own.method} {own.cost}" for own in settings)
    print(f"Costs: {costs}. Relief: {settings[-1].relief}\n")


def genomes() -> None:
    standard = replace(WEIGHTED_DEGREE, position_weights=(1.0,) * len(WEIGHTED_DEGREE.position_weights))
    genome_table("the standard weighted-degree kernel", [standard] * len(KINDS))
    genome_table("the same with position weights", [WEIGHTED_DEGREE] * len(KINDS))
    genome_table("the default kernel", [default_kernel(kind, SvmSettings()) for kind in range(len(KINDS))])


def window_accuracies(path: Path, folder: Path) -> tuple[list[float], np.ndarray]:
    """Each seed's held-out accuracy on the training rows, and which test rows are called right."""
    table = read_table(path)
    for split in ("train", "test"):
        rows = (f"{label}\t{text}\n" for own, label, text in zip(*table.columns, strict=True) if own == split)
        (folder / split).write_text("label\tsequence\n" + "".join(rows))
    models = [
        train_from_windows(folder / "train", settings=SpliceSettings(seed=seed))
        for seed in range(WINDOW_SEEDS)
    ]
    # The classes are equal in size, so recall and precision give the accuracy.
    held_out = [(1 + m.metrics["recall"] * (2 - 1 / m.metrics["precision"])) / 2 for m in models]
    ((kind, aligned),) = read_windows(folder / "test").kinds.items()
    level0, node = models[0].level0, models[0].tree.root
    test, (slope, intercept) = (
        aligned.for_kernel(level0.svms[kind].kernel),
        level0.nodes[node].site_line[kind],
    )
    return held_out, (
        slope * level0.svms[kind].scorer(node).score_windows(test.windows) + intercept > 0
    ) == test.labels


def windows() -> None:
    def rows(folder: Path) -> Iterator[list[str]]:
        with (WINDOW_SETS / "published.tsv").open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                name = f"{row['dataset']}_{row['site']}"
                if (path := WINDOW_SETS / f"{name}.tsv.gz").exists():
                    ours = (
                        mean_interval(100 * np.array(values)) for values in window_accuracies(path, folder)
                    )
                    yield [
                        name,
                        f"{100 * float(row['value']):.1f}",
                        *(f"{interval:.2f}" for interval in ours),
                    ]

    print("Window sets: % right with default settings, and 95% intervals over seeds and over test rows.\n")
    with TemporaryDirectory() as folder:
        header = ["Set", "EnsembleSplice, 5-fold CV", "Ours, 4-fold CV on training rows", "Ours, test rows"]
        print_table(header, rows(Path(folder)))
