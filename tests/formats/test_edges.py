from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import CladesiteError, DataError
from cladesite.formats.edges import read_edges

BIOGRID = (
    "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\t"
    "Systematic Name Interactor A\tSystematic Name Interactor B\tOfficial Symbol Interactor A\t"
    "Official Symbol Interactor B\tExperimental System\tExperimental System Type\tScore\n"
    "1\t850\t851\tYAL1\tYAL2\tA\tB\tTwo-hybrid\tphysical\t-\n"
    "2\t850\t852\tYAL1\t-\tA\tC\tSynthetic Lethality\tgenetic\t-7.2\n"
)


def listed(tmp_path, text, known="ABC", notes=None):
    path = tmp_path / "edges.txt"
    path.write_text(text)
    edges = read_edges(path, set(known).__contains__, [] if notes is None else notes)
    weights = [None if np.isnan(weight) else round(float(weight), 3) for weight in edges.weights]
    rows = zip(edges.ends, edges.types, weights, strict=True)
    return [(edges.names[a], edges.names[b], edges.type_names[kind], weight) for (a, b), kind, weight in rows]


@pytest.mark.parametrize(
    ("text", "types", "weights"),
    [
        ("A,B,Physical,0.25.\nA,C,?,?.\n", ["Physical", ""], [0.25, None]),
        ("protein1 protein2 textmining combined_score\nA B 80 250\nA C 0 900\n", ["", ""], [0.25, 0.9]),
        (
            "#node1\tnode2\tnode1_string_id\tnode2_string_id\tcombined_score\nA\tB\tx\ty\t0.25\nA\tC\tx\tz\t0.9\n",
            ["", ""],
            [0.25, 0.9],
        ),
        (BIOGRID, ["physical", "genetic"], [None, None]),
        ("A pp B\nA pd C\n", ["pp", "pd"], [None, None]),
        ("A\tB\nA\tC\n", ["", ""], [None, None]),
        ("Score;Bait;Prey\n0,25;A;B\n0,9;A;C\n", ["", ""], [0.25, 0.9]),
    ],
    ids=["KDD", "STRING", "STRING export", "BioGRID", "SIF", "pairs", "spreadsheet"],
)
def test_every_dialect_gives_the_same_pairs(tmp_path, text, types, weights):
    assert listed(tmp_path, text) == [("A", "B", types[0], weights[0]), ("A", "C", types[1], weights[1])]


def test_the_naming_that_the_records_use_is_read_and_gaps_are_counted(tmp_path):
    notes = []
    assert listed(tmp_path, BIOGRID, ["YAL1"], notes) == [("YAL1", "YAL2", "physical", None)]
    assert notes == ["edges.txt: rows that lack a gene name, left out: 1."]


def test_a_gene_named_like_a_column_is_no_header(tmp_path):
    assert len(listed(tmp_path, "A\tB\nB\tC\nto\tC\n")) == 3


def test_a_single_column_is_refused(tmp_path):
    with pytest.raises(DataError, match="needs rows with two gene names"):
        listed(tmp_path, "A\nB\n")


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.sampled_from([*"\t\n\n ,?AB", "0.5", "1e99", "gene1", "gene2", "type", "score"]), max_size=30)
)
def test_any_text_gives_named_pairs_or_a_message(tmp_path_factory, pieces):
    with suppress(CladesiteError):
        assert all(a and b for a, b, _, _ in listed(tmp_path_factory.getbasetemp(), "".join(pieces)))
