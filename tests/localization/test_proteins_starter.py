import csv
import io
from pathlib import Path

import numpy as np
import pytest

from cladesite.evaluation.classes import calls, f1_scores, f1_thresholds
from cladesite.localization.features.sequence import terminus
from cladesite.localization.features.sequence.blocks import WIDTH, Blocks
from cladesite.localization.features.sequence.residues import AMINO_ACIDS, BACKGROUND, Residues
from cladesite.localization.features.sequence.search import substitution_scores
from cladesite.localization.model import LocalizationModel
from cladesite.localization.requests import to_record
from cladesite.localization.starter.corpus import Corpus
from cladesite.localization.starter.families import Stretches, learn_families
from cladesite.modelfile.archive import from_bytes, to_bytes
from cladesite.services.localization_starters import trusted_organism

STARTER = Path(__file__).parents[2] / "models/proteins.cladesite"
INSULIN = (
    "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQ"
    "VGQVELGGGPGAGSLQPLALEGSLQKRGIVEQCCTSICSLYQLENYCN"
)
COX4 = (
    "MLSLRQSIRFFKPATRTLCSSRYLLQQKPVVKTAQNLAEVNGPETLIGPGAKEGTVPTDLDQETGLARLELLGKLEGIDVFDTKPLDSSRKGTMKDPIIIESY"
)
RUBISCO = (
    "MASSMLSSATMVASPAQATMVAPFNGLKSSAAFPATRKANNDITSITSNGGRVNCMQVWPPIGKKKFETLSYLPDLTDSELAKEVDYLIRNKWIPCVEFELEHG"
    "FVYREHGNSPGYYDGRYWTMWKLPLFGCTDSAQVLKEVEECKKEYPNAFIRIIGFDNTRQVQCISFIAYKPPSFTG"
)
HISTONE = (
    "MSGRGKGGKGLGKGGAKRHRKVLRDNIQGITKPAIRRLARRGGVKRISGLIYEETRGVLKVFLENVIRDAVTYTEHAKRKTVTAMDVVYALKRQGRTLYGFGG"
)
SYNAPTOBREVIN = (
    "MSATAATAPPAAPAGEGGPPAPPPNLTSNRRLQQTQAQVDEVVDIMRVNVDKVLERDQKLSELDDRADALQAGASQFETSAAKLKRKYWWKNLKMMIILGVICAI"
    "ILIIIIVYFST"
)


@pytest.fixture(scope="module")
def starter():
    return LocalizationModel.from_stored(from_bytes(STARTER.read_bytes(), "proteins"))


@pytest.fixture
def localize(cli, tmp_path):
    def run(titled, *options):
        (tmp_path / "in.fa").write_text(
            "".join(f">{title}\n{letters}\n" for title, letters in titled.items())
        )
        finished = cli("localize", tmp_path / "in.fa", *options)
        return list(csv.DictReader(io.StringIO(finished.out), delimiter="\t")), finished

    return run


def random_protein(random, length):
    return "".join(random.choice(list(AMINO_ACIDS), length, p=BACKGROUND / BACKGROUND.sum(dtype=float)))


def test_well_known_proteins_get_their_peptides_cuts_and_membranes(localize):
    rows, finished = localize(dict(enumerate([INSULIN, COX4, RUBISCO, HISTONE, SYNAPTOBREVIN])))
    assert [row["localization"] for row in rows[:4]] == [
        "Extracellular",
        "Mitochondrion",
        "Plastid",
        "Nucleus",
    ]
    assert [row["peptide"] for row in rows] == ["signal", "mitochondrial", "plastid", "none", "none"]
    assert [rows[0]["cleavage"], rows[3]["cleavage"]] == ["24", ""]
    assert [float(rows[place]["membrane"]) > 0.5 for place in (0, 3, 4)] == [False, False, True]
    assert all(row["locations"].startswith(row["localization"]) for row in rows)
    assert "; " in rows[4]["locations"]
    assert "no organism named, which --organism would check: 1" in finished.err


