"""Whole genes from simulated genomes, by a model with a level 1 for genes and by one without."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from Bio.Seq import translate

from cladesite.errors import UsageError
from cladesite.evaluation.calibration import sigmoid
from cladesite.modelfile.archive import from_bytes, to_bytes
from cladesite.splice import dna
from cladesite.splice.annotating.genes import annotate_genome
from cladesite.splice.genes.finder import find_genes
from cladesite.splice.genes.junctions import judge_introns, junction_support
from cladesite.splice.genes.records import AlignedProtein, Evidence
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.annotation import introns_of
from cladesite.splice.loading.genome import Intron
from cladesite.splice.model import SpliceModel
from cladesite.splice.scanning import blocks
from cladesite.splice.training import genes as gene_training
from cladesite.splice.training import train_splice


@pytest.fixture(scope="module")
def nova(example):
    return load_genome("Beta_nova", example / "new/Beta_nova.fa", example / "new/Beta_nova.gff3")


@pytest.fixture(scope="module")
def taught(example_model, example_genomes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gene_training, "_FEWEST_GENES", 100)
        model = train_splice(example_genomes, example_model.tree)
    assert model.gene_generalizers and not example_model.gene_generalizers
    return SpliceModel.from_stored(from_bytes(to_bytes(model.to_stored()), "taught"))


@pytest.fixture(params=["example_model", "taught"])
def model(request):
    return request.getfixturevalue(request.param)


def coding(transcript):
    first, last = transcript.coding
    exons = tuple((max(a, first), min(b, last)) for a, b in transcript.exons if a < last and b > first)
    return transcript._replace(exons=exons)


def called(model, contigs, **options):
    return [gene[0] for gene in find_genes(model, "Beta", contigs, **options).genes]


def protein(predicted, contigs, code=1):
    contig, strand, exons, _ = coding(predicted.transcript)
    bases = np.concatenate([contigs[contig][a:b] for a, b in exons])
    bases = dna.decode(dna.reverse_complement(bases) if strand else bases)[predicted.phase :]
    return translate(bases[: len(bases) // 3 * 3], code)


@pytest.fixture(scope="module")
def sure(example_model, nova):
    """A gene of four exons or more on each strand, found with confidence."""
    real = set(map(coding, nova.transcripts))
    found = sorted(called(example_model, nova.contigs), key=lambda own: -own.probability)
    right = [own.transcript for own in found if own.transcript in real and len(own.transcript.exons) >= 4]
    return [next(own for own in right if own.strand == strand) for strand in (dna.PLUS, dna.MINUS)]


def alone(transcript, genome, flank=300):
    """The gene's own bases, and its exons in them."""
    first, last = transcript.coding
    codes = genome.contigs[transcript.contig][first - flank : last + flank]
    return codes, np.array(transcript.exons) - first + flank


def test_most_genes_are_exactly_right_and_their_probabilities_say_so(model, nova):
    found, real = called(model, nova.contigs), set(map(coding, nova.transcripts))
    right = np.array([own.transcript in real for own in found])
    assert right.sum() > 0.7 * max(len(found), len(real))
    probability = np.array([own.probability for own in found])
    assert probability[right].mean() > probability[~right].mean()
    assert abs(probability.mean() - right.mean()) < 0.15


def test_neither_blocks_nor_threads_break_a_gene(model, nova, monkeypatch):
    whole = called(model, nova.contigs, threads=1)
    monkeypatch.setattr(blocks, "BLOCK", 9000)
    divided = called(model, nova.contigs, threads=1)
    assert divided == called(model, nova.contigs, threads=2)
    assert [own.transcript for own in divided] == [own.transcript for own in whole]


