import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import CladesiteError, DataError, LimitError
from cladesite.formats.newick import MAX_DEPTH, parse_newick, read_newick
from cladesite.multitask.phylogeny import Phylogeny

MAMMALS = {"root": None, "Mammalia": "root", "Homo_sapiens": "Mammalia", "Mus": "Mammalia", "Apis": "root"}


@pytest.mark.parametrize(
    "text",
    [
        "((Homo_sapiens,Mus)Mammalia,Apis);",
        "((Homo sapiens , Mus) Mammalia, Apis)",
        "(\r\n(\r\n'Homo sapiens':4,\r\n'Mus':4\r\n)'Mammalia':4,\r\nApis: 4\r\n);\r\n",
        "[&R] ((Homo_sapiens[a [nested, one]]:1e-2,Mus:[&rate=1]-0.1)Mammalia:0,Apis:+3)100;",
        "(((Homo_sapiens_ott77)mrcaott1ott2,'Mus (genus in Opisthokonta) ott9')Mammalia_ott2,Apis_ott3);",
        '(("Homo sapiens",Mus)Mammalia,Apis);',
    ],
)
def test_dialects_give_the_same_tree(text):
    assert parse_newick(text).parent == MAMMALS


@pytest.mark.parametrize(
    "label",
    [
        *(
            "",
            "95",
            "0.98",
            "1e-3",
            "85.7/84",
            "'14'",
            "mrcaott1ott2",
            "a",
            "95/-",
            "-/0.9/1E-4",
            "*",
            "*/88",
        ),
        *("NA", "n/a", "100|0.99", "<50", "95%", "'95 80'", "BS=95", "'[q1=0.9;q2=0.05]'", "'0,98'"),
    ],
)
def test_a_fork_with_no_name_of_its_own_is_named_after_its_tips(label):
    tree = parse_newick(f"((A,B,C){label},(D,E){label})top;")
    assert tree.children("top") == ["A+C", "D+E"]


@pytest.mark.parametrize("label", ["Fungi/100", "99.5/97/Fungi", "'100:Fungi'"])
def test_a_clade_keeps_its_name_beside_its_support(label):
    assert parse_newick(f"((A,B){label},C);").parent["A"] == "Fungi"


def test_named_chains_stay_and_unnamed_ones_add_their_lengths():
    tree = parse_newick("((((A:1):2)Genus:4)Family:8,'O''Brien':1);")
    assert tree.lineage("A") == ["root", "Family", "Genus", "A"]
    assert tree.length == {"A": 3, "Genus": 4, "Family": 8, "O'Brien": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no tree"),
        ("((A,B),C;", "still open"),
        ("(A,\nB));", "line 2, column 3: this '\\)' is outside"),
        ("(A,,B);", "tip has no name"),
        ("(A,a);", "more than one tip named A, a"),
        ("(A:x,B);", "branch length"),
        ("(A:nan,B);", "branch length"),
        ("('A,B);", "no partner"),
        ("(A[,B);", "never closed"),
        ("(A,B)(C,D);", "expected ','"),
        ("(A\nB);", "expected ','"),
        ("(A,B);(A,B);", "one tree only"),
        ("#NEXUS\nbegin trees;", "not a Newick"),
    ],
)
def test_a_broken_tree_is_refused_with_its_cause(text, cause):
    with pytest.raises(DataError, match=f"my.nwk.*{cause}"):
        parse_newick(text, "my.nwk")


def test_depth_is_limited():
    def ladder(depth):
        return "(" * depth + "T" + "".join(f",T{i})" for i in range(depth))

    assert len(parse_newick(ladder(MAX_DEPTH - 1)).lineage("T")) == MAX_DEPTH
    with pytest.raises(LimitError, match="1,000 levels"):
        parse_newick(ladder(MAX_DEPTH))


def test_a_compressed_file_with_a_byte_order_mark_is_read(tmp_path):
    path = tmp_path / "tree"
    path.write_bytes(gzip.compress("((Homo_sapiens,Mus)Mammalia,Apis);".encode("utf-8-sig")))
    assert read_newick(path).parent == MAMMALS


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"((()),,,:;'[] _1ABC\"", "root", "A+B"]), max_size=14).map("".join))
def test_any_text_gives_one_rooted_tree_or_a_message(text):
    try:
        tree = parse_newick(text)
    except CladesiteError:
        return
    assert all(tree.lineage(node)[0] == tree.root for node in tree.parent)
    assert Phylogeny.from_json(tree.to_json()) == tree