@pytest.mark.parametrize(
    ("title", "options", "has_plastids"),
    [
        ("P", ["--organism", "human"], False),
        ("P", ["--organism", "Trypanosoma"], False),
        ("P", ["--organism", "Rhodophyta"], True),
        ("P name OS=Mus musculus GN=x", [], False),
        ("P name OX=4932", [], False),
        ("P name OX=4932", ["--organism", "maize"], True),
    ],
)
def test_an_organism_without_plastids_gets_none(localize, title, options, has_plastids):
    (row,), _ = localize({title: RUBISCO}, "--explain", *options)
    signs = (
        float(row["Plastid"]) > 0,
        row["peptide"] == "plastid",
        "Plastid" in row["locations"] + row["reasons"],
    )
    assert signs == (has_plastids,) * 3


def test_a_prokaryote_is_refused_and_a_stray_one_is_marked(localize, api):
    for title, options in (("P", ["--organism", "E. coli"]), ("P x OS=Escherichia coli", [])):
        rows, finished = localize({title: INSULIN}, *options)
        assert (rows, finished.code, "not a eukaryote" in finished.err) == ([], 1, True)
    body = {"records": [{"sequence": INSULIN}], "organism": "Bacillus subtilis"}
    assert api.post("/predict/localization", json=body).status_code == 422
    rows, _ = localize({"A x OS=Escherichia coli": INSULIN, "B x OS=Homo sapiens": INSULIN})
    assert [(row["doubt"], row["peptide"]) for row in rows] == [("not a eukaryote", ""), ("", "signal")]


@pytest.mark.parametrize(
    ("name", "node", "trusted"),
    [
        ("human", "Mammalia", True),
        ("Beta_nova", "Arabidopsis_thaliana", True),
        ("Beta_nova", "Fungi", False),
        ("my_assembly", "Fungi", False),
        ("", "Fungi", False),
    ],
)
def test_annotate_passes_on_only_a_name_that_means_a_taxon(name, node, trusted):
    assert trusted_organism(name, node) == (name if trusted else None)


def test_the_peptide_the_membrane_and_the_family_are_reasons(api):
    records = [{"sequence": each} for each in (COX4, SYNAPTOBREVIN)]
    results = api.post("/predict/localization", json={"records": records, "explain": True}).json()["results"]
    peptide = results[0]["reasons"]["factors"][0]
    assert (peptide["name"], peptide["value"]) == ("mitochondrial peptide", COX4[: results[0]["cleavage"]])
    assert {factor["kind"] for factor in results[1]["reasons"]["factors"]} >= {"membrane", "family"}


def test_a_users_sequence_model_borrows_the_peptides(localize, workspace, model):
    workspace.models.add("mine", to_bytes(model.to_stored()))
    (row,), finished = localize({"P": INSULIN}, "--model", "mine")
    assert (row["peptide"], row["cleavage"], "are from proteins@1" in finished.err) == ("signal", "24", True)


def test_an_answer_depends_on_neither_neighbours_nor_threads(starter, monkeypatch):
    sequences = [INSULIN, "M", "", "MKLLLLA", RUBISCO, "X" * 50, HISTONE * 40]
    records = [to_record(1, sequence=each) for each in sequences]
    together = starter.predict(records)
    monkeypatch.setattr("cladesite.localization.model._BATCH_RECORDS", 1)
    apart = starter.predict(records, threads=2)
    assert together.probabilities == pytest.approx(apart.probabilities, abs=1e-4)
    assert [each[:2] for each in together.sorting] == [each[:2] for each in apart.sorting]
    assert all(
        (each.cleavage or -1) < len(letters) for each, letters in zip(apart.sorting, sequences, strict=True)
    )


def test_the_network_agrees_with_a_plain_convolution(starter):
    network, protein = starter.evidence.termini.networks[0], Residues([INSULIN])
    (codes,), places = terminus.terminal_codes(protein), range(terminus.REACH)
    states = np.array([sum(network.words[tap, codes[at + tap]] for tap in range(5)) for at in places])
    states = np.maximum(states + network.positions, 0)
    for layer, (filters, biases) in enumerate(zip(network.filters, network.filter_biases, strict=True)):
        padded, taps = np.pad(states, ((2**layer,) * 2, (0, 0))), np.split(filters, 3, axis=1)
        sums = sum(padded[tap * 2**layer :][: len(states)] @ taps[tap] for tap in range(3))
        states = states + np.maximum(sums + biases, 0)
    last, inside = np.split(states @ network.cuts, 2, axis=1)
    possible = slice(terminus.SHORTEST_PEPTIDE - 1, len(INSULIN) - 1)
    odds = np.exp((last + inside.cumsum(0) + network.cut_biases)[possible].astype(float))
    summary = [*states.max(0), *(x for a, b in terminus.POOLS for x in states[a:b].mean(0))]
    summary += [*np.arcsinh(np.log(odds.sum(0))), -1]
    scores = (
        np.maximum(summary @ network.hidden + network.hidden_bias, 0) @ network.output + network.output_bias
    )
    scores[1:5] += np.log(odds.sum(0))
    reading = network.read(codes[None], protein.lengths, np.array([-1]))
    assert reading.scores[0] == pytest.approx(scores, abs=1e-3)
    assert np.exp(reading.cuts[0].T[possible]) == pytest.approx(odds / odds.sum(0), abs=1e-4)


