"""The example folder: simulated data in the formats that users bring."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from cladesite.errors import ConflictError
from cladesite.example.evidence import (
    Row,
    bed_rows,
    coding_rows,
    miniprot_rows,
    simulate_junctions,
    write_bam,
)
from cladesite.example.genomes import SimulatedGenome, Species, reverse_complement, simulate_genome
from cladesite.example.proteins import SimulatedGene, simulate_proteome
from cladesite.formats.annotation import GeneModel, gaps
from cladesite.formats.vcf import COLUMNS

CLADES = {"Alpha": ("Alpha_prima", "Alpha_secunda"), "Beta": ("Beta_prima", "Beta_secunda", "Beta_nova")}
NEW_ORGANISM = "Beta_nova"
"""In the tree, but with RNA-seq junctions in place of gene models."""
_NEW_PROTEINS = 30


def write_example(folder: Path, seed: int = 0, genes: int = 60, proteins: int = 300) -> None:
    """Fill a new or empty folder; `genes` is the number in each genome, and `proteins` in the gene table."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConflictError(f"{folder} is not an empty folder. Name a new one, so that nothing is replaced.")
    for part in ("genomes", "new"):
        (folder / part).mkdir(parents=True)
    rng = np.random.default_rng(seed)
    root = Species.ancestor(rng)
    for organisms in CLADES.values():
        clade = root.descendant(rng)
        for organism in organisms:
            genome = simulate_genome(clade.descendant(rng), genes, rng)
            stem = folder / ("new" if organism == NEW_ORGANISM else "genomes") / organism
            _write_fasta(stem.with_suffix(".fa"), genome.contigs)
            _write_rows(stem.with_suffix(".gff3"), [["##gff-version 3"], *_gff_rows(genome.genes)])
            if organism == NEW_ORGANISM:
                _write_experiments(stem, genome, rng)
                _write_evidence(stem.parent, genome, np.random.default_rng(seed))
    clades = (f"({','.join(f'{tip}:30' for tip in tips)}){name}:70" for name, tips in CLADES.items())
    (folder / "tree.nwk").write_text(f"({','.join(clades)})Exempla;\n")
    _write_proteome(folder, proteins, rng)


def _write_rows(path: Path, rows: Iterable[Row]) -> None:
    separator = "," if path.suffix == ".csv" else "\t"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)


def _write_fasta(path: Path, sequences: dict[str, str]) -> None:
    with path.open("w") as file:
        for name, letters in sequences.items():
            file.write(f">{name}\n")
            file.writelines(f"{letters[at : at + 60]}\n" for at in range(0, len(letters), 60))


def _gff_rows(genes: list[GeneModel]) -> Iterator[Row]:
    for gene in genes:
        name, parent = gene.gene, f"Parent={gene.gene}.t1"
        first, last = gene.exons[0][0] + 1, gene.exons[-1][1]
        features = [
            ("gene", first, last, ".", f"ID={name}"),
            ("mRNA", first, last, ".", f"ID={name}.t1;Parent={name}"),
            *(("exon", start + 1, stop, ".", parent) for start, stop in gene.exons),
            *(("CDS", start, stop, str(phase), parent) for start, stop, phase in coding_rows(gene)),
        ]
        for kind, start, stop, phase, attributes in features:
            yield gene.contig, "simulated", kind, start, stop, ".", gene.strand, phase, attributes


def _write_experiments(stem: Path, genome: SimulatedGenome, rng: np.random.Generator) -> None:
    """Junctions of the expressed genes, noisy long reads, and variants at and between splice sites."""
    junctions: list[Row] = []
    variants: list[Row] = [["##fileformat=VCFv4.2"], COLUMNS]
    reads = {}
    for gene in genome.genes:
        letters = genome.contigs[gene.contig]
        if rng.random() < 0.6:
            junctions += _star_rows(gene, letters, rng)
        variants += _variant_rows(gene, letters, rng)
        message = "".join(letters[start:stop] for start, stop in gene.exons)
        reads[gene.gene] = _with_errors(message if gene.strand == "+" else reverse_complement(message), rng)
    _write_rows(stem.with_suffix(".SJ.out.tab"), junctions)
    _write_rows(stem.with_name("variants.vcf"), variants)
    _write_fasta(stem.with_name("reads.fa"), reads)


def _write_evidence(folder: Path, genome: SimulatedGenome, rng: np.random.Generator) -> None:
    junctions = simulate_junctions(genome, rng)
    _write_rows(folder / "junctions.bed", bed_rows(junctions))
    write_bam(folder / "rnaseq.bam", genome, junctions, rng)
    _write_rows(folder / "miniprot.gff", miniprot_rows(genome, rng))


def _star_rows(gene: GeneModel, letters: str, rng: np.random.Generator) -> Iterator[Row]:
    strand = 1 if gene.strand == "+" else 2
    for start, stop in gaps(gene.exons):
        motif = strand + 2 * ("GC" in (letters[start : start + 2], letters[stop - 2 : stop]))
        yield gene.contig, start + 1, stop, strand, motif, 0, rng.integers(3, 90), 0, 38


def _variant_rows(gene: GeneModel, letters: str, rng: np.random.Generator) -> Iterator[Row]:
    for start, stop in gaps(gene.exons)[:1]:
        for place, at in (("edge", start), ("middle", (start + stop) // 2)):
            other = rng.choice([base for base in "ACGT" if base != letters[at]])
            yield gene.contig, at + 1, f"{gene.gene}_{place}", letters[at], other, ".", ".", "."


def _with_errors(letters: str, rng: np.random.Generator) -> str:
    errors = rng.choice(["", "A", "C", "G", "T", "AT"], len(letters))
    return "".join(np.where(rng.random(len(letters)) < 0.08, errors, list(letters)))


def _write_proteome(folder: Path, labelled: int, rng: np.random.Generator) -> None:
    genes, interactions, sequences = simulate_proteome(labelled + _NEW_PROTEINS, rng)
    _write_rows(folder / "genes.csv", [SimulatedGene._fields, *genes[:labelled]])
    unlabelled = [row[:-1] for row in (SimulatedGene._fields, *genes[labelled:])]
    _write_rows(folder / "new" / "genes.csv", unlabelled)
    _write_rows(folder / "interactions.tsv", [("gene1", "gene2", "type"), *interactions])
    _write_fasta(folder / "proteins.fa", sequences)
