"""From a genome and its evidence to named genes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from cladesite.progress import Progress, portion, silent
from cladesite.splice.annotating.adapting import adapt_to, reason_not_to_adapt
from cladesite.splice.genes.finder import find_genes
from cladesite.splice.loading.evidence import load_evidence
from cladesite.splice.loading.genome import Genome
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.model import SpliceModel
from cladesite.splice.naming import is_placeable
from cladesite.splice.outputs import GeneFormat, sequences
from cladesite.splice.outputs.genes import NamedGene, gff3_text, gtf_text, name_genes
from cladesite.splice.serving import choose_serving

_READING_EVIDENCE = 0.15
_ADAPTING_IN_BASES = 50_000_000
"""Adapting takes about as long as finding the genes of this much sequence. It only shares out progress."""


@dataclass
class AnnotatedGenome:
    genome: Genome
    genes: list[NamedGene]
    doubtful: int
    """How many genes were left out."""
    genetic_code: int
    model: SpliceModel
    """With a node for this genome, if it was adapted."""
    node: str
    adapted: bool
    notes: list[str]

    def proteins(self) -> dict[str, str]:
        return sequences.proteins(self.genes, self.genome.contigs, self.genetic_code)

    def coding_sequences(self) -> dict[str, str]:
        return sequences.coding_sequences(self.genes, self.genome)

    def write(self, stream: BinaryIO, format: GeneFormat = "gff3") -> None:
        _write((gtf_text if format == "gtf" else gff3_text)(self.genes, self.genome), stream)

    def write_proteins(self, stream: BinaryIO) -> None:
        _write(sequences.fasta_text(self.proteins()), stream)

    def write_cds(self, stream: BinaryIO) -> None:
        _write(sequences.fasta_text(self.coding_sequences()), stream)

    def write_report(self, stream: BinaryIO, compartments: Mapping[str, str], notes: Iterable[str]) -> None:
        """`compartments` is by transcript id."""
        from cladesite.splice.outputs.gene_report import gene_report

        notes = [*notes, f"The genetic code is NCBI's table {self.genetic_code}."]
        stream.write(gene_report(self.genome, self.genes, self.counts(), compartments, notes).encode())

    def counts(self) -> dict[str, int]:
        likeliest = [gene.likeliest for gene in self.genes]
        return {
            "sequences": len(self.genome.contigs),
            "bases": sum(map(len, self.genome.contigs)),
            "genes": len(self.genes),
            "transcripts": sum(len(gene.transcripts) for gene in self.genes),
            "partial": sum(own.is_partial for own in likeliest),
            "doubtful": int(self.doubtful),
        }

    def summary(self) -> str:
        return (
            "Found {genes:,} genes with {transcripts:,} transcripts in {bases:,} bases. "
            "Partial genes: {partial:,}. Left out: doubtful genes ({doubtful:,})."
        ).format(**self.counts())


def annotate_genome(
    model: SpliceModel,
    genome: Genome,
    junctions: Sequence[Path] = (),
    alignments: Sequence[Path] = (),
    *,
    node: str | None = None,
    adapt: bool = True,
    genetic_code: int | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> AnnotatedGenome:
    """Starts from `node`, or else from the model's node for the genome's organism, or else the best fit."""
    notes: list[str] = []
    if node is None:
        name = genome.organism if is_placeable(model, genome.organism) else None
        node, genetic_code, why = choose_serving(model, name, spread_sample(genome.contigs), genetic_code)
        notes.append(f"Served by node {node}{why}")
    model.scanner(node, True, genetic_code)  # Refuses an unusable code before any long work.

    read = _READING_EVIDENCE if junctions or alignments else 0
    evidence, remarks = load_evidence(genome, junctions, alignments, portion(progress, 0, read))
    notes += remarks
    progress, given = portion(progress, read, 1), model

    if reason := reason_not_to_adapt(model, node, genome) if adapt else "that was not wanted":
        notes.append(f"The model was not adapted to this genome, as {reason}.")
    else:
        share = _ADAPTING_IN_BASES / (_ADAPTING_IN_BASES + sum(map(len, genome.contigs)))
        adapting, progress = portion(progress, 0, share), portion(progress, share, 1)
        model, node, remarks = adapt_to(model, node, genome, evidence.reads, genetic_code, threads, adapting)
        notes += remarks

    found = find_genes(model, node, genome.contigs, evidence, genetic_code, threads, progress)
    genes, adapted = name_genes(found.genes), model is not given
    return AnnotatedGenome(
        genome, genes, found.doubtful, found.genetic_code, model, node, adapted, [*notes, *found.notes]
    )


def _write(text: Iterable[str], stream: BinaryIO) -> None:
    stream.writelines(map(str.encode, text))
