"""The starter on whole chromosomes, and on organisms that it does not know.

python -m benchmarks.any_organism [sites] [unnamed] [g3po] [strange] [left-out]

`left-out` trains the starter again without each test organism, which takes half an hour.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.chromosomes import STARTER, TESTED, graded, load_model
from benchmarks.commands import Bench, bench
from benchmarks.common import SHARED, print_table
from benchmarks.fixed_split import intron_ends, scored_sites
from benchmarks.genes import TEST, annotate, coding_exons, f1, shown
from benchmarks.starter_genomes import write_genomes
from cladesite.evaluation.ranking import average_precision
from cladesite.splice import dna
from cladesite.splice.annotating.genes import annotate_genome
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.annotation import introns_of
from cladesite.splice.loading.genome import Genome
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.model import SpliceModel
from cladesite.splice.scanning.node_choice import choose_node

LOCI = SHARED / "data/loci"
SATELLITE = np.tile(np.random.default_rng(0).integers(0, 4, 171).astype(np.uint8), 60_000)
GRADED_BASES = 8_000_000
Row = tuple[object, ...]


def test_genome(organism: str) -> Genome:
    return load_genome(organism, TEST / f"{organism}.fa.gz", TEST / f"{organism}.gff3.gz")


def auprc(kinds: np.ndarray, scores: np.ndarray, real: np.ndarray) -> float:
    # Candidates this unlikely move no figure, and sorting them all would take long.
    ranked = real | (scores > -9)
    return np.mean(
        [average_precision(real[own], scores[own]) for own in (ranked & (kinds == k) for k in (0, 1))]
    )


def sites(run: Bench) -> Iterator[Row]:
    yield "Organism", "auPRC", "Summed probability / true", "Untranslated found at 0.05", "By the site models"
    model, areas, found = load_model(STARTER), [], []
    for organism in TESTED:
        files = TEST / f"{organism}.fa.gz", TEST / f"{organism}.gff3.gz"
        run.cladesite(
            f"scan '{files[0]}' --organism {organism} --min-probability 0.001 --threads 1 -o sites.tsv"
        )
        area, _, summed = graded("score-sites", *files, run.folder / "sites.tsv").values()
        areas.append(area)
        genome = test_genome(organism)
        in_frame = {
            i
            for t in genome.transcripts
            if t.coding
            for i in introns_of(t)
            if t.coding[0] < i.start < t.coding[1]
        }
        own = []
        for context in (True, False):
            places, scores, real = scored_sites(model.scanner(organism, context), genome)
            untranslated = real & ~places.among(intron_ends(genome, in_frame))
            own.append(scores[untranslated] >= np.log(0.05 / 0.95))
            if context and organism == "Homo_sapiens":
                inside = (places.boundary > 43_000_000) & (places.boundary <= 47_000_000)
                region = auprc(places.kind[inside], scores[inside], real[inside])
        found.append(own)
        yield (
            organism,
            *shown([area, summed]),
            *(shown(np.mean(own, axis=1)) if len(own[0]) > 50 else ("", "")),
        )
    yield "Mean, or pooled", *shown([np.mean(areas)]), "", *shown(np.hstack(found).mean(axis=1))
    yield "Human, 43 to 47 million", *shown([region]), "", "", ""


def choices(model: SpliceModel, genome: Genome) -> Row:
    """The root's auPRC on the start of the longest contig, and then each chosen node with its own."""
    contig = int(np.argmax(list(map(len, genome.contigs))))
    introns = [
        own._replace(contig=0) for own in genome.introns if own.contig == contig and own.stop < GRADED_BASES
    ]
    part = replace(genome, names=["part"], contigs=[genome.contigs[contig][:GRADED_BASES]], introns=introns)
    inputs = genome.contigs, [SATELLITE, np.full(10**7, dna.N, np.uint8), *genome.contigs]
    nodes = [model.tree.root, *(choose_node(model, spread_sample(contigs)) for contigs in inputs)]
    areas = {}
    for node in set(nodes):
        places, scores, real = scored_sites(model.scanner(node), part)
        areas[node] = f"{auprc(places.kind, scores, real):.3f}"
    return areas[nodes[0]], *(f"{areas[node]} {node}" for node in nodes[1:])


def unnamed(run: Bench) -> Iterator[Row]:
    yield "No name given", "The root", "Chosen", "Beside a satellite and a gap"
    model = load_model(STARTER)
    for organism in TESTED:
        yield organism, *choices(model, test_genome(organism))


