"""Variant scoring: destroyed donors, two assays, beta-globin, and speed on a whole-genome VCF.

python -m benchmarks.variants [speed] [donors] [mfass] [globin] [vexseq]
"""

import csv
import gzip
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.commands import Bench, bench, real_dna, write_fasta
from benchmarks.common import SHARED, print_table
from cladesite.evaluation.intervals import bootstrap_interval
from cladesite.example.genomes import reverse_complement
from cladesite.formats.vcf import INFO, read_vcf
from cladesite.services.splice_serving import EXAMPLE_SEQUENCES
from cladesite.splice import dna
from cladesite.splice.loading import load_genome

VARIANTS, GENOME_BASES = 500_000, 50_000_000
CHROMOSOMES = SHARED / "data/chromosomes"


def changes(run: Bench, vcf: object, genome: object, annotation: object = None) -> np.ndarray:
    """Each allele's DS_AG, DS_DG, DS_AL and DS_DL; an allele with no score counts as no change."""
    options = f"--annotation '{annotation}'" if annotation else ""
    run.cladesite(
        f"variants '{vcf}' --genome '{genome}' --organism Homo_sapiens --format tsv -o out {options}"
    )
    with (run.folder / "out").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    print(f"Scored {sum(not row['reason'] for row in rows):,} of {len(rows):,}.", file=sys.stderr)
    return np.array([[float(row[f"DS_{event}"] or 0) for event in ("AG", "DG", "AL", "DL")] for row in rows])


def donors(run: Bench, part: str = "test") -> None:
    """G to A at the first base of every annotated intron, and as a control at as many other GTs."""
    fasta = CHROMOSOMES / part / "Homo_sapiens.fa.gz"
    genome = load_genome("human", fasta, fasta.with_name("Homo_sapiens.gff3.gz"))
    (name,), (codes,) = genome.names, genome.contigs
    real = sorted(
        {(i.start + 1, "G", "A") if i.strand == dna.PLUS else (i.stop, "C", "T") for i in genome.introns}
    )
    others = np.setdiff1d(
        np.flatnonzero((codes[:-1] == dna.G) & (codes[1:] == dna.T)) + 1, [r[0] for r in real]
    )
    controls = [(at, "G", "A") for at in np.random.default_rng(0).choice(others, len(real), replace=False)]
    rows = (f"{name}\t{at}\t.\t{ref}\t{alt}\n" for at, ref, alt in real + controls)
    (run.folder / "donors.vcf").write_text("".join(rows))
    lost = changes(run, "donors.vcf", fasta)[:, -1].reshape(2, -1)
    print_table(
        [f"Chromosome {name}, no annotation", "Variants", "DS_DL of 0.5 or more", "under 0.2"],
        (
            (title, f"{len(own):,}", f"{(own >= 0.5).mean():.2%}", f"{(own < 0.2).mean():.2%}")
            for title, own in zip(["Annotated donors", "Other GTs"], lost, strict=True)
        ),
    )


def mfass(run: Bench) -> None:
    vcf = SHARED / "data/splice/variants/mfass.vcf.gz"
    for suffix in "fa.gz", "gff3.gz":
        parts = (CHROMOSOMES / part / f"Homo_sapiens.{suffix}" for part in ("train", "test"))
        (run.folder / f"human.{suffix}").write_bytes(b"".join(map(Path.read_bytes, parts)))
    infos = [dict(item.split("=") for item in row[INFO].split(";")) for row in read_vcf(vcf).rows]
    disrupting = np.array([info["DISRUPTING"] == "1" for info in infos])
    predictions = {
        "cladesite, annotated": changes(run, vcf, "human.fa.gz", "human.gff3.gz").max(axis=1),
        "cladesite, no annotation": changes(run, vcf, "human.fa.gz").max(axis=1),
    }
    for peer in "SpliceAI", "Pangolin":
        predictions[f"{peer}, as published"] = np.abs([float(info[peer.upper()]) for info in infos])

    def precision(scores: np.ndarray) -> str:
        interval = bootstrap_interval(
            lambda rows: average_precision_score(disrupting[rows], scores[rows]), len(infos)
        )
        return f"{interval:.3f}"

    header = [f"MFASS, {len(infos):,} variants", "Average precision (95% interval)"]
    print_table(header, ((name, precision(scores)) for name, scores in predictions.items()))


