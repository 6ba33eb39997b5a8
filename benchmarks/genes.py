"""Genes on `chromosomes/test`, by whole commands with the starter, which never saw those sequences.

python -m benchmarks.genes [accuracy] [evidence] [check] [augustus] [large]

`augustus` takes half an hour, and needs AUGUSTUS on PATH.
"""

import csv
import filecmp
import gzip
import shutil
import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.chromosomes import CHROMOSOMES, TESTED, graded, junction_file
from benchmarks.commands import Bench, Cost, bench, write_fasta
from benchmarks.common import print_table
from cladesite.evaluation.ranking import auroc
from cladesite.formats.annotation import gaps, read_annotation
from cladesite.formats.fasta import read_fasta

TEST = CHROMOSOMES / "test"
AUGUSTUS_SPECIES = {
    "Arabidopsis_thaliana": "arabidopsis",
    "Caenorhabditis_elegans": "caenorhabditis",
    "Drosophila_melanogaster": "fly",
    "Homo_sapiens": "human",
    "Plasmodium_falciparum": "pfalciparum",
    "Schizosaccharomyces_pombe": "schizosaccharomyces_pombe",
}
WITH_JUNCTIONS = "Arabidopsis_thaliana", "Drosophila_melanogaster", "Caenorhabditis_elegans"
LONG_INTRON, FEW_READS = 25_000, 5
Row = tuple[object, ...]


def annotate(run: Bench, organism: str, options: str = "") -> Cost:
    fasta = TEST / f"{organism}.fa.gz"
    return run.cladesite(f"annotate '{fasta}' --organism {organism} --threads 1 -o genes.gff3 {options}")


def f1(run: Bench, organism: str, predicted: str = "genes.gff3") -> np.ndarray:
    figures = graded("score-genes", TEST / f"{organism}.gff3.gz", run.folder / predicted)
    return np.array([figures["gene_f1"], figures["exon_f1"]])


def shown(values: np.ndarray) -> list[str]:
    return [f"{value:.3f}" for value in values]


def coding_exons(path) -> list[tuple[str, tuple[tuple[int, int], ...]]]:
    return [
        (
            own.contig,
            tuple(
                (max(a, own.coding[0]), min(b, own.coding[1]))
                for a, b in own.exons
                if a < own.coding[1] and b > own.coding[0]
            ),
        )
        for own in read_annotation(path).transcripts
        if own.coding
    ]


def accuracy(run: Bench) -> Iterator[Row]:
    yield "Organism", "Gene F1", "Exon F1", "Mean probability", "Exactly right", "Introns over 25 kb found"
    means, pooled = [], []
    for organism in TESTED:
        annotate(run, organism)
        means.append(f1(run, organism))
        real, found = set(coding_exons(TEST / f"{organism}.gff3.gz")), coding_exons(run.folder / "genes.gff3")
        rows = (line.split("\t") for line in (run.folder / "genes.gff3").read_text().splitlines())
        chances = [float(row[5]) for row in rows if row[2:3] == ["mRNA"]]
        pooled.append(np.column_stack([chances, [own in real for own in found]]))
        long, called = (
            {(contig, gap) for contig, exons in own for gap in gaps(exons) if gap[1] - gap[0] > LONG_INTRON}
            for own in (real, found)
        )
        long_ones = f"{len(long & called)} of {len(long)}, with {len(called - long)} false" if long else ""
        yield organism, *shown(means[-1]), *shown(pooled[-1].mean(axis=0)), long_ones
    every = np.vstack(pooled)
    yield "Mean", *shown(np.mean(means, axis=0)), "", "", ""
    for low, high in ((0, 0.3), (0.3, 0.6), (0.6, 0.9), (0.9, 1.1)):
        own = every[(low <= every[:, 0]) & (every[:, 0] < high)]
        yield f"{len(own):,} transcripts from {low}", "", "", *shown(own.mean(axis=0)), ""


def evidence(run: Bench) -> Iterator[Row]:
    yield "Organism", "Evidence", "Gene F1", "Exon F1"
    means = []
    for organism in WITH_JUNCTIONS:
        annotate(run, organism, f"--junctions '{junction_file('test', organism)}'")
        means.append(f1(run, organism))
        yield organism, "Junctions", *shown(means[-1])
    yield "Mean", "Junctions", *shown(np.mean(means, axis=0))
    organism = WITH_JUNCTIONS[0]
    annotate(run, organism, f"--alignments '{CHROMOSOMES}/evidence/test/{organism}.miniprot.gff.gz'")
    yield organism, "A. arenosa's proteins", *shown(f1(run, organism))


