"""A site's score depends on its sequence alone: not on strand, case, batching, blocks or threads."""

from dataclasses import replace

import numpy as np
import pytest

from cladesite.errors import DataError, UsageError
from cladesite.evaluation.calibration import sigmoid
from cladesite.formats.fasta import read_dna
from cladesite.splice import dna
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.scanning import blocks
from cladesite.splice.scanning.explanation import explain
from cladesite.splice.scanning.node_choice import choose_node
from cladesite.splice.scanning.sites import Introns, Sites
from cladesite.splice.stack.generalizer import Generalizer
from cladesite.splice.structure.gene_pass import GenePass


@pytest.fixture(params=[True, False], ids=["context", "sites alone"])
def scanner(example_model, request):
    return example_model.scanner("Alpha_prima", request.param)


@pytest.fixture
def codes(example_genomes):
    codes = np.concatenate(example_genomes[0].contigs)
    codes[5000:5040] = dna.N
    return codes


def scan(scanner, *sequences, threads=1):
    records = [(str(number), dna.decode(codes).encode()) for number, codes in enumerate(sequences)]
    batches = list(scanner.scan(records, 0, threads=threads))
    assert sum(batch.bases for batch in batches) == sum(map(len, sequences))
    parts = [batch.sites._replace(record=batch.sites.record + batch.first_record) for batch in batches]
    return Sites._make(map(np.concatenate, zip(*parts, strict=True)))


