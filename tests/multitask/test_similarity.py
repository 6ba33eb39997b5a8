import numpy as np
import pytest

from cladesite.errors import DataError
from cladesite.formats.newick import parse_newick
from cladesite.formats.similarity import read_similarity
from cladesite.multitask.settings import MultitaskSettings
from cladesite.multitask.similarity import task_similarity, tree_distances

TREE = parse_newick("(((A:1,B:2):3,C:-1):7,Unused);")
NAMES = ["A", "B", "C"]


def test_distances_by_hops_and_by_lengths():
    assert tree_distances(TREE, NAMES, "hops").tolist() == [[0, 2, 3], [2, 0, 3], [3, 3, 0]]
    assert tree_distances(TREE, NAMES, "lengths").tolist() == [[0, 3, 4], [3, 0, 5], [4, 5, 0]]
    similarity = task_similarity(TREE, NAMES, MultitaskSettings(similarity="lengths", reach=2))
    assert similarity[0] == pytest.approx(np.exp([0, -3 / 8, -4 / 8]))


def test_missing_lengths_are_named():
    with pytest.raises(DataError, match="no branch length for Unused"):
        tree_distances(TREE, ["A", "Unused"], "lengths")


@pytest.mark.parametrize(
    "text",
    [
        ",A x,B\nA x,1,0.5\nB,0.5,2\n",
        "A_x\tB\nA_x\t1\t0.5\nB\t0.5\t2\n",
        "My similarities;;\r\n\r\norganism;B;A x\r\nA x;0,5;1\r\nB;2;0,5\r\n",
        "A_x,B\n1,0.5\n0.5,2\n",
        "2\nA_x  1 0.5\nB  0.5 2\n",
    ],
)
def test_a_matrix_is_read_however_it_is_laid_out(text, tmp_path):
    (tmp_path / "m").write_text(text)
    settings = MultitaskSettings("multikernel", similarity=read_similarity(tmp_path / "m"))
    assert task_similarity(TREE, ["b", "A_x"], settings).tolist() == [[2, 0.5], [0.5, 1]]


@pytest.mark.parametrize(
    ("method", "text", "cause"),
    [
        ("pairwise", "A,B\nx,y\n", "no matrix"),
        ("pairwise", "1,0\n0,1\n", "name each of its 2 organisms"),
        ("pairwise", ",A,C\nA,1,0\nB,0,1\n", "A, C along its top, but A, B down"),
        ("pairwise", ",A,B\nA,1,0\nB,x,1\n", "line 3"),
        ("pairwise", ",A,B\nA,1,\nB,0,1\n", "line 2"),
        ("pairwise", "A,C\n1,0\n0,1\n", "no number for A and B"),
        ("pairwise", "A,B\n1,0.2\n0.3,1\n", "not symmetric"),
        ("pairwise", "A,B\n1,-0.2\n-0.2,1\n", "0 or more"),
        ("multikernel", "A,B\n0,3\n3,0\n", "distances"),
        ("multikernel", "A,B\n1,2\n2,1\n", "semi-definite.*-1"),
    ],
)
def test_a_matrix_that_the_method_cannot_use_is_refused(method, text, cause, tmp_path):
    (tmp_path / "m").write_text(text)
    with pytest.raises(DataError, match=cause):
        task_similarity(
            TREE, ["A", "B"], MultitaskSettings(method, similarity=read_similarity(tmp_path / "m"))
        )
