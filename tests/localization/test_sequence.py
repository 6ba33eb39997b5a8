import re
import sys

import numpy as np
import pytest

from cladesite.errors import UsageError
from cladesite.localization.features import embedding
from cladesite.localization.features.sequence.features import sequence_features
from cladesite.localization.features.sequence.motifs import COMMON, FAMILIES, MOTIFS, SORTING
from cladesite.localization.features.sequence.residues import (
    AMINO_ACIDS,
    CHARGE,
    HYDROPATHY,
    Residues,
    Windows,
)
from cladesite.localization.features.sequence.signals import (
    membrane_segments,
    signal_peptide,
    transit_peptide,
)

BODY = "DEKNGSTQPADEKLGSTQNY" * 5


def test_a_proteins_features_are_finite_and_its_own():
    random = np.random.default_rng(0)
    sequences = ["".join(random.choice(list(AMINO_ACIDS), length)) for length in (1, 2, 30, 61, 400)]
    sequences += ["I" * 40, "X" * 9, "BJOUZKK", "L" * 25 + "SKL"]
    together = sequence_features(sequences)
    assert np.isfinite(together).all()
    assert together == pytest.approx(np.vstack([sequence_features([each]) for each in sequences]), abs=1e-6)


def test_window_means_match_convolution():
    codes = Residues([BODY, "MKLLI"]).codes
    means = Windows((HYDROPATHY, 7), (CHARGE, 6)).means(codes)
    for row, (values, width) in enumerate([(HYDROPATHY, 7), (CHARGE, 6)]):
        assert means[row] == pytest.approx(
            np.convolve(values[codes], np.ones(width) / width, "same"), abs=1e-5
        )


def test_counts_match_counting_letters():
    sequences = [BODY, "M", "KKXA"]
    proteins = Residues(sequences)
    expected = [[sequence.count(letter) for letter in f"{AMINO_ACIDS}X"] for sequence in sequences]
    assert proteins.counts(proteins.codes, 21).tolist() == expected


def test_motif_counts_match_regular_expressions():
    random = np.random.default_rng(0)
    groups = [patterns.split() for patterns in (COMMON | SORTING | FAMILIES).values()]

    def elements(pattern):
        return re.findall(r"(?:\[.*?\]|.)\??", pattern)

    def instance(pattern):
        kept = (each.rstrip("?") for each in elements(pattern) if "?" not in each or random.random() < 0.5)
        return "".join(random.choice(re.findall(each, AMINO_ACIDS)) for each in kept if each != "-")

    def ends(pattern, sequence):
        backwards = (each if "-" in each else f"(?:(?!-){each[:-1]})?" if "?" in each else f"(?!-){each}"
                     for each in reversed(elements(pattern)))  # fmt: skip
        return len(re.findall(f"(?={''.join(backwards)})", f"-{sequence[::-1]}-"))

    sequences = [instance(pattern) for group in groups for pattern in group]
    sequences += ["".join(random.permutation(sequences)), "X" * 40]
    expected = [[sum(ends(each, sequence) for each in group) for group in groups] for sequence in sequences]
    assert MOTIFS.counts(Residues(sequences)).tolist() == expected
    assert np.any(expected, axis=0).all()


def test_a_signal_peptide_is_found_with_its_cleavage_site():
    leader = "MKRLLLLLLLVLLFSPSAQA"
    scores, sites, *_ = signal_peptide(Residues([leader + BODY, "M" + BODY])).values()
    assert scores[0] > scores[1] + 3
    assert sites[0] + 14 == len(leader)


def test_an_amphipathic_leader_outscores_the_same_residues_in_blocks():
    helix = "MLRRLARLLRSLARRLLR"
    features = transit_peptide(Residues([helix + BODY, "".join(sorted(helix)) + BODY]))
    moments = features["helix of 18: hydrophobic moment"]
    assert moments[0] > 2 * moments[1]


def test_membrane_segments_are_counted():
    segment = "LLIVFLLAILVLGFLLVIALL"
    features = membrane_segments(Residues([BODY, (BODY + segment) * 3, segment + BODY]))
    counts = np.expm1(features["membrane above -0.28: log segments"])
    assert counts == pytest.approx([0, 3, 1])


def test_a_long_protein_keeps_both_ends():
    assert embedding.both_ends("J" + "N" * 249 + "A" * 900 + "C" * 100) == "X" + "N" * 249 + "C" * 100


def test_embeddings_are_batched_cached_and_stacked_as_one_more_view(genes, train, monkeypatch):
    batches, steps = [], []

    def leader_composition(source, batch):
        batches.append(batch)
        return np.array(
            [[sequence[:19].count(letter) for letter in AMINO_ACIDS] for sequence in batch], np.float16
        )

    monkeypatch.setattr(embedding, "_run", leader_composition)
    vectors = embedding.embed(["MKK", "MA", "MKK"], "8M", lambda done, step: steps.append(step))
    assert (batches, steps, vectors.sum(1).tolist()) == ([["MA", "MKK"]], ["embedding proteins"], [3, 2, 3])
    model = train(genes, esm="8M")
    assert (
        next(each for each in model.members if each.name == "logistic:embedding").metrics["accuracy"] > 0.55
    )
    batches.clear()
    assert model.predict(genes.records).present["embedding"].all()
    assert not batches


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UsageError, match="esm extra"):
        embedding.embed(["MKV"], "35M")


def test_a_network_from_a_folder_embeds_the_same_alone_or_in_a_batch(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers", reason="needs the esm extra")
    folder = tmp_path / embedding.MODELS["8M"]
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *AMINO_ACIDS, *"XBUZO", "<mask>"]
    sizes = {"hidden_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 8}
    config = transformers.EsmConfig(
        vocab_size=len(tokens), pad_token_id=1, position_embedding_type="rotary", **sizes
    )
    config.initializer_range = 0.3
    transformers.set_seed(0)
    transformers.EsmModel(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(tokens))
    monkeypatch.setenv("CLADESITE_ESM_FOLDER", str(tmp_path))
    together = embedding.embed(["MBJOUXZ", BODY * 9], "8M")
    monkeypatch.setenv("CLADESITE_HOME", str(tmp_path / "another"))
    assert together[0] == pytest.approx(embedding.embed(["MBJOUXZ"], "8M")[0], abs=5e-3)
    assert np.abs(together[0] - together[1]).max() > 0.1