@pytest.mark.parametrize("code", [1, 6])
def test_no_protein_has_an_inner_stop_however_the_genome_is_broken(model, nova, code):
    rng, codes = np.random.default_rng(code), np.concatenate(nova.contigs)
    for start in rng.integers(0, len(codes), 30):
        codes[start : start + rng.choice([1, 10, 100, 700])] = dna.N
    contigs = np.split(codes, np.sort([0, 1, 4, *rng.integers(0, len(codes), 40)]))
    found = called(model, contigs, genetic_code=code)
    assert sum(own.lacks_start for own in found) > 5 < sum(own.lacks_stop for own in found)
    for own in found:
        residues = protein(own, contigs, code)
        assert "*" not in residues[:-1]
        assert residues.endswith("*") != own.lacks_stop
        assert own.lacks_start or (residues.startswith("M") and own.phase == 0)


@pytest.mark.parametrize("letters", [b"", b"A", b"N" * 500, b"ATG" * 400, b"CAGGTAAGT" * 300])
def test_sequence_without_genes_is_no_error(model, letters):
    assert all(
        "*" not in protein(own, [dna.encode(letters)])[:-1] for own in called(model, [dna.encode(letters)])
    )


@pytest.mark.parametrize("strand", [dna.PLUS, dna.MINUS])
def test_a_gene_cut_by_a_gap_or_an_end_is_partial(model, nova, sure, strand):
    codes, exons = alone(sure[strand], nova)
    cut = exons[2].sum() // 2
    gapped = np.concatenate([codes[:cut], np.full(300, dna.N, np.uint8)])
    for contig in (codes[:cut], gapped):
        (found,) = called(model, [contig])
        assert found.transcript.exons[1:] == (tuple(exons[1]), (exons[2, 0], cut))
        assert (found.lacks_start, found.lacks_stop) == (strand == dna.MINUS, strand == dna.PLUS)