def left_out(run: Bench) -> Iterator[Row]:
    yield (
        "Left out",
        "Gene F1, trained",
        "By its name",
        "CPU seconds",
        "The root's auPRC",
        "Chosen",
        "With satellite",
    )
    write_genomes(run.folder / "all")
    rows = []
    for organism in TESTED:
        others = (path for path in sorted((run.folder / "all/genomes").glob("*.fa")) if path.stem != organism)
        genomes = " ".join(f"--genome {path.stem} {path} {path.with_suffix('.gff3')}" for path in others)
        run.cladesite(f"train splice --name without --tree all/tree.nwk {genomes} --threads 1")
        run.cladesite("models export without -o without.cladesite")
        annotate(run, organism)
        trained, cost = f1(run, organism)[0], annotate(run, organism, "--model without")
        rows.append((trained, f1(run, organism)[0]))
        model = load_model(run.folder / "without.cladesite")
        yield organism, *shown(rows[-1]), f"{cost.cpu:.0f}", *choices(model, test_genome(organism))
    yield "Mean", *shown(np.mean(rows, axis=0)), "", "", "", ""


def g3po(run: Bench) -> Iterator[Row]:
    """Exons are graded within each gene's own span, as its neighbours are not annotated."""
    yield "G3PO", "Species", "Exons", "Exon F1 by name", "By the root"
    model, genome = load_model(STARTER), load_genome("", LOCI / "G3PO.fa.gz")
    contigs, real = (
        dict(zip(genome.names, genome.contigs, strict=True)),
        dict(coding_exons(LOCI / "G3PO.gff3.gz")),
    )
    loci, counts, species = defaultdict(list), defaultdict(lambda: np.zeros((2, 3))), defaultdict(set)
    for row in csv.DictReader((LOCI / "G3PO.tsv").read_text().splitlines(), delimiter="\t"):
        loci[row["species"], row["rank2"] if row["rank1"] == "Opisthokonta" else row["rank1"]].append(
            row["record"]
        )
    for (name, clade), ids in loci.items():
        own = Genome(name, ids, [contigs[locus] for locus in ids])
        for way, options in enumerate(({}, {"node": model.tree.root, "adapt": False})):
            genes = annotate_genome(model, own, threads=1, **options).genes
            found = {
                (t.contig, exon) for gene in genes for t in [gene.likeliest.transcript] for exon in t.exons
            }
            wanted = {(number, exon) for number, locus in enumerate(ids) for exon in real[locus]}
            found = {(n, (a, b)) for n, (a, b) in found if a < real[ids[n]][-1][1] and b > real[ids[n]][0][0]}
            for group in (clade, "All"):
                counts[group][way] += len(found & wanted), len(found), len(wanted)
                species[group].add(name)
    for group in sorted(counts, key=lambda group: counts[group][0, 2]):
        right, made, wanted = counts[group].T
        yield group, len(species[group]), int(wanted[0]), *shown(2 * right / (made + wanted))


def strange(run: Bench) -> Iterator[Row]:
    yield "Genome", "Result"
    bacterium = LOCI / "Corynebacterium_diphtheriae.fa.gz"
    run.cladesite(f"train splice --name strange --base eukaryotes --unannotated Unknown '{bacterium}'")
    run.cladesite(f"scan '{bacterium}' --model strange --organism Unknown --min-probability 0.5 -o sites.tsv")
    yield (
        "A bacterium, adapted to",
        f"{len((run.folder / 'sites.tsv').read_text().splitlines()) - 1} sites above 0.5",
    )
    for title, option in ("no option", ""), ("told its code", "--genetic-code 6"):
        run.cladesite(f"annotate '{LOCI}/Tetrahymena_thermophila.fa.gz' -o genes.gff3 {option}")
        figures = graded("score-genes", LOCI / "Tetrahymena_thermophila.gff3.gz", run.folder / "genes.gff3")
        yield f"Tetrahymena, {title}", f"exon F1 {figures['exon_f1']:.3f}"


if __name__ == "__main__":
    sections = {own.__name__.replace("_", "-"): own for own in (sites, unnamed, g3po, strange, left_out)}
    with bench() as run:
        for name in sys.argv[1:] or sections:
            rows = sections[name](run)
            print_table(next(rows), rows)
