import subprocess
import sys

import pytest

from cladesite.errors import DataError
from cladesite.modelfile.archive import from_bytes
from cladesite.registry.bundled import STARTER_FILES
from cladesite.splice.model import SpliceModel
from cladesite.splice.naming import is_placeable
from cladesite.splice.training.placement import place_organisms
from cladesite.web.assets import STATIC

PLANT = STATIC / "splice/example.fa"


@pytest.fixture(scope="module")
def starter():
    return SpliceModel.from_stored(from_bytes((STARTER_FILES / "eukaryotes.cladesite").read_bytes(), "it"))


@pytest.mark.parametrize(
    ("name", "node"),
    [
        ("Aspergillus niger", "Pezizomycotina"),
        ("Zea mays", "Oryza_sativa"),
        ("human", "Homo_sapiens"),
        ("Fungi", "Dikarya"),
        ("Trypanosoma brucei", "Eukaryota"),
        ("root", "Eukaryota"),
    ],
)
def test_the_starter_serves_any_eukaryote(starter, name, node):
    assert starter.resolve(name) == node


def test_a_forgotten_organism_is_served_from_above_by_any_of_its_names(starter):
    without = starter.forgetting(["Homo_sapiens"])
    assert without.resolve("Homo sapiens") == without.resolve("9606") == "Euarchontoglires"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Aspergilus niger", "Near names: Aspergillus niger"),
        ("Homo sapien", "Near names: Homo_sapiens"),
        ("Ecdysozoaa", "Near names: Ecdysozoa"),
        ("Escherichia coli", "is a bacterium"),
        ("Tobacco mosaic virus", "is a virus"),
    ],
)
def test_what_is_no_eukaryote_is_refused(starter, name, cause):
    with pytest.raises(DataError, match=cause):
        starter.resolve(name)


def test_a_label_is_placed_only_if_it_surely_names_a_eukaryote(starter):
    labels = ["rosids", "Zea_mays", "Beta_nova", "9606", "Escherichia_coli", "isolate_7"]
    assert [label for label in labels if is_placeable(starter, label)] == labels[:2]


def test_a_scan_says_what_the_name_was_taken_to_be(cli):
    done = cli("scan", PLANT, "--organism", "maize")
    assert "node Oryza_sativa. maize was taken to be Zea mays (Poaceae, Viridiplantae)" in done.err
    assert done.out == cli("scan", PLANT, "--organism", "Oryza sativa").out


def test_a_guessed_genus_yields_to_the_sequence(cli):
    done = cli("scan", PLANT, "--organism", "Aspergillus novissimus")
    assert "not borne out" in done.err
    assert done.out == cli("scan", PLANT).out


def test_a_models_own_name_needs_no_taxonomy():
    script = (
        "import sys; from cladesite.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    )
    arguments = ["scan", PLANT, "--organism", "homo sapiens", "--no-context"]
    modules = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    ).stderr
    assert "cladesite.splice.naming" in modules
    assert "cladesite.taxonomy" not in modules


@pytest.mark.parametrize(
    ("organism", "parent", "best_fit", "placed", "note"),
    [
        ("Aspergillus_niger", None, "Dikarya", "Pezizomycotina", "taken to be Aspergillus niger"),
        ("Aspergillus_novissimus", None, "Dikarya", "Pezizomycotina", "that NCBI does not list"),
        ("Beta_nova", None, "Dikarya", "Dikarya", "not borne out"),
        ("Beta_nova", None, "Eukaryota", "Eukaryota", "not borne out"),
        ("isolate_7", None, "Metazoa", "Metazoa", "fits its sequence best"),
        ("Bacillus_subtilis", None, "Eukaryota", "Eukaryota", "is a bacterium"),
        ("isolate_7", "Fungi", "Metazoa", "Dikarya", "taken to be Fungi"),
    ],
)
def test_training_places_an_organism_in_a_base_model(starter, organism, parent, best_fit, placed, note):
    tree, notes = place_organisms([organism], None, starter, parent, lambda *_: best_fit)
    assert tree.parent[organism] == placed
    assert note in " ".join(notes)


def test_training_builds_a_tree_from_the_names():
    tree, notes = place_organisms(["rat", "Mus_musculus", "Zea_mays", "s7"], None, None, None, None)
    assert tree.lineage("rat") == ["root", "Eukaryota", "Murinae", "rat"]
    assert "rat was taken to be Rattus norvegicus" in notes[1]
    assert notes[2].endswith("s7.")
