import numpy as np
import pytest

from cladesite.errors import DataError, UsageError
from cladesite.formats.newick import parse_newick
from cladesite.modelfile import archive
from cladesite.splice.dna import ACCEPTOR, DONOR, PLUS
from cladesite.splice.grading.comparison import compare_windows
from cladesite.splice.model import SpliceModel
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.svm.settings import SvmSettings
from cladesite.splice.training.windows import train_from_windows
from cladesite.splice.training.windows.table import read_windows

SETTINGS = SpliceSettings(SvmSettings(solver="coordinate"))
CONSENSUS = {"donor": "CAGGTAAGT", "acceptor": "TTCAGGTTC"}
OFFSET = 20
TREE = parse_newick("((Aa,Bb)Near,Cc)root;")


def windows(kind, count, seed=0):
    """Labels and sequences; real sites keep each consensus base but the motif's with a chance of 0.7."""
    random = np.random.default_rng(seed)
    for number in range(count):
        letters = random.choice(list("ACGT"), 40)
        for place, base in enumerate(CONSENSUS[kind], OFFSET - 3):
            if place in (OFFSET, OFFSET + 1) or (number % 2 and random.random() < 0.7):
                letters[place] = base
        yield number % 2, "".join(letters)


def write(path, header, rows):
    path.write_text("\n".join("\t".join(map(str, row)) for row in (header.split(), *rows)) + "\n")
    return path


def score(model, node, sequence, kind):
    (batch,) = model.scanner(model.resolve(node)).scan([("s", sequence.encode())], 0)
    sites = batch.sites
    here = (sites.position == OFFSET + 1 + kind) & (sites.strand == PLUS) & (sites.kind == kind)
    return sites.score[here].item()


def accuracy(model, node, kind):
    test = windows(("donor", "acceptor")[kind], 60, seed=99)
    return np.mean([(score(model, node, sequence, kind) > 0) == label for label, sequence in test])


@pytest.fixture
def donors(tmp_path):
    return write(tmp_path / "donors.tsv", "label sequence", windows("donor", 240))


@pytest.fixture
def mixed(tmp_path):
    """Three organisms, of which Bb has few donors and no acceptors."""
    sizes = [
        ("Aa", "donor", 200),
        ("Aa", "acceptor", 200),
        ("Bb", "donor", 16),
        ("Cc", "donor", 40),
        ("Cc", "acceptor", 40),
    ]
    rows = [
        (name, kind, *row) for seed, (name, kind, n) in enumerate(sizes) for row in windows(kind, n, seed)
    ]
    return write(tmp_path / "mixed.tsv", "organism kind label sequence", rows)


def test_a_model_of_one_kind_is_stored_and_scans(donors):
    trained = train_from_windows(donors, settings=SETTINGS, organism="My beetle")
    model = SpliceModel.from_stored(archive.from_bytes(archive.to_bytes(trained.to_stored()), "m"))
    assert accuracy(model, "my_beetle", DONOR) > 0.85
    assert model.metrics["expected_over_true"] == pytest.approx(1, abs=0.05)
    assert "The model knows only donors." in model.notes
    (batch,) = model.scanner("My_beetle").scan([("s", b"ACAGGTAAGTAGCCAG")], 0)
    assert set(batch.sites.kind) == {DONOR}


def test_gc_donors_are_rarer_than_gt_even_if_only_real_sites_have_them(tmp_path):
    rows = [
        (label, s[: OFFSET + 1] + "C" + s[OFFSET + 2 :] if n % 8 == 1 else s)
        for n, (label, s) in enumerate(windows("donor", 240))
    ]
    model = train_from_windows(write(tmp_path / "t", "label sequence", rows), settings=SETTINGS)
    as_gt, as_gc = (
        score(model, "organism", "A" * 17 + site + "A" * 14, DONOR) for site in ("CAGGTAAGT", "CAGGCAAGT")
    )
    assert 4 < as_gt - as_gc < 8


def test_an_organism_without_one_kind_takes_it_from_its_clade(mixed):
    model = train_from_windows(mixed, TREE, SETTINGS)
    assert accuracy(model, "Bb", DONOR) > 0.8 and accuracy(model, "Bb", ACCEPTOR) > 0.8
    assert [member.name for member in model.members if member.role == "organism"] == ["Aa", "Bb", "Cc"]
    with pytest.raises(DataError, match="Bb has no acceptor windows"):
        train_from_windows(mixed, TREE, SpliceSettings(SvmSettings("plain", "coordinate")))


