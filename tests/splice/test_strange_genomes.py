"""Input that is unlike the model's organisms: satellites, gaps, wrong names, other codes, and no introns."""

from dataclasses import replace

import numpy as np
import pytest

from cladesite.splice import dna
from cladesite.splice.features.composition import distinct_words
from cladesite.splice.loading import load_genome, sampling
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.serving import choose_serving
from cladesite.splice.structure.annotated import annotated_segments
from cladesite.splice.structure.grammar import IS_CODING, LANE_FRAME, LANE_STRAND
from cladesite.splice.training import train_splice

RANDOM = np.random.default_rng(0)
SATELLITE = np.tile(RANDOM.integers(0, 4, 171).astype(np.uint8), 12_000)
GAP = np.full(2_000_000, dna.N, np.uint8)


@pytest.fixture(scope="module")
def nova(example):
    return load_genome("Beta_nova", example / "new/Beta_nova.fa", example / "new/Beta_nova.gff3")


@pytest.fixture
def starter(workspace):
    return workspace.models.splice("eukaryotes").model


def excerpt(shared_data, organism):
    return spread_sample(load_genome("", shared_data / f"splice/genomes/{organism}.fa.gz").contigs)


def test_distinct_words_are_counted_within_a_tenth():
    codes = np.concatenate([RANDOM.integers(0, 4, 3000).astype(np.uint8), SATELLITE[:5000]])
    words = {bytes(codes[at : at + 16]) for at in range(len(codes) - 15)}
    assert distinct_words(codes) == pytest.approx(len(words), rel=0.1)


def test_a_sample_comes_from_the_whole_input_and_passes_over_satellites_and_gaps():
    pieces = RANDOM.integers(0, 4, (100, 25_000)).astype(np.uint8)
    sample = spread_sample([SATELLITE, GAP, *pieces])
    places = [next(row for row, piece in enumerate(pieces) if np.array_equal(piece, own)) for own in sample]
    assert len(places) == 16 and np.diff([0, *places, 100]).max() < 15


def test_the_root_serves_where_there_is_nothing_to_judge_by(example_model):
    assert choose_serving(example_model, None, spread_sample([SATELLITE, GAP])).node == "Exempla"


def test_a_scan_looks_past_a_long_first_contig(cli, stored_example_model, example, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "_READ_AHEAD", 50_000)
    fasta = tmp_path / "genome.fa"
    satellites = (f">satellite{number}\n{dna.decode(SATELLITE[:100_000])}\n" for number in range(2))
    fasta.write_text("".join(satellites) + (example / "genomes/Alpha_prima.fa").read_text())
    assert "node Alpha" in cli("scan", fasta, "--model", "example").err


def test_a_wrong_name_is_doubted_and_a_right_one_is_not(starter, shared_data):
    sample = excerpt(shared_data, "Plasmodium_vivax_like")
    assert "fits the sequence far better than Homo_sapiens" in choose_serving(starter, "human", sample).why
    assert "far better" not in choose_serving(starter, "Plasmodium vivax", sample).why


def test_remote_kin_serve_only_if_they_fit_better_than_the_root(starter, shared_data):
    assert choose_serving(starter, "Toxoplasma gondii", []).node == "Plasmodium"
    assert (
        choose_serving(starter, "Toxoplasma gondii", excerpt(shared_data, "Oryza_sativa")).node == "Eukaryota"
    )
    kin = excerpt(shared_data, "Plasmodium_falciparum")
    assert choose_serving(starter, "Toxoplasma gondii", kin).node == "Plasmodium"


def recoded(genome, codon):
    contigs = [codes.copy() for codes in genome.contigs]
    for codes, segments in zip(contigs, annotated_segments(genome, np.zeros(64, bool)), strict=True):
        exons = segments.take(IS_CODING[segments.lane])
        for lane, start, stop in zip(exons.lane, exons.start, exons.stop, strict=True):
            bases = dna.reverse_complement(dna.encode(codon)) if LANE_STRAND[lane] else dna.encode(codon)
            for first in range(start + 9 + (LANE_FRAME[lane] - start) % 3, stop - 9, 90):
                codes[first : first + 3] = bases
    return replace(genome, contigs=contigs, introns=[], transcripts=[])


@pytest.mark.parametrize(("codon", "code"), [(b"CAA", None), (b"TAA", 6), (b"TAG", 6), (b"TGA", 10)])
def test_the_genetic_code_is_read_off_the_genome(example_model, nova, codon, code):
    choice = choose_serving(example_model, "Beta", spread_sample(recoded(nova, codon).contigs))
    assert choice.genetic_code == code
    assert ("genetic code" in choice.why) == bool(code)


def test_an_unannotated_ciliate_is_trained_under_its_own_code(example_model, nova):
    model = train_splice([recoded(nova, b"TAA")], base=example_model)
    assert model.genetic_code("Beta_nova") == 6


def test_a_genome_without_introns_learns_that_it_has_none(example_model, example_genomes):
    genes = []
    for genome in example_genomes:
        for contig, _, exons, (first, last) in genome.transcripts:
            codes = genome.contigs[contig]
            spliced = [codes[max(a, first) : min(b, last)] for a, b in exons]
            genes += [*spliced, RANDOM.integers(0, 4, 60).astype(np.uint8)]
    bacterium = replace(genome, organism="Dense", contigs=[np.concatenate(genes)], introns=[], transcripts=[])
    model = train_splice([bacterium], base=example_model)
    assert any("no more introns than chance" in note for note in model.notes)
    (batch,) = model.scanner("Dense").scan([("", bacterium.contigs[0])], 0.5)
    assert len(batch.sites.kind) == 0
