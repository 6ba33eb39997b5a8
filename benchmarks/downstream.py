"""What our hints gain in AUGUSTUS, and our splice scores in minimap2 and miniprot, for those on PATH.

python -m benchmarks.downstream [augustus] [minimap2] [miniprot]

One model is trained on these organisms' training parts; each program then runs on their test parts, with
and without our file, and is graded on the introns that it gets exactly right.
"""

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from Bio.Seq import translate

from benchmarks.commands import Bench, bench, write_fasta
from benchmarks.common import print_table
from benchmarks.fixed_split import SPLICE, write_split
from cladesite.example.genomes import reverse_complement
from cladesite.formats.annotation import Span, gaps, read_annotation
from cladesite.formats.fasta import read_fasta

AUGUSTUS_SPECIES = {
    "Arabidopsis_thaliana": "arabidopsis",
    "Caenorhabditis_elegans": "caenorhabditis",
    # These have no parameters of their own, like a newly sequenced organism, and borrow a relative's.
    "Bactrocera_dorsalis": "fly",
    "Pneumocystis_jirovecii": "schizosaccharomyces_pombe",
}
"""AUGUSTUS is slow, so it gets only the four smallest test parts."""
ORGANISMS = [*AUGUSTUS_SPECIES, "Schizosaccharomyces_pombe", "Zymoseptoria_tritici"]
READ_ERRORS, PROTEIN_CHANGES = 0.12, 0.3
MINIMAP2_WEIGHTS = "--spsc-scale=0.35 --spsc0=2"
"""As the walk-through advises."""

Introns = set[tuple[str, int, int]]


class Organism:
    """A test part, with the queries and the truth that the programs need."""

    def __init__(self, run: Bench, name: str) -> None:
        self.run, self.name = run, name
        self.contigs = {
            r.name: r.letters.decode().upper() for r in read_fasta(run.folder / f"test/{name}.fa.gz")
        }
        write_fasta(run.folder / "genome.fa", ((key, [text.encode()]) for key, text in self.contigs.items()))
        self.genes = read_annotation(run.folder / f"test/{name}.gff3.gz").transcripts
        self.introns = introns_in(run.folder / f"test/{name}.gff3.gz")

    def scan(self, format: str) -> str:
        self.run.cladesite(
            f"scan genome.fa --model trained --organism {self.name} --format {format} -o {format}"
        )
        return format

    def spliced(self, contig: str, strand: str, parts: list[Span]) -> str:
        letters = "".join(self.contigs[contig][start:stop] for start, stop in parts)
        return letters if strand == "+" else reverse_complement(letters)

    def write_queries(self, texts: list[str], alphabet: str, rate: float, indel_share: float) -> str:
        """The texts with that share of their letters replaced, deleted or followed by an insertion."""
        rng = np.random.default_rng(0)

        def changed(letter: str, chance: float, other: str) -> str:
            if chance >= rate * indel_share:
                return other if chance < rate else letter
            return "" if chance < rate * indel_share / 2 else letter + other

        queries = (
            "".join(map(changed, text, rng.random(len(text)), rng.choice(list(alphabet), len(text))))
            for text in texts
        )
        write_fasta(
            self.run.folder / "queries.fa", ((f"q{n}", [text.encode()]) for n, text in enumerate(queries))
        )
        return "queries.fa"


def introns_in(annotation: Path) -> Introns:
    return {
        (gene.contig, *gap) for gene in read_annotation(annotation).transcripts for gap in gaps(gene.exons)
    }


def augustus(organism: Organism) -> Iterator[Introns]:
    hints = organism.scan("hints")
    for options in "", f"--hintsfile={hints} --extrinsicCfgFile={hints}.cfg":
        species = AUGUSTUS_SPECIES[organism.name]
        organism.run.run(f"augustus --species={species} --softmasking=0 {options} genome.fa", "genes.gff")
        yield introns_in(organism.run.folder / "genes.gff")


def minimap2(organism: Organism) -> Iterator[Introns]:
    """Each transcript is one long read with simulated errors."""
    messages = [organism.spliced(gene.contig, gene.strand, list(gene.exons)) for gene in organism.genes]
    reads = organism.write_queries(messages, "ACGT", READ_ERRORS, indel_share=0.6)
    for options in "", f"--spsc={organism.scan('spsc')} {MINIMAP2_WEIGHTS}":
        organism.run.run(f"minimap2 -t1 -cx splice --secondary=no {options} genome.fa {reads}", "reads.paf")
        found = set()
        for line in (organism.run.folder / "reads.paf").read_text().splitlines():
            fields = line.split("\t")
            at = int(fields[7])
            for size, operation in re.findall(r"(\d+)([MDN])", line.partition("cg:Z:")[2]):
                if operation == "N":
                    found.add((fields[5], at, at + int(size)))
                at += int(size)
        yield found


def miniprot(organism: Organism) -> Iterator[Introns]:
    """Each protein, with simulated changes, stands for a distant homologue."""
    proteins = []
    for contig, strand, exons, coding, phase, _ in organism.genes:
        if coding:
            parts = [(max(start, coding[0]), min(stop, coding[1])) for start, stop in exons]
            codons = organism.spliced(contig, strand, parts)[phase:]
            proteins.append(translate(codons[: len(codons) // 3 * 3]).rstrip("*"))
    queries = organism.write_queries(proteins, "ACDEFGHIKLMNPQRSTVWY", PROTEIN_CHANGES, indel_share=0.05)
    for options in "", f"--spsc={organism.scan('spsc')}":
        organism.run.run(f"miniprot -t1 -G20k -N0 --gff {options} genome.fa {queries}", "proteins.gff")
        yield introns_in(organism.run.folder / "proteins.gff")


PROGRAMS: dict[str, Callable[[Organism], Iterator[Introns]]] = {
    program.__name__: program for program in (augustus, minimap2, miniprot)
}


def figures(found: Introns, true: Introns) -> str:
    right = len(found & true)
    return f"{2 * right / (len(found) + len(true)):.3f} ({len(found) - right:,} wrong)"


def train(run: Bench) -> None:
    write_split(run.folder)
    genomes = " ".join(f"--genome {name} train/{name}.fa.gz train/{name}.gff3.gz" for name in ORGANISMS)
    run.cladesite(f"train splice --name trained --tree '{SPLICE}/tree.nwk' {genomes}")


def rows(run: Bench, programs: list[str]) -> Iterator[list[object]]:
    for program in programs:
        for name in AUGUSTUS_SPECIES if program == "augustus" else ORGANISMS:
            organism = Organism(run, name)
            grades = (figures(found, organism.introns) for found in PROGRAMS[program](organism))
            yield [program, name, f"{len(organism.introns):,}", *grades]


if __name__ == "__main__":
    with bench() as run:
        train(run)
        programs = list(filter(shutil.which, sys.argv[1:] or PROGRAMS))
        print_table(
            ["Program", "Organism", "Introns", "Intron F1 alone", "with cladesite"], rows(run, programs)
        )
