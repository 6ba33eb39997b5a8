import csv
from dataclasses import replace

import pytest

from cladesite.errors import DataError
from cladesite.formats.newick import read_newick
from cladesite.splice.grading.comparison import compare_genomes
from cladesite.splice.settings import SpliceSettings


def test_the_figures_are_those_that_training_reports(example, example_genomes, example_model):
    tree = read_newick(example / "tree.nwk")
    rows, _ = compare_genomes(example_genomes, tree, SpliceSettings(), ["hierarchical"])
    means = {row["method"]: row for row in rows if row["organism"] == "(mean)"}
    members = {member.name: member.metrics for member in example_model.members}
    assert means["hierarchical"]["auprc"] == pytest.approx(members["site_models"]["auprc"], abs=0.005)
    assert means["hierarchical with context"]["auprc"] == pytest.approx(
        example_model.metrics["auprc"], abs=0.005
    )
    assert means["hierarchical with context"]["gain_low"] > 0


def test_evaluating_on_junctions_gives_recall_alone(cli, example, stored_example_model):
    files = example / "new/Beta_nova.fa", example / "new/Beta_nova.SJ.out.tab"
    done = cli("evaluate", "splice", "--model", "example", "--genome", "Beta_nova", *files)
    donors, _ = csv.DictReader(done.out.splitlines(), delimiter="\t")
    assert float(donors["recall"]) > 0.5
    assert donors["auprc"] == donors["precision"] == donors["f1"] == ""


def test_junctions_alone_get_no_auprc(example_genomes):
    complete, junctions = example_genomes[0], replace(example_genomes[1], transcripts=[])
    settings = SpliceSettings(context=False)
    rows, notes = compare_genomes([complete, junctions], None, settings, ["plain"])
    assert [row["organism"] for row in rows] == ["Alpha_prima"]
    assert any("no auPRC for Alpha_secunda" in note for note in notes)
    with pytest.raises(DataError, match="no auPRC for Alpha_secunda"):
        compare_genomes([junctions], None, settings)
