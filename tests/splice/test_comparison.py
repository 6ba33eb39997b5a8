import pytest

from cladesite.formats.newick import read_newick
from cladesite.splice.comparison import compare_genomes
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