def check(run: Bench) -> Iterator[Row]:
    yield (
        "Organism",
        "Annotated kept",
        "Untranslated kept",
        "Others kept",
        "auROC at 5 reads or fewer",
        "By reads",
    )
    for organism in WITH_JUNCTIONS:
        files = f"'{junction_file('test', organism)}' --genome '{TEST}/{organism}.fa.gz'"
        run.cladesite(f"check {files} --organism {organism} -o checked.tsv")
        annotation = TEST / f"{organism}.gff3.gz"
        known = {
            (own.contig, gap) for own in read_annotation(annotation).transcripts for gap in gaps(own.exons)
        }
        coding = {(contig, gap) for contig, exons in coding_exons(annotation) for gap in gaps(exons)}
        rows = list(csv.DictReader((run.folder / "checked.tsv").read_text().splitlines(), delimiter="\t"))
        introns = [(row["sequence"], (int(row["start"]) - 1, int(row["end"]))) for row in rows]
        annotated, in_frame = (np.array([own in wanted for own in introns]) for wanted in (known, coding))
        kept = np.array([row["verdict"] == "likely" for row in rows])
        probability, reads = (
            np.array([float(row[key] or 0) for row in rows]) for key in ("probability", "reads")
        )
        shares = (
            f"{kept[own].mean():.1%}" if own.any() else ""
            for own in (annotated, annotated & ~in_frame, ~annotated)
        )
        few = reads <= FEW_READS
        yield organism, *shares, *shown([auroc(annotated[few], own[few]) for own in (probability, reads)])


def augustus(run: Bench) -> Iterator[Row]:
    yield "Organism", "Our CPU seconds", "Its CPU seconds", "Times", "Its gene F1", "Its exon F1"
    costs = []
    for organism, species in AUGUSTUS_SPECIES.items() if shutil.which("augustus") else ():
        ours = annotate(run, organism, "--proteins proteins.faa").cpu
        (run.folder / "genome.fa").write_bytes(gzip.decompress((TEST / f"{organism}.fa.gz").read_bytes()))
        options = f"--species={species} --softmasking=0 --sample=0 --stopCodonExcludedFromCDS=false"
        its = run.run(f"augustus {options} genome.fa", "augustus.gtf").cpu
        costs.append((ours, its))
        yield (
            organism,
            f"{ours:.1f}",
            f"{its:.0f}",
            f"{its / ours:.0f}",
            *shown(f1(run, organism, "augustus.gtf")),
        )
    if costs:
        ours, its = np.sum(costs, axis=0)
        yield "All six", f"{ours:.1f}", f"{its:.0f}", f"{its / ours:.0f}", "", ""


def mutated_copies(bases: int, rng: np.random.Generator) -> Iterator[bytes]:
    """Human chromosomes again and again, with one base in 20 changed, so that the copies are no repeats."""
    while True:
        for part in ("train", "test"):
            letters = np.frombuffer(
                next(read_fasta(CHROMOSOMES / part / "Homo_sapiens.fa.gz")).letters, np.uint8
            )
            for start in range(0, len(letters), 6_000_000):
                piece = letters[start : start + min(6_000_000, bases)].copy()
                changed = rng.integers(0, len(piece), len(piece) // 20)
                piece[changed] = rng.choice(np.frombuffer(b"ACGT", np.uint8), len(changed))
                yield piece.tobytes()
                if not (bases := bases - len(piece)):
                    return


def large(run: Bench) -> Iterator[Row]:
    yield "Genome", "Threads", "Seconds", "CPU seconds", "Peak memory"
    rng = np.random.default_rng(0)
    for title, sizes, counts in (("250 Mb", [250], [1]), ("1 Gb", [250, *[125] * 6], [1, 2])):
        write_fasta(
            run.folder / "large.fa",
            ((f"chr{n}", mutated_copies(size * 10**6, rng)) for n, size in enumerate(sizes)),
        )
        for threads in counts:
            cost = run.cladesite(
                f"annotate large.fa --organism human --threads {threads} -o {threads}.gff3 --proteins p.faa"
            )
            yield title, threads, f"{cost.seconds:.0f}", f"{cost.cpu:.0f}", cost.memory
    if not filecmp.cmp(run.folder / "1.gff3", run.folder / "2.gff3", shallow=False):
        raise AssertionError("One thread and two gave different genes.")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (accuracy, evidence, check, augustus, large)}
    with bench() as run:
        annotate(run, "Plasmodium_falciparum")  # Compiles the kernels.
        for name in sys.argv[1:] or sections:
            rows = sections[name](run)
            print_table(next(rows), rows)
