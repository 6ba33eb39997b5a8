"""Accuracy on the fixed split: `python -m benchmarks.splice_accuracy [split|fragments|fifty|left-out]...`."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import starmap

import numpy as np

from benchmarks.common import print_table
from benchmarks.fixed_split import TREE, Figures, graded, parts
from benchmarks.fragments import fragment_rows, intron_class_rows
from cladesite.splice.loading.genome import Genome
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.model import SpliceModel
from cladesite.splice.scanning.node_choice import choose_node
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.svm.settings import SvmSettings
from cladesite.splice.training import train_splice

AUGUSTUS_SPECIES = (
    "Apis", "Arabidopsis", "Caenorhabditis", "Drosophila", "Homo", "Mus", "Plasmodium_falciparum",
    "Schizosaccharomyces", "Ustilago",
)  # fmt: skip


@cache
def trained(introns: int | None = None, method: str = "hierarchical") -> SpliceModel:
    return train_splice(list(parts(introns)[0].values()), TREE, SpliceSettings(SvmSettings(method=method)))


def on_test(model: SpliceModel, organism: str, context: bool = True, node: str | None = None) -> Figures:
    return graded(model.scanner(node or model.resolve(organism), context), parts()[1][organism])


def with_mean(rows: Iterator[tuple]) -> Iterator[tuple]:
    seen = []
    for organism, *figures in rows:
        seen.append(figures)
        yield organism.replace("_", " "), *(f"{figure:.3f}" for figure in figures)
    yield "**Mean**", *(f"**{mean:.3f}**" for mean in np.mean(seen, axis=0))


def split() -> None:
    figures = {tip: on_test(trained(), tip) for tip in TREE.tips}
    rows = ((tip, on_test(trained(), tip, False).auprc, *own) for tip, own in figures.items())
    print_table(
        ["Organism", "auPRC, site models", "auPRC", "F1", "Summed probability / true"], with_mean(rows)
    )
    nine = [own.f1 for tip, own in figures.items() if tip.startswith(AUGUSTUS_SPECIES)]
    calibrated = sum(0.8 <= own.expected_over_true <= 1.25 for own in figures.values())
    print(f"F1 on the {len(nine)} AUGUSTUS organisms: {np.mean(nine):.3f}")
    print(f"Summed probability within 0.8 to 1.25 of the true count: {calibrated} of {len(figures)}\n")


def fragments() -> None:
    test = parts()[1]
    print_table(
        ["Input", "auPRC, site models", "auPRC", "F1, site models", "F1"], fragment_rows(trained(), test)
    )
    header = [
        "Introns",
        "Sites",
        "Recall at 0.5, site models",
        "Recall at 0.5",
        "At 0.05, site models",
        "At 0.05",
    ]
    print_table(header, intron_class_rows(trained(), test))


def fifty() -> None:
    def alone(tip: str) -> SpliceModel:
        return train_splice([parts(50)[0][tip]])

    def row(title: str, model_for: Callable[[str], SpliceModel]) -> tuple[str, ...]:
        models = {tip: model_for(tip) for tip in TREE.tips}
        means = (
            np.mean([on_test(own, tip, on).auprc for tip, own in models.items()]) for on in (False, True)
        )
        return title, *(f"{mean:.3f}" for mean in means)

    methods = {
        "Hierarchical": lambda tip: trained(50),
        "Plain, with one level 1 for all": lambda tip: trained(50, "plain"),
        "Each organism trained alone": alone,
    }
    print_table(["50 introns each", "auPRC, site models", "auPRC"], starmap(row, methods.items()))


def with_junctions(genome: Genome, count: int) -> Genome:
    drawn = np.sort(np.random.default_rng(0).permutation(len(genome.introns))[:count])
    return replace(genome, introns=[genome.introns[row] for row in drawn], transcripts=[])


def left_out() -> None:
    train, test = parts()

    def row(tip: str) -> tuple:
        base = train_splice([genome for name, genome in train.items() if name != tip], TREE)
        chosen = choose_node(base, spread_sample(test[tip].contigs))
        adapted, grafted = (
            train_splice([with_junctions(train[tip], count)], base=base) for count in (0, 100)
        )
        borrowed = on_test(base, tip).auprc, on_test(base, tip, node=chosen).auprc
        return tip, *borrowed, on_test(adapted, tip).auprc, *on_test(grafted, tip)[::2]

    header = [
        "Left out",
        "Its ancestor",
        "Node chosen",
        "Self-trained",
        "100 junctions",
        "Summed probability / true",
    ]
    print_table(header, with_mean(map(row, TREE.tips)))


SECTIONS = {"split": split, "fragments": fragments, "fifty": fifty, "left-out": left_out}

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
