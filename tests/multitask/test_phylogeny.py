import pytest

from cladesite.errors import DataError
from cladesite.formats.newick import parse_newick

TREE = parse_newick("((Homo_sapiens:1,Mus_musculus:1)Mammalia:2,(Apis:1,Bombus:1):2)Metazoa;")


@pytest.mark.parametrize("name", ["Homo sapiens", " homo_SAPIENS ", "Homo_sapiens_ott770315"])
def test_spellings_of_a_name_are_alike(name):
    assert TREE.find(name) == "Homo_sapiens"


def test_an_unknown_name_is_answered_with_near_names_and_clades():
    with pytest.raises(DataError, match=r"Near names: Homo_sapiens.*Clades: Metazoa, Mammalia\."):
        TREE.find("Homo sapien")


def test_grafting_makes_a_new_tree():
    grafted = TREE.graft("Bos taurus", "mammalia")
    assert grafted.lineage("Bos_taurus") == ["Metazoa", "Mammalia", "Bos_taurus"]
    assert "Bos taurus" not in TREE
    with pytest.raises(DataError, match="already has Apis"):
        TREE.graft("apis", "Mammalia")
