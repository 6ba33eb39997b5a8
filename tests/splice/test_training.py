"""Training from genomes: the stack, partial annotation, grafting and self-training."""

import weakref
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import DataError, UsageError
from cladesite.evaluation.calibration import sigmoid
from cladesite.formats.newick import parse_newick
from cladesite.modelfile.archive import from_bytes, to_bytes
from cladesite.splice import dna
from cladesite.splice.grading.sites import grade
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.genome import Genome
from cladesite.splice.model import SpliceModel
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.structure.annotated import annotated_segments
from cladesite.splice.structure.grammar import IS_CODING, LANE_FRAME, LANE_STRAND
from cladesite.splice.surveys import examples, pieces, survey
from cladesite.splice.svm.settings import SvmSettings
from cladesite.splice.training import train_splice
from cladesite.splice.training.held_out import Rows
from cladesite.splice.training.level1 import calibration_lines
from cladesite.splice.training.placement import place_organisms
from cladesite.splice.training.train import cross_fit


@pytest.fixture(scope="module")
def nova(example):
    return load_genome("Beta_nova", example / "new/Beta_nova.fa", example / "new/Beta_nova.gff3")


def figure(name, model, genome, context=True):
    scanner = model.scanner(model.resolve(genome.organism), context)
    return np.mean([row[name] for row in grade(scanner, genome)])


def member(model, name):
    return next(member for member in model.members if member.name == name)


def test_every_part_is_a_member_with_held_out_figures(example_model):
    roles = {member.name: member.role for member in example_model.members}
    assert roles == {
        **{"site_models": "level0", "gene_structure": "level0", "generalizer": "level1"},
        **dict.fromkeys(["Exempla", "Alpha", "Beta"], "node"),
        **dict.fromkeys(["Alpha_prima", "Alpha_secunda", "Beta_prima", "Beta_secunda"], "organism"),
    }
    assert all(0.3 < member.metrics["auprc"] <= 1 for member in example_model.members)
    assert member(example_model, "Alpha_prima").details["coverage"] == "complete"


def test_context_beats_the_site_models_on_an_unseen_organism(example_model, nova):
    assert example_model.resolve("beta nova") == "Beta"
    assert figure("auprc", example_model, nova) > figure("auprc", example_model, nova, context=False) + 0.05
    assert 0.8 < figure("expected_over_true", example_model, nova) < 1.25


def test_neither_threads_nor_input_order_leave_a_trace(example_genomes):
    first, second = example_genomes[:2]
    models = train_splice([first, second], threads=1), train_splice([second, first], threads=2)
    assert to_bytes(models[0].to_stored()) == to_bytes(models[1].to_stored())


def test_a_stored_model_scores_exactly_as_the_trained_one(example_model, nova):
    restored = SpliceModel.from_stored(from_bytes(to_bytes(example_model.to_stored()), "m"))
    records = [("a", dna.decode(nova.contigs[0]).encode())]
    (before,), (after,) = (model.scanner("Beta").scan(records, 0) for model in (example_model, restored))
    np.testing.assert_array_equal(before.sites.score, after.sites.score)


def few_junctions(genome):
    return replace(genome, introns=genome.introns[::5], transcripts=[])


def few_genes(genome):
    kept = genome.transcripts[::4]
    ends = {(t.contig, stop) for t in kept for _, stop in t.exons}
    return replace(
        genome, transcripts=kept, introns=[i for i in genome.introns if (i.contig, i.start) in ends]
    )


def no_annotation(genome):
    return replace(genome, introns=[], transcripts=[])


@pytest.mark.parametrize(
    ("thinned", "coverage", "with_base"),
    [(few_junctions, "partial", False), (few_genes, "partial", True), (no_annotation, "unannotated", True)],
)
def test_unannotated_genes_do_not_lower_the_probabilities(example_model, nova, thinned, coverage, with_base):
    model = train_splice([thinned(nova)], base=example_model if with_base else None)
    assert member(model, "Beta_nova").details["coverage"] == coverage
    assert any("self-training" in note for note in model.notes)
    assert figure("auprc", model, nova) > 0.85
    for context in (True, False):
        assert 0.7 < figure("expected_over_true", model, nova, context) < 1.4


