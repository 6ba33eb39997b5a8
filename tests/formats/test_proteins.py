import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import CladesiteError, DataError
from cladesite.formats.locations import compartment, location_terms
from cladesite.formats.proteins import (
    MAX_RESIDUES,
    clean_protein,
    is_ordinary_protein,
    other_names,
    read_protein_table,
)


def test_rare_letters_case_spacing_and_a_final_stop_are_accepted():
    assert clean_protein("mbj oux\nZK*") == ("MBJOUXZK", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MK-V", "'-' at position 3.*alignment gaps"),
        ("MKé", "'É' at position 3"),
        ("ACGT" * 20, "looks like DNA"),
        ("auggcc" * 6, "looks like DNA"),
        ("MetLysValLeuAlaGlyTer", "three-letter"),
        ("Met-Lys-Val-Leu", "three-letter"),
        ("Sequence unavailable", "looks like words"),
        ("No protein could be found for one of your queries", "looks like words"),
        pytest.param("M" * (MAX_RESIDUES + 1), "more than 200,000 letters", id="too long"),
    ],
)
def test_what_is_no_protein_is_left_out_and_named_or_alone_refused(text, cause, tmp_path):
    path = tmp_path / "proteins.fa"
    path.write_text(f">P1\n{text}\n")
    with pytest.raises(DataError, match=f"P1 .*{cause}"):
        read_protein_table(path)
    path.write_text(f">P1\n{text}\n>P2\nMKV\n")
    table = read_protein_table(path)
    assert table["id"] == ["P2"]
    assert re.search(f"P1 .*{cause}", table.notes[0])


def test_runs_of_a_few_letters_and_ambiguous_dna_are_no_ordinary_proteins():
    odd = ["AT" * 40, "K" * 90, "X" * 90, "ACGTACGTACGTRYSWKMACGTACGTACGTACGTACGTAC", "MKVLAEDSTRW"]
    assert not any(map(is_ordinary_protein, odd))
    assert is_ordinary_protein("Q" * 50 + "MKVLAEDSTRWU")


def test_titles_become_columns(tmp_path):
    path = tmp_path / "proteins.fa"
    path.write_text(">P1 Nucleus fold=0\nMK\nV\n>sp|P2|X_YEAST Kinase 1 OS=Baker's yeast GN=KIN1\nMA*\n")
    table = read_protein_table(path)
    assert dict(zip(table.names, table.columns, strict=True)) == {
        "id": ["P1", "sp|P2|X_YEAST"],
        "header": ["Nucleus", "Kinase"],
        "fold": ["0", ""],
        "OS": ["", "Baker's yeast"],
        "GN": ["", "KIN1"],
        "sequence": ["MKV", "MA"],
    }


def test_uniprot_and_string_names_have_parts():
    names = ["sp|P2|X_YEAST", "4932.YAL001C", "AT1G01010.1"]
    assert list(map(other_names, names)) == [["P2", "X_YEAST"], ["YAL001C"], []]


def test_uniprot_text_gives_locations_without_topology_evidence_or_notes():
    text = (
        "SUBCELLULAR LOCATION: [Isoform 1]: Mitochondrion inner membrane {ECO:0000269|PubMed:1.2}; "
        "Multi-pass membrane protein. Nucleus, nucleolus. Note=Not in the Cytoplasm.; "
        "SUBCELLULAR LOCATION: Isoform 2: Secreted."
    )
    assert list(map(compartment, location_terms(text))) == ["Mitochondrion", "Nucleus", "Secreted"]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.text(st.sampled_from(">\n\n =*Mk1-é"), max_size=30))
def test_any_text_gives_capital_letters_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "noise.fa"
    path.write_bytes(f">{text}".encode())
    with suppress(CladesiteError):
        assert set("".join(read_protein_table(path)["sequence"])) <= set("MKX")