def test_the_other_kind_can_be_added_from_a_second_table(donors, tmp_path):
    base = train_from_windows(donors, settings=SETTINGS)
    acceptors = write(tmp_path / "a", "label sequence", windows("acceptor", 240))
    model = train_from_windows(acceptors, settings=SETTINGS, base=base)
    assert accuracy(model, "organism", ACCEPTOR) > 0.8
    assert accuracy(model, "organism", DONOR) == accuracy(base, "organism", DONOR)


def test_windows_are_grafted_onto_a_model_of_genomes(donors, example_model):
    model = train_from_windows(donors, None, SETTINGS, "New one", base=example_model, parent="Beta")
    assert model.tree.parent["New_one"] == "Beta" and model.generalizer is None
    assert accuracy(model, "New one", DONOR) > 0.8


@pytest.mark.parametrize("offset", [None, OFFSET, OFFSET + 1])
def test_a_table_as_a_person_types_it_gives_the_same_windows(donors, tmp_path, offset):
    rows = [
        f"{sequence.lower().replace('t', 'u')};{('Negative', 'TRUE')[label]}"
        for label, sequence in windows("donor", 240)
    ]
    typed = tmp_path / "typed.csv"
    typed.write_text("\r\n".join(["Our windows;", "Sequence;Label", *rows, "ACGT;"]), "utf-8-sig")
    table = read_windows(typed, kind="donor", site_offset=offset)
    clean, found = read_windows(donors).kinds[DONOR], table.kinds[DONOR]
    assert found.cut == clean.cut == OFFSET
    assert np.array_equal(found.examples.windows, clean.examples.windows)
    assert np.array_equal(found.examples.labels, clean.examples.labels)
    assert any("1 rows with no label" in note for note in table.notes)


def test_a_genes_windows_and_equal_windows_share_a_group(tmp_path):
    rows = list(windows("donor", 40))
    genes = [
        ("g1", *rows[0]),
        ("g1", *rows[1]),
        ("", *rows[2]),
        ("", *rows[2]),
        *(("", *row) for row in rows[3:]),
    ]
    groups = read_windows(write(tmp_path / "t", "gene label sequence", genes)).kinds[DONOR].examples.groups
    assert groups[0] == groups[1] != groups[2] == groups[3] != groups[4]


@pytest.mark.parametrize(
    ("extra_row", "options", "cause"),
    [
        (("maybe", "ACGT"), {}, "line 42: the label must be 1 or 0, not 'maybe'"),
        ((1, "MSEQPLFFIE"), {}, "line 42 looks like protein"),
        (None, {"site_offset": 5}, "GT after 20 bases"),
        (None, {"kind": "acceptor"}, "Are they aligned"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, extra_row, options, cause):
    path = write(tmp_path / "my.tsv", "label sequence", [*windows("donor", 40), *filter(None, [extra_row])])
    with pytest.raises(DataError, match=f"my.tsv.*{cause}"):
        read_windows(path, **options)


def test_a_table_needs_both_classes_and_options_that_agree_with_it(tmp_path, mixed, donors):
    with pytest.raises(DataError, match="0 decoys"):
        read_windows(write(tmp_path / "t", "label sequence", [row for row in windows("donor", 40) if row[0]]))
    with pytest.raises(UsageError, match=r"given as Aa, but mixed\.tsv has Bb, Cc"):
        read_windows(mixed, organism="Aa")
    with pytest.raises(UsageError, match="name their organism"):
        train_from_windows(donors, TREE)


def test_comparing_shows_that_organisms_with_few_windows_gain_from_each_other(tmp_path):
    names = [f"O{number}" for number in range(8)]
    rows = [(name, *row) for seed, name in enumerate(names) for row in windows("donor", 16, seed)]
    path = write(tmp_path / "t", "organism label sequence", rows)
    rows, _ = compare_windows(path, None, SETTINGS, ["union", "plain"])
    found = {(row["organism"], row["method"]): row for row in rows}
    assert list(found) == [(name, method) for name in (*names, "(mean)") for method in ("union", "plain")]
    union, plain = found["(mean)", "union"], found["(mean)", "plain"]
    assert union["low"] < union["auprc"] < union["high"]
    assert union["gain"] == pytest.approx(union["auprc"] - plain["auprc"], abs=2e-4)
    assert 0 < union["gain_low"] < union["gain"] < union["gain_high"]
    assert plain["gain_low"] == plain["gain_high"] == 0