def test_a_graft_leaves_the_base_nodes_as_they_were(example_model, nova):
    model = train_splice([replace(nova, organism="Gamma nova")], base=example_model)
    assert model.tree.lineage("Gamma_nova")[1] == "Beta"
    assert any("fits its sequence best" in note for note in model.notes)
    records = [("a", dna.decode(nova.contigs[0]).encode())]
    (before,), (after,) = (own.scanner("Alpha_prima").scan(records, 0) for own in (example_model, model))
    np.testing.assert_array_equal(before.sites.score, after.sites.score)


def test_a_grafts_headline_is_its_own(example_model, nova):
    complete, partial = (train_splice([own], base=example_model) for own in (nova, few_junctions(nova)))
    assert complete.metrics["auprc"] == member(complete, "Beta_nova").metrics["auprc"]
    assert "auprc" not in partial.metrics
    assert any("no data: Beta_nova" in note for note in example_model.notes)


def test_an_organism_that_the_base_holds_starts_afresh_and_claims_no_figures(example_model, example_genomes):
    genome = example_genomes[0]
    again = train_splice([genome], base=example_model, parent="Beta")
    stranger = train_splice([replace(genome, organism="Stranger")], base=example_model, parent="Beta")
    assert again.tree.parent["Alpha_prima"] == member(again, "Alpha_prima").parent == "Beta"
    assert again.metrics == member(again, "Alpha_prima").metrics == {}
    assert any("no held-out figures for Alpha_prima" in note for note in again.notes)
    assert figure("auprc", again, genome) == figure("auprc", stranger, replace(genome, organism="Stranger"))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(1, 2000)), max_size=8), st.integers(300, 2000))
def test_pieces_of_any_size_advance_and_cover_the_contig(gaps_and_lengths, size):
    edges = np.cumsum(gaps_and_lengths, dtype=int).reshape(-1, 2)
    length = edges.max(initial=0) + size // 3
    found = list(islice(pieces._between(edges, length, size), 500))
    assert all(start < stop for start, stop in found)
    assert [0, *(stop for _, stop in found)] == [*(start for start, _ in found), length]
    assert not any(start < cut < stop for _, cut in found for start, stop in edges)


def test_a_code_with_no_sure_stop_codon_trains_site_models_alone(nova):
    code = {"Beta_nova": 27}
    model = train_splice([nova], settings=SpliceSettings(context=False, genetic_codes=code))
    assert figure("auprc", model, nova) > 0.5
    with pytest.raises(UsageError, match="Train the site models alone"):
        train_splice([nova], settings=SpliceSettings(genetic_codes=code))


@pytest.mark.parametrize(
    ("newick", "lineage"),
    [
        ("((Alpha_prima,Alpha_secunda),New);", ["Exempla", "Alpha", "New"]),
        ("((Alpha_prima,(New,Other)Fresh),Beta_prima);", ["Exempla", "Alpha", "Alpha_prima", "Fresh", "New"]),
        ("(Alpha_prima,Beta_prima,New);", ["Exempla", "New"]),
        ("((New,Other)Beta,Stranger);", ["Exempla", "Beta", "New"]),
    ],
)
def test_a_users_tree_places_a_graft_by_its_known_relatives(example_model, newick, lineage):
    tree, _ = place_organisms(["New"], parse_newick(newick), example_model, None, None)
    assert tree.lineage("New") == lineage


def test_a_genetic_code_lets_exons_run_through_its_sense_codons(example_model, nova):
    contigs = [codes.copy() for codes in nova.contigs]
    for codes, segments in zip(contigs, annotated_segments(nova, np.zeros(64, bool)), strict=True):
        exons = segments.take(IS_CODING[segments.lane])
        for lane, start, stop in zip(exons.lane, exons.start, exons.stop, strict=True):
            for first in range(start + 9 + (LANE_FRAME[lane] - start) % 3, stop - 9, 45):
                codes[first : first + 3] = dna.encode(b"TTA" if LANE_STRAND[lane] else b"TAA")
    ciliate = replace(nova, contigs=contigs)
    model = train_splice(
        [ciliate], settings=SpliceSettings(genetic_codes={"beta nova": 6}), base=example_model
    )
    assert figure("auprc", model, ciliate) > 0.95 > 0.85 > figure("auprc", example_model, ciliate)


