"""Variant scoring: agreement with Vex-seq's measurements, and speed on a whole-genome VCF.

python -m benchmarks.variants [vexseq] [speed]
"""

import csv
import gzip
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.commands import Bench, bench, real_dna, write_fasta
from benchmarks.common import SHARED, print_table
from cladesite.evaluation.intervals import bootstrap_interval
from cladesite.example.genomes import reverse_complement

VARIANTS, GENOME_BASES = 500_000, 50_000_000


class Minigene(NamedTuple):
    """An exon with its flanks and one variant, on the forward strand; offsets count from 0."""

    name: str
    letters: str
    exon: tuple[int, int]
    at: int
    row: dict[str, str]


def minigenes(split: str) -> Iterator[Minigene]:
    with gzip.open(SHARED / "data/splice/variants/vexseq.tsv.gz", "rt") as file:
        for number, row in enumerate(csv.DictReader(file, delimiter="\t")):
            letters, start, stop = row["ref_seq"], int(row["exon_start0"]), int(row["exon_end0"])
            if row["strand"] == "-":
                letters, start, stop = reverse_complement(letters), len(letters) - stop, len(letters) - start
            at = int(row["pos_hg19"]) - int(row["exon_start_hg19"]) + start
            if row["split"] == split:
                yield Minigene(f"m{number}", letters, (start, stop), at, row)


def cladesite_changes(run: Bench, genes: list[Minigene], annotated: bool) -> list[float]:
    """The larger gain minus the larger loss; an allele with no score counts as no change."""
    write_fasta(run.folder / "exons.fa", ((gene.name, [gene.letters.encode()]) for gene in genes))
    with (run.folder / "exons.vcf").open("w") as vcf, (run.folder / "exons.gtf").open("w") as gtf:
        for name, letters, (start, stop), at, row in genes:
            print(name, at + 1, name, row["ref"], row["alt"], sep="\t", file=vcf)
            # The flanking exons lie outside the sequence; one base at each end stands in for them.
            for first, last in (1, 1), (start + 1, stop), (len(letters), len(letters)):
                gtf.write(f"{name}\t.\texon\t{first}\t{last}\t.\t{row['strand']}\t.\tParent={name}\n")
    annotation = "--annotation exons.gtf" if annotated else ""
    run.cladesite(
        f"variants exons.vcf --genome exons.fa --organism Homo_sapiens --format tsv -o out {annotation}"
    )
    with (run.folder / "out").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    print(f"Scored {sum(not row['reason'] for row in rows):,} of {len(rows):,}.", file=sys.stderr)
    scores = np.array(
        [[float(row[f"DS_{event}"] or 0) for event in ("AG", "DG", "AL", "DL")] for row in rows]
    )
    return list(scores[:, :2].max(axis=1) - scores[:, 2:].max(axis=1))


def maxentscan_change() -> Callable[[Minigene], float]:
    """The change in the summed scores of the exon's own acceptor and donor."""
    from maxentpy import maxent

    donors, acceptors = maxent.load_matrix5(), maxent.load_matrix3()

    def strength(letters: str, start: int, stop: int, strand: str) -> float:
        if strand == "-":
            letters, start, stop = reverse_complement(letters), len(letters) - stop, len(letters) - start
        acceptor = maxent.score3(letters[start - 20 : start + 3], matrix=acceptors)
        return acceptor + maxent.score5(letters[stop - 3 : stop + 6], matrix=donors)

    def change(gene: Minigene) -> float:
        ref, alt, strand = gene.row["ref"], gene.row["alt"], gene.row["strand"]
        changed = gene.letters[: gene.at] + alt + gene.letters[gene.at + len(ref) :]
        start, stop = (edge + (len(alt) - len(ref)) * (gene.at < edge - 1) for edge in gene.exon)
        return strength(changed, start, stop, strand) - strength(gene.letters, *gene.exon, strand)

    return change


def vexseq(run: Bench) -> None:
    genes = list(minigenes("test"))
    measured = np.array([float(gene.row["delta_psi"]) for gene in genes])
    predictions = {
        "cladesite, with the exon annotated": cladesite_changes(run, genes, annotated=True),
        "cladesite, no annotation": cladesite_changes(run, genes, annotated=False),
        "MMSplice, as published": [float(g.row["mmsplice_pred"]) for g in genes],
    }
    if find_spec("maxentpy"):
        predictions["MaxEntScan, at the exon's two sites"] = list(map(maxentscan_change(), genes))

    def correlation(predicted: np.ndarray) -> str:
        interval = bootstrap_interval(
            lambda rows: np.corrcoef(predicted[rows], measured[rows])[0, 1], len(genes)
        )
        return f"{interval:.2f}"

    header = [
        f"Vex-seq, {len(genes):,} test variants",
        "Pearson r with the change in inclusion (95% interval)",
    ]
    print_table(header, ((name, correlation(np.array(values))) for name, values in predictions.items()))


def write_vcf(path: Path, letters: bytes, count: int) -> None:
    """Sorted, with one sample, and one indel in eight as in a human genome."""
    rng = np.random.default_rng(0)
    text = letters.decode().upper()
    with path.open("w") as file:
        file.write("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tsample\n")
        for number, at in enumerate(np.sort(rng.integers(len(text) - 9, size=count)).tolist()):
            ref, alt = text[at], "CA"[text[at] == "C"]
            if number % 8 == 0:
                ref, alt = (text[at : at + 4], ref) if number % 16 else (ref, ref + "TG")
            file.write(f"chr1\t{at + 1}\t.\t{ref}\t{alt}\t50\tPASS\tAC=1;AN=2;DP=31\tGT:DP:GQ\t0/1:31:99\n")


def speed(run: Bench) -> None:
    letters = b"".join(real_dna(GENOME_BASES))
    write_fasta(run.folder / "genome.fa", [("chr1", [letters])])
    write_vcf(run.folder / "calls.vcf", letters, VARIANTS)
    with (run.folder / "genes.bed").open("w") as file:
        for start in range(0, len(letters) - 9000, 10_000):
            blocks = f"9\t{'200,' * 9}\t{','.join(map(str, range(0, 9000, 1000)))}"
            file.write(f"chr1\t{start}\t{start + 8200}\tg{start}\t0\t+\t0\t0\t0\t{blocks}\n")
    (run.folder / "one.vcf").write_text(f"chr1\t1\t.\t{chr(letters[0])}\tTT\n")
    run.cladesite("variants one.vcf --genome genome.fa -o out")  # Compiles the kernels.

    def rows() -> Iterator[tuple[str, ...]]:
        for options in "--format vcf", "--format tsv", "--format vcf --annotation genes.bed":
            cost = run.cladesite(f"variants calls.vcf --genome genome.fa --threads 1 -o out {options}")
            yield (
                f"`{options}`",
                f"{VARIANTS / cost.seconds:,.0f}",
                f"{VARIANTS / cost.cpu:,.0f}",
                cost.memory,
            )

    title = f"{VARIANTS:,} variants on {GENOME_BASES / 1e6:.0f} Mb, whole process, one thread"
    print_table([title, "variants a second", "a CPU second", "peak memory"], rows())


if __name__ == "__main__":
    with bench() as run:
        for part in sys.argv[1:] or ["vexseq", "speed"]:
            {"vexseq": vexseq, "speed": speed}[part](run)
