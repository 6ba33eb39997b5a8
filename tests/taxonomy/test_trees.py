import re
from pathlib import Path

import pytest

from cladesite.formats.newick import parse_newick
from cladesite.taxonomy import identify, tree_of_names
from cladesite.taxonomy.trees import closest_node

REAL = (
    "((((Homo_sapiens,Mus_musculus)M,Apis_mellifera)A,(Ustilago_maydis,Candida_glabrata)D)O,Oryza_sativa)R;"
)
MADE_UP = "((Alpha_prima,Alpha_secunda)Alpha,(Beta_prima,Beta_secunda)Beta)R;"


@pytest.mark.parametrize(
    ("newick", "name", "node"),
    [
        (REAL, "9606", "Homo_sapiens"),
        (REAL, "rat", "Mus_musculus"),
        (REAL, "zebrafish", "M"),
        (REAL, "Metazoa", "A"),
        (REAL, "Rhizopus", "D"),
        (REAL, "Nakaseomyces", "Candida_glabrata"),
        (REAL, "Monosiga", "O"),
        (REAL, "Dictyostelium", "R"),
        (REAL, "Morus alba", "Oryza_sativa"),
        (REAL, "Morus bassanus", "M"),
        (MADE_UP, "Zea mays", "R"),
        (MADE_UP, "human", "R"),
        ("((a1,a2)Fungi,(b1,b2)Metazoa)R;", "Neurospora", "Fungi"),
        ("(Homo_sapiens,isolate_7)R;", "Neurospora", "R"),
        ("(Homo_sapiens,Aspergillus_novissimus)R;", "Neurospora", "Aspergillus_novissimus"),
        ("((Ustilago_maydis,Beta_nova)F,Oryza_sativa)R;", "spinach", "Oryza_sativa"),
    ],
)
def test_the_closest_node_shares_the_deepest_taxon(newick, name, node):
    tree = parse_newick(newick)
    assert closest_node(tree, tree.tips, identify(name).taxon).node == node


@pytest.mark.parametrize(
    ("names", "newick"),
    [
        ("Zea mays, human, Mus musculus", "((Mus_musculus,human)Euarchontoglires,Zea_mays)Eukaryota;"),
        ("rat, mouse, isolate 7, Escherichia coli", "((rat,mouse)Murinae,isolate_7,Escherichia_coli)root;"),
        ("Zea mays B73, Zea mays W22, rice", "((Zea_mays_B73,Zea_mays_W22)Zea_mays,rice)Poaceae;"),
        ("Zea mays, Zea mays W22", "(Zea_mays,Zea_mays_W22)Zea_mays+Zea_mays_W22;"),
        ("Alpha prima, Beta prima, Alpha secunda, Beta secunda", MADE_UP.replace("R;", "root;")),
        ("s1, s2, 9606", "(s1,s2,9606)root;"),
        ("human", "human;"),
    ],
)
def test_a_tree_is_built_from_names(names, newick):
    assert tree_of_names(names.split(", ")).tree.parent == parse_newick(newick).parent


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs/organisms.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