@pytest.mark.parametrize("strand", [dna.PLUS, dna.MINUS])
@pytest.mark.parametrize("gap", [100, 50_000])
def test_a_gap_inside_an_intron_erases_neither_of_its_sites(example_model, nova, sure, strand, gap):
    codes, exons = alone(sure[strand], nova)
    start, stop = exons[1, 1], exons[2, 0]
    gapped = np.insert(codes, (start + stop) // 2, np.full(gap, dna.N))
    (batch,) = example_model.scanner("Beta").scan([("", gapped)], 0.5)
    assert {start + 1, stop + gap} <= set(batch.sites.position)
    edges = {
        edge for own in called(example_model, [gapped]) for exon in own.transcript.exons for edge in exon
    }
    assert {start, stop + gap} <= edges


def test_junctions_and_proteins_mend_genes(model, nova):
    real = set(map(coding, nova.transcripts))
    junctions = Evidence(dict.fromkeys(nova.introns, 30))
    proteins = Evidence(proteins=[AlignedProtein(own, 0, 0.9, True) for own in real])
    without, *helped = (
        len(real & {coding(own.transcript) for own in called(model, nova.contigs, evidence=evidence)})
        for evidence in (None, junctions, proteins)
    )
    assert min(helped) > without


@pytest.mark.parametrize("strand", [dna.PLUS, dna.MINUS])
def test_junctions_add_untranslated_introns(model, nova, sure, strand):
    codes, exons = alone(sure[strand], nova)
    intron = codes[exons[1, 1] - 3 : exons[2, 0] + 3]
    before, after = exons[0, 0] - 40, exons[-1, 1] + 40
    codes = np.concatenate([codes[:before], intron, codes[before:after], intron, codes[after:]])
    left = (before + 3, before + len(intron) - 3)
    right = (after + len(intron) + 3, after + 2 * len(intron) - 3)
    exons += len(intron)
    spans = [left, *zip(exons[:-1, 1], exons[1:, 0], strict=True), right]
    reads = {Intron(0, strand, *map(int, span)): 50 for span in spans}
    (found,) = called(model, [codes], evidence=Evidence(reads))
    assert list(introns_of(found.transcript)) == list(reads)
    assert found.transcript.coding == (exons[0, 0], exons[-1, 1])


def test_a_junction_that_skips_an_exon_makes_an_isoform(model, nova):
    reads, expected = dict.fromkeys(nova.introns, 60), set()
    for transcript in map(coding, nova.transcripts):
        contig, strand, exons, _ = transcript
        for number in range(1, len(exons) - 1):
            if (size := exons[number][1] - exons[number][0]) % 3 == 0 and size < 120:
                reads[Intron(contig, strand, exons[number - 1][1], exons[number + 1][0])] = 25
                expected.add(transcript._replace(exons=exons[:number] + exons[number + 1 :]))
    genes = find_genes(model, "Beta", nova.contigs, Evidence(reads)).genes
    assert (
        len(expected & {coding(own.transcript) for gene in genes for own in gene}) > 0.6 * len(expected) > 3
    )
    assert all(gene[0].probability == max(own.probability for own in gene) for gene in genes)


def test_a_real_intron_is_likely_in_or_out_of_a_frame_and_a_stray_one_is_not(example_model, nova):
    scanner = example_model.scanner("Beta")
    # Each with only twelve bases of its exons, among intergenic bases that end in a stop in every frame.
    filler = np.append(nova.contigs[0][:133], dna.encode(b"TAGCTAGCTAG"))
    bare = [np.concatenate([filler, nova.contigs[c][a - 12 : b + 12], filler]) for c, _, a, b in nova.introns]
    lifted = {Intron(n, i.strand, 156, 156 + i.stop - i.start): 0 for n, i in enumerate(nova.introns)}
    assert judge_introns(scanner, bare, lifted).likely.mean() > 0.95

    stray = {intron._replace(start=intron.start + 7): 1 for intron in nova.introns}
    judged = judge_introns(scanner, nova.contigs, stray | dict.fromkeys(nova.introns, 40))
    assert judged.likely[len(stray) :].all() and judged.likely[: len(stray)].mean() < 0.02
    assert np.median(judged.donor[len(stray) :]) > 0.9 and np.isnan(judged.donor[: len(stray)]).mean() > 0.8


@pytest.mark.parametrize("context", [True, False])
def test_junctions_raise_their_sites_in_a_scan(example_model, nova, context):
    scanner = example_model.scanner("Alpha", context)
    support = junction_support(scanner, nova.contigs, dict.fromkeys(nova.introns, 40))
    ends = [edge for i in nova.introns if i.contig == 1 for edge in (i.start + 1, i.stop)]

    def missed(support):
        (batch,) = scanner.scan([("", codes) for codes in nova.contigs], 0, support=support)
        sure = (batch.sites.record == 1) & (sigmoid(batch.sites.score) > 0.5)
        return len(set(ends) - set(batch.sites.position[sure]))

    assert missed(support) < missed(None) / 2


def test_site_models_alone_find_no_genes(example_model, nova):
    with pytest.raises(UsageError, match="site models alone"):
        find_genes(replace(example_model, generalizer=None), "Beta", nova.contigs)


def test_the_released_starter_finds_genes_with_the_parts_that_it_has(nova):
    released = Path(__file__).parents[2] / "registry/format_1/starters/eukaryotes.cladesite"
    model = SpliceModel.from_stored(from_bytes(released.read_bytes(), "released"))
    found = annotate_genome(model, replace(nova, introns=[], transcripts=[]))
    real = set(map(coding, nova.transcripts))
    assert len(real & {gene.likeliest.transcript for gene in found.genes}) > len(real) / 2
    assert found.adapted and "no level 1 for genes" in found.notes[-1]


@pytest.mark.parametrize("strand", [dna.PLUS, dna.MINUS])
def test_an_intron_longer_than_a_blocks_margin_is_paired(example_model, nova, sure, strand, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 20_000)
    codes, exons = alone(sure[strand], nova)
    start, stop, filler = exons[1, 1], exons[2, 0], dna.encode(b"TTAATTAATTAA" * 5000)
    lengthened = np.insert(codes, (start + stop) // 2, filler)
    intron = Intron(0, strand, int(start), int(stop) + len(filler))
    (found,) = called(example_model, [lengthened], evidence=Evidence({intron: 30}))
    assert intron in introns_of(found.transcript)