def test_a_large_genome_is_sampled_without_bias(nova, monkeypatch):
    monkeypatch.setattr(pieces, "_MOST_BASES_WITH_SITES", 50_000)
    model = train_splice([nova], settings=SpliceSettings(context=False))
    assert member(model, "Beta_nova").metrics["donor"]["sites"] == pytest.approx(len(nova.introns), rel=0.25)
    assert 0.7 < figure("expected_over_true", model, nova) < 1.6


def test_genomes_are_read_one_at_a_time_and_share_a_bounded_sample(example_genomes, monkeypatch):
    monkeypatch.setattr(pieces, "_MOST_BASES_WITH_SITES", 100_000)
    monkeypatch.setattr(survey, "_FULLY_SAMPLED", 2)
    alive = []

    class OneByOne(list):
        def __iter__(self):
            for genome in example_genomes:
                assert not any(reference() for reference in alive)
                contigs = [codes.copy() for codes in genome.contigs]
                alive.extend(map(weakref.ref, contigs))
                yield replace(genome, contigs=contigs)
                del contigs

    surveys = cross_fit(OneByOne(example_genomes), settings=SpliceSettings(context=False)).surveys
    assert 200_000 < sum(sample.batch.bases for own in surveys for sample in own.samples) < 250_000


def test_with_many_sites_a_clade_learns_from_fewer_decoys(example_genomes, example_model, monkeypatch):
    monkeypatch.setattr(examples, "_MANY_SITES", 500)
    model = train_splice(example_genomes, example_model.tree, SpliceSettings(context=False))
    for node, share in (("Exempla", 0.3), ("Alpha_prima", 1)):
        own, usual = (member(each, node).details["donor"] for each in (model, example_model))
        assert own["positives"] == usual["positives"]
        assert own["examples"] / usual["examples"] == pytest.approx(share, abs=0.02)


def test_a_single_intron_is_enough_to_train(nova):
    intron = nova.introns[0]
    codes = nova.contigs[intron.contig][intron.start - 40 : intron.stop + 40]
    tiny = Genome("Tiny", ["c"], [codes], [intron._replace(contig=0, start=40, stop=len(codes) - 40)])
    assert figure("auprc", train_splice([tiny]), tiny) > 0.5


def test_a_method_without_clades_serves_only_its_organisms(example_genomes, example_model, nova):
    settings = SpliceSettings(SvmSettings(method="union"), context=False)
    model = train_splice(example_genomes[:2], example_model.tree, settings)
    with pytest.raises(DataError, match="It serves Alpha_prima, Alpha_secunda"):
        model.resolve("Alpha")
    with pytest.raises(UsageError, match="no clades"):
        train_splice([nova], base=model)


def test_impossible_requests_name_their_cause(example_model, nova):
    blank = Genome("Blank", ["c"], [np.zeros(5000, np.uint8)])
    for genomes, options, cause in [
        ([no_annotation(nova)], {}, "needs a start"),
        ([nova, replace(nova, organism="beta nova")], {}, "more than once"),
        ([nova], {"parent": "Beta"}, "needs a base model"),
        ([replace(nova, organism="Beta_nva")], {"tree": example_model.tree}, "Near names: Beta_nova"),
        ([replace(nova, organism="Beta")], {"tree": example_model.tree}, "is a clade"),
        ([nova], {"settings": SpliceSettings(genetic_codes={"Other": 6})}, "not being trained"),
        ([blank], {"base": example_model}, "No intron could be found"),
    ]:
        with pytest.raises((DataError, UsageError), match=cause):
            train_splice(genomes, **options)


def test_a_few_unannotated_sites_do_not_flatten_the_calibration():
    random, count = np.random.default_rng(0), 40_000
    log_odds, kind = random.uniform(-8, 12, count), random.integers(0, 2, count)
    annotated = random.random(count) < 0.97 * sigmoid(log_odds)
    rows = Rows(None, log_odds, kind, annotated, np.ones(count), None)
    lines = calibration_lines(rows, log_odds, np.array([[0.8, -0.5]] * 2))
    np.testing.assert_allclose(lines, [[1, 0]] * 2, atol=0.1)


def test_a_few_human_junctions_alone_teach_their_own_sites(shared_data):
    raw = shared_data / "splice/raw"
    genome = load_genome("Human", raw / "tophat_junctions_human.fa", raw / "tophat_junctions_human.bed")
    assert figure("f1", train_splice([genome]), genome) > 0.6
