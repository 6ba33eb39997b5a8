"""Fits the weights of `splice/genes/evidence_weights.py` on `chromosomes/train`, and prints them.

python -m benchmarks.evidence_weights [--model FILE] [--alignments MINIPROT_GFF]

Each junction file also serves thinned to a tenth and a hundredth of its reads, so that the weights hold for
shallow RNA-seq. The alignments are of a relative's proteins to the Arabidopsis sequence.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from benchmarks.chromosomes import CHROMOSOMES, STARTER, junction_file, load_model
from cladesite.splice.genes import evidence_weights
from cladesite.splice.genes.evidence import junction_features, protein_features
from cladesite.splice.genes.finder import GeneFinder
from cladesite.splice.genes.junctions import context_features, describe_junctions
from cladesite.splice.genes.records import Evidence
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.annotation import introns_of
from cladesite.splice.loading.evidence import load_evidence
from cladesite.splice.structure.annotated import annotated_segments
from cladesite.splice.structure.codons import codon_mask
from cladesite.splice.training.gene_labels import labels
from cladesite.splice.training.path_networks import Lesson, weight_slopes

ORGANISMS = "Arabidopsis_thaliana", "Caenorhabditis_elegans", "Drosophila_melanogaster", "Homo_sapiens"
DEPTHS = 1, 0.1, 0.01
MOST_BASES = 16_000_000
RIDGE = 1.0


def training_genome(organism):
    files = (CHROMOSOMES / f"train/{organism}.{suffix}.gz" for suffix in ("fa", "gff3"))
    return load_genome(organism, *files)


def thinned(reads, depth):
    kept = np.random.default_rng(0).binomial(np.array(list(reads.values()), int).clip(1), depth)
    return {intron: float(count) for intron, count in zip(reads, kept, strict=True) if count}


def junction_weights(model, evidence):
    """Logistic regressions on whether a junction is annotated: by its sites alone, and in context."""
    rows, annotated, weights = [], [], []
    for genome, reads, depth in evidence:
        scanner, known = (
            model.scanner(genome.organism),
            {i for t in genome.transcripts for i in introns_of(t)},
        )
        described = describe_junctions(scanner, genome.contigs, reads)
        rows.append(context_features(scanner, genome.contigs, described, 1)[1])
        annotated += np.array([intron in known for intron in reads])[described.order].tolist()
        weights += [1 if depth == 1 else 0.3] * len(reads)
    for names in (list(described.features), list(rows[0])):
        table = np.vstack([np.column_stack([own[name] for name in names]) for own in rows])
        fit = LogisticRegression(fit_intercept=False, max_iter=500).fit(table, annotated, weights)
        yield dict(zip(names, fit.coef_[0].round(2).tolist(), strict=True))


def lessons(model, genome, evidence):
    """The graphs of the longest contig's start, with the evidence's features."""
    contig = int(np.argmax(list(map(len, genome.contigs))))
    codes = genome.contigs[contig][:MOST_BASES]
    known = annotated_segments(genome, codon_mask(["TAA", "TAG", "TGA"]))[contig]
    reads = {
        i._replace(contig=0): n
        for i, n in evidence.reads.items()
        if i.contig == contig and i.stop < len(codes)
    }
    proteins = [own for own in evidence.proteins if own.transcript.contig == contig == 0]
    finder = GeneFinder(
        model.scanner(genome.organism), model.gene_generalizers, [codes], Evidence(reads, proteins)
    )
    (region,) = finder.regions(1)
    for strand in range(2):
        (graph, *_), weights = finder.weighed(region, strand)
        features = (
            protein_features(graph, region.proteins)
            if proteins
            else junction_features(graph, region.junctions)
        )
        table = np.column_stack(list(features.values()))
        yield list(features), Lesson(graph.edges, weights, [table], labels(graph, known)[0], 1)


def edge_weights(named_lessons):
    names, parts = zip(*named_lessons, strict=True)

    def loss(weights):
        total, slopes = RIDGE / 2 * weights @ weights, RIDGE * weights
        for lesson in parts:
            own, by_edge = weight_slopes(lesson, lesson.weights + lesson.features[0] @ weights)
            total, slopes = total + own, slopes + by_edge @ lesson.features[0]
        return total, slopes

    fit = minimize(loss, np.zeros(len(names[0])), jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return dict(zip(names[0], fit.x.round(2).tolist(), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--alignments", type=Path)
    options = parser.parse_args()
    model, genomes = load_model(options.model), [training_genome(organism) for organism in ORGANISMS]
    deep = [(own, load_evidence(own, [junction_file("train", own.organism)])[0].reads) for own in genomes]
    # The human reads are few already.
    evidence = [(own, thinned(reads, depth), depth) for own, reads in deep[:3] for depth in DEPTHS]
    evidence.append((*deep[3], 1))
    alone, in_context = junction_weights(model, evidence)
    print(f"JUNCTION = {alone}\nJUNCTION_IN_CONTEXT = {in_context}", flush=True)
    evidence_weights.JUNCTION.update(alone)
    graphs = (lesson for own, reads, _ in evidence for lesson in lessons(model, own, Evidence(reads)))
    print(f"RNA_SEQ = {edge_weights(graphs)}", flush=True)
    if options.alignments:
        aligned, _ = load_evidence(genomes[0], alignments=[options.alignments])
        print(f"PROTEINS = {edge_weights(lessons(model, genomes[0], aligned))}")
