"""What aligners would say of a simulated genome: reads, their junctions, and related proteins."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cladesite.example.genomes import SimulatedGenome
from cladesite.formats.annotation import GeneModel, Junction, clipped, gaps

Row = Sequence[object]
_READ_LENGTH = 50


def simulate_junctions(genome: SimulatedGenome, rng: np.random.Generator) -> list[Junction]:
    """The introns of most genes, and with one read each, stretches that only happen to run from GT to AG."""
    reads: Counter[tuple[str, int, int, str]] = Counter()
    for gene in genome.genes:
        depth = rng.choice([0, 2, 8, 20])
        for start, stop in gaps(gene.exons):
            reads[gene.contig, start, stop, gene.strand] = int(rng.poisson(depth))
        letters = genome.contigs[gene.contig]
        start = letters.find("GT", gene.exons[0][0])
        reads[gene.contig, start, letters.find("AG", start + 80) + 2, "+"] += 1
    return [
        Junction(contig, strand, start, stop, count)
        for (contig, start, stop, strand), count in sorted((+reads).items())
    ]


def bed_rows(junctions: list[Junction]) -> Iterator[Row]:
    for number, (contig, strand, start, stop, reads) in enumerate(junctions, 1):
        yield contig, start, stop, f"junction{number}", reads, strand


def write_bam(
    path: Path, genome: SimulatedGenome, junctions: list[Junction], rng: np.random.Generator
) -> None:
    """Unsorted, as aligners write it."""
    import pysam

    header = {"SQ": [{"SN": name, "LN": len(letters)} for name, letters in genome.contigs.items()]}
    with pysam.AlignmentFile(str(path.absolute()), "wb", header=header) as file:
        for contig, _, start, stop, reads in junctions:
            letters = genome.contigs[contig]
            for left in rng.integers(10, _READ_LENGTH - 10, int(reads)).tolist():
                right = _READ_LENGTH - left
                cigar = f"{left}M{stop - start}N{right}M"
                bases = letters[start - left : start] + letters[stop : stop + right]
                row = f"read{start}.{left}", 0, contig, start - left + 1, 60, cigar, "*", 0, 0, bases, "*"
                file.write(pysam.AlignedSegment.fromstring("\t".join(map(str, row)), file.header))


def coding_rows(gene: GeneModel) -> Iterator[tuple[int, int, int]]:
    """The 1-based start, the end and the phase of each coding exon, in the order of translation."""
    assert gene.coding is not None
    translated = 0
    for start, stop in clipped(gene.exons, gene.coding)[:: 1 if gene.strand == "+" else -1]:
        yield start + 1, stop, -translated % 3
        translated += stop - start


def miniprot_rows(genome: SimulatedGenome, rng: np.random.Generator) -> Iterator[Row]:
    """Every second gene has a relative that aligns from end to end."""
    yield ["##gff-version 3"]
    for number, gene in enumerate(genome.genes[::2], 1):
        parts, name = list(coding_rows(gene)), f"MP{number:06}"
        residues = sum(stop - start + 1 for start, stop, _ in parts) // 3 - 1
        match = f"ID={name};Rank=1;Identity={rng.uniform(0.6, 0.95):.4f};Target=protein{number} 1 {residues}"
        source = gene.contig, "simulated"
        yield *source, "mRNA", min(parts)[0], max(parts)[1], 4 * residues, gene.strand, ".", match
        for start, stop, phase in parts:
            yield *source, "CDS", start, stop, ".", gene.strand, phase, f"Parent={name};Rank=1"