def globin(run: Bench) -> None:
    """Two alleles that cause beta-thalassaemia: one destroys a donor, and one creates an acceptor."""
    letters = EXAMPLE_SEQUENCES[0]["sequence"]
    write_fasta(run.folder / "hbb.fa", [("HBB", [letters.encode()])])
    (run.folder / "hbb.vcf").write_text("HBB\t93\t.\tG\tA\nHBB\t202\t.\tG\tA\n")
    (run.folder / "hbb.gtf").write_text(
        "".join(f"HBB\t.\texon\t{a}\t{b}\t.\t+\t.\tParent=HBB\n" for a, b in [(1, 92), (223, 445)])
    )
    bare, annotated = (changes(run, "hbb.vcf", "hbb.fa", genes).round(2) for genes in (None, "hbb.gtf"))
    print_table(
        ["HBB", "no annotation", "annotated"],
        [
            ("IVS1+1 G>A, DS_DL", bare[0, -1], annotated[0, -1]),
            ("IVS1-110 G>A, DS_AG", bare[1, 0], annotated[1, 0]),
        ],
    )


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
            # The flanking exons lie outside the sequence. One base and a splice motif stand in for each.
            left, right = ("AGT", "AGA") if row["strand"] == "+" else ("TCT", "ACT")
            letters, start, stop = left + letters + right, start + len(left), stop + len(left)
            at = int(row["pos_hg19"]) - int(row["exon_start_hg19"]) + start
            if row["split"] == split:
                yield Minigene(f"m{number}", letters, (start, stop), at, row)


def cladesite_changes(run: Bench, genes: list[Minigene], annotated: bool) -> list[float]:
    """The larger gain minus the larger loss."""
    write_fasta(run.folder / "exons.fa", ((gene.name, [gene.letters.encode()]) for gene in genes))
    with (run.folder / "exons.vcf").open("w") as vcf, (run.folder / "exons.gtf").open("w") as gtf:
        for name, letters, (start, stop), at, row in genes:
            print(name, at + 1, name, row["ref"], row["alt"], sep="\t", file=vcf)
            for first, last in (1, 1), (start + 1, stop), (len(letters), len(letters)):
                gtf.write(f"{name}\t.\texon\t{first}\t{last}\t.\t{row['strand']}\t.\tParent={name}\n")
    scores = changes(run, "exons.vcf", "exons.fa", "exons.gtf" if annotated else None)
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


def write_genes(path: Path, letters: bytes) -> None:
    """A gene of nine exons every 10 kb, with a real GT and AG at the ends of each intron."""
    with path.open("w") as file:
        for start in range(0, len(letters) - 10_000, 10_000):
            starts = [
                start,
                *(letters.find(b"AG", at, at + 150) + 2 for at in range(start + 1000, start + 9000, 1000)),
            ]
            stops = [letters.find(b"GT", at, at + 500) for at in range(start + 200, start + 9000, 1000)]
            if min(starts[1:] + stops) > start + 1:
                sizes = ",".join(str(stop - first) for first, stop in zip(starts, stops, strict=True))
                offsets = ",".join(str(first - start) for first in starts)
                file.write(f"chr1\t{start}\t{stops[-1]}\tg{start}\t0\t+\t0\t0\t0\t9\t{sizes}\t{offsets}\n")


def speed(run: Bench) -> None:
    letters = b"".join(real_dna(GENOME_BASES))
    write_fasta(run.folder / "genome.fa", [("chr1", [letters])])
    write_vcf(run.folder / "calls.vcf", letters, VARIANTS)
    write_genes(run.folder / "genes.bed", letters.upper())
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
        parts = {part.__name__: part for part in (speed, donors, mfass, globin, vexseq)}
        for name in sys.argv[1:] or parts:
            parts[name](run)