def test_the_seeded_search_finds_what_trying_every_place_does():
    random, blosum = np.random.default_rng(0), substitution_scores()
    motifs = [random_protein(random, WIDTH) for _ in range(4)]
    columns = np.array([[AMINO_ACIDS.index(letter) for letter in motif] for motif in motifs], np.uint8)
    sequences = [
        motifs[0][10:],
        random_protein(random, 90),
        motifs[2][:25] + "GS" * 9 + motifs[2] + motifs[3][:30],
    ]
    proteins, expected = Residues(sequences), set()
    for protein, (start, stop) in enumerate(zip(proteins.starts, proteins.stops, strict=True)):
        for block, kinds in enumerate(columns):
            sums = {
                at: np.r_[0, blosum[kinds, proteins.codes[at : at + WIDTH]].cumsum()]
                for at in range(start - 25, stop - 14)
            }
            score, at = max(((own - np.minimum.accumulate(own)).max(), at) for at, own in sums.items())
            expected |= {(protein, block, at, score)} if score >= 60 else set()
    assert len(expected) == 3
    assert set(zip(*Blocks(columns, blosum).search(proteins, 60), strict=True)) == expected


def test_blocks_are_learnt_only_from_several_known_proteins():
    random = np.random.default_rng(0)
    common, lone, unknown = (random_protein(random, 200) for _ in range(3))

    def relative(ancestor):
        return "".join(np.where(random.random(200) < 0.25, list(random_protein(random, 200)), list(ancestor)))

    sequences = [*map(relative, [common] * 6 + [unknown] * 4), lone]
    locations = np.eye(10, dtype=bool)[[6] * 6 + [1] * 5]
    corpus = Corpus(*[np.zeros(11)] * 4, locations, *[np.zeros(11)] * 4)
    families = learn_families(Stretches.of(Residues(sequences)), corpus, ~np.isin(range(11), range(6, 10)))
    votes = families.features([relative(common), lone, unknown])
    assert np.flatnonzero(votes[0, :10]).tolist() == [6]
    assert not votes[1:].any()


def test_thresholds_beat_one_half_and_are_lower_for_a_rare_class():
    random = np.random.default_rng(0)
    probabilities = random.beta([2, 2, 0.3], [2, 3, 4], (20_000, 3))
    targets = random.random(probabilities.shape) < probabilities
    thresholds = f1_thresholds(targets, probabilities)

    def merit(own):
        micro, each = f1_scores(targets, calls(probabilities, True, own))
        return micro + each.mean()

    assert thresholds[2] < thresholds[0] < 0.5
    assert merit(thresholds) > max(merit(0.5), merit(thresholds + 0.06), merit(thresholds - 0.06))


def test_a_trained_network_reads_as_it_did_in_torch():
    torch = pytest.importorskip("torch")
    from cladesite.localization.starter.terminus import Trainee

    proteins, trainee = Residues([INSULIN, RUBISCO]), Trainee(3, normalized=True)
    codes, plant = terminus.terminal_codes(proteins), np.array([-1, 1], np.float32)
    inputs = map(torch.tensor, (codes.astype(int), terminus.possible_cuts(proteins.lengths), plant))
    trainee(*(inputs := list(inputs)))  # So that the normalization has learnt something.
    reading = trainee.exported().read(codes, proteins.lengths, plant)
    assert reading.scores == pytest.approx(trainee(*inputs)[0].detach().numpy(), abs=0.03)