@pytest.mark.parametrize("block", [blocks.BLOCK, 20_000])
def test_the_reverse_complement_gives_mirrored_sites(scanner, codes, block, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", block)
    forward, reverse = scan(scanner, codes), scan(scanner, dna.reverse_complement(codes))
    mirrored = reverse._replace(position=len(codes) + 1 - reverse.position, strand=1 - reverse.strand)
    tables = (np.transpose(sites[1:])[np.lexsort(sites[3:0:-1])] for sites in (forward, mirrored))
    np.testing.assert_allclose(*tables, atol=1e-3, rtol=0)


def test_blocks_and_threads_do_not_move_a_score(scanner, codes, monkeypatch):
    whole = scan(scanner, codes)
    monkeypatch.setattr(blocks, "BLOCK", 20_000)
    divided = scan(scanner, codes, threads=2)
    np.testing.assert_array_equal(divided.position, whole.position)
    np.testing.assert_allclose(divided.score, whole.score, atol=1e-3)


def test_short_records_do_not_see_each_other(scanner, codes):
    edges = np.cumsum([0, 0, 1, 2, 3, 25, 200, 701, 3000, 0])
    records = np.split(codes[2000 : 2000 + edges[-1]], edges[1:-1])
    together = scan(scanner, *records)
    for number, record in enumerate(records):
        alone = scan(scanner, record)
        np.testing.assert_array_equal(together.position[together.record == number], alone.position)
        np.testing.assert_allclose(together.score[together.record == number], alone.score, atol=1e-4)


def test_motifs_at_the_very_ends_and_beside_n_are_scored(scanner):
    sites = scan(scanner, dna.encode(b"gtNnAG"))
    assert np.transpose(sites[1:4]).tolist() == [[1, dna.PLUS, dna.DONOR], [6, dna.PLUS, dna.ACCEPTOR]]
    assert np.isfinite(sites.score).all()


@pytest.mark.parametrize("unit", [b"GC", b"AGGT", b"CAGGTAAGT", b"ATG", b"N", b"TAAC"])
def test_repeats_get_finite_scores(scanner, unit):
    assert np.isfinite(scan(scanner, dna.encode(unit * 3000)).score).all()


def test_introns_pair_real_sites_and_are_no_likelier_than_either(example_model, example_genomes):
    genome, scanner = example_genomes[0], example_model.scanner("Alpha_prima")
    (batch,) = scanner.scan([("a", dna.decode(genome.contigs[0]).encode())], 0.01, introns=True)
    chance = dict(zip(zip(*batch.sites[1:4], strict=True), sigmoid(batch.sites.score), strict=True))
    introns = [Introns._make(row) for row in zip(*batch.introns, strict=True)]
    for _, start, end, strand, probability in introns:
        assert probability <= min(chance[start, strand, strand], chance[end, strand, 1 - strand]) + 1e-5
    called = {(0, i.strand, i.start - 1, i.end) for i in introns if i.probability > 0.5}
    real = {intron for intron in genome.introns if intron.contig == 0}
    assert len(called & real) > 0.85 * max(len(called), len(real))
    with pytest.raises(UsageError, match="gene-structure pass"):
        example_model.scanner("Alpha_prima", False).scan([], 0.5, introns=True)


@pytest.mark.parametrize("strand", [dna.PLUS, dna.MINUS])
def test_an_explanation_adds_up_to_the_site_models_score(scanner, codes, strand, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 50_000)
    sites, letters = scan(scanner, codes), dna.decode(codes).encode()
    eligible = (sites.strand == strand) & (sites.kind == dna.DONOR) & (sites.position > 60_000)
    best = np.argmax(np.where(eligible, sites.score, -np.inf))
    (why,) = explain(scanner, letters, [(sites.position[best], strand, dna.DONOR)])
    assert why["score"] == sites.score[best]
    assert why["bases"][why["cut"] :][:2] == "GT"
    assert sigmoid(why["baseline"] + sum(why["contributions"])) == pytest.approx(
        why["level0"]["site_model"], abs=0.01
    )
    assert ("gene_structure" in why["level0"]) == scanner.context
    with pytest.raises(DataError, match="no candidate donor"):
        explain(scanner, letters, [(sites.position[best] + 1, strand, dna.DONOR)])


def test_many_explanations_share_one_pass(example_model, codes, monkeypatch):
    scanner = example_model.scanner("Alpha_prima")
    sites, letters, passes = scan(scanner, codes), dna.decode(codes).encode(), []
    best = np.argsort(-sites.score)[:30]
    parse = GenePass.parse
    monkeypatch.setattr(GenePass, "parse", lambda *arguments: passes.append(1) or parse(*arguments))
    reasons = explain(scanner, letters, [(sites.position[i], sites.strand[i], sites.kind[i]) for i in best])
    assert [why["score"] for why in reasons] == sites.score[best].tolist()
    assert len(passes) == 1


def test_each_organisms_sequence_chooses_its_own_clade(example_model, example_genomes):
    for genome in example_genomes:
        assert choose_node(example_model, genome.contigs).startswith(genome.organism.split("_")[0])


def test_the_generalizer_kernel_is_a_plain_network():
    hidden, output, features = (
        np.random.default_rng(0).normal(size=size).astype(np.float32) for size in [(4, 8), 4, (20, 7)]
    )
    expected = np.maximum(features @ hidden[:, :-1].T + hidden[:, -1], 0) @ output
    network = Generalizer(list("abcdefg"), hidden, output)
    np.testing.assert_allclose(network.corrections(features), expected, atol=1e-5)
    # A later release may add features, and put them in another order.
    widened = np.column_stack([features[:, ::-1], features[:, 0]])
    np.testing.assert_allclose(network.reading(list("gfedcbaz")).corrections(widened), expected, atol=1e-5)


def test_a_like_composition_does_not_choose_a_node_that_finds_no_genes(workspace, example):
    _, starter = workspace.models.splice("eukaryotes")
    simulated = [dna.encode(record.letters) for record in read_dna(example / "new/Beta_nova.fa")]
    assert choose_node(starter, simulated) == "Eukaryota"


@pytest.mark.parametrize("organism", ["Apis_mellifera", "Ustilago_maydis"])
def test_an_unseen_organism_is_not_served_by_a_stranger_of_like_composition(workspace, shared_data, organism):
    _, starter = workspace.models.splice("eukaryotes")
    own = starter.tree.lineage(organism)[1:]
    others = {name: node for name, node in starter.level0.nodes.items() if name not in own}
    unaware = replace(starter, level0=replace(starter.level0, nodes=others))
    contigs = [
        dna.encode(each.letters) for each in read_dna(shared_data / f"splice/genomes/{organism}.fa.gz")
    ]
    assert choose_node(unaware, spread_sample(contigs)) == "Eukaryota"


@pytest.mark.parametrize("name", ["ensembl_human", "tophat_junctions_human"])
def test_gene_poor_human_sequence_is_not_served_by_a_plant(workspace, shared_data, name):
    _, starter = workspace.models.splice("eukaryotes")
    contigs = [dna.encode(each.letters) for each in read_dna(shared_data / f"splice/raw/{name}.fa")]
    assert "Euarchontoglires" in starter.tree.lineage(choose_node(starter, spread_sample(contigs)))
