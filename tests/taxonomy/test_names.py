import pytest

from cladesite.errors import DataError
from cladesite.taxonomy import UnknownName, identify, identify_label
from cladesite.taxonomy.everyday import EVERYDAY_NAMES
from cladesite.taxonomy.table import FILE, table


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("  aspergillus_NIGER ", "Aspergillus niger"),
        ("Fungi", "Fungi"),
        ("9606", "Homo sapiens"),
        ("NCBI:txid4577", "Zea mays"),
        ("4751", "Fungi"),
        ("559292", "Saccharomyces cerevisiae"),
        ("Human", "Homo sapiens"),
        ("dog", "Canis lupus"),
        ("mammal", "Mammalia"),
        ("C.elegans", "Caenorhabditis elegans"),
        ("Emericella nidulans", "Aspergillus nidulans"),
        ("Gibberella zeae", "Fusarium graminearum"),
        ("[Candida] auris", "Candidozyma auris"),
        ("Plasmodium falciparum 3D7", "Plasmodium falciparum"),
        ("Homo_sapiens.GRCh38", "Homo sapiens"),
        ("Fragaria x ananassa", "Fragaria ananassa"),
        ("Aspergillus sp. F1", "Aspergillus"),
    ],
)
def test_a_name_in_any_form_is_known(name, meant):
    identity = identify(name)
    assert (identity.taxon.name, identity.is_guess) == (meant, False)


def test_everyday_names_are_of_real_taxa():
    assert {name: identify(name).taxon.name for name in EVERYDAY_NAMES} == EVERYDAY_NAMES


def test_a_lineage_runs_from_the_domain_down():
    lineage = identify("maize").taxon.lineage
    assert lineage[:2] == ("Eukaryota", "Viridiplantae")
    assert lineage[-2:] == ("Zea", "Zea mays")
    assert identify("maize").meaning == "Zea mays (Poaceae, Viridiplantae)"


@pytest.mark.parametrize(
    ("name", "domain", "kingdom", "plastids"),
    [
        ("Morus bassanus", "eukaryote", "Metazoa", False),
        ("Morus alba", "eukaryote", "Viridiplantae", True),
        ("Rhizopus", "eukaryote", "Fungi", False),
        ("Drosophila", "eukaryote", "Metazoa", False),
        ("Toxoplasma gondii", "eukaryote", "Other", True),
        ("Cryptosporidium parvum", "eukaryote", "Other", False),
        ("Phaeodactylum tricornutum", "eukaryote", "Other", True),
        ("Phytophthora infestans", "eukaryote", "Other", False),
        ("Eukaryota", "eukaryote", None, True),
        ("Bacillus rossius", "eukaryote", "Metazoa", False),
        ("Bacillus subtilis", "bacterium", None, False),
        ("Zea mays bushy stunt phytoplasma", "bacterium", None, False),
        ("uncultured Chlorella", "eukaryote", "Viridiplantae", True),
        ("562", "bacterium", None, False),
        ("Haloferax volcanii", "archaeon", None, False),
        ("Drosophila C virus", "virus", None, False),
        ("2697049", "virus", None, False),
    ],
)
def test_what_follows_from_a_lineage(name, domain, kingdom, plastids):
    identity = identify(name)
    taxon = identity.taxon
    assert (taxon.domain, taxon.kingdom, taxon.may_have_plastids) == (domain, kingdom, plastids)
    assert (identity.objection is None) if domain == "eukaryote" else (domain in identity.objection)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("Aspergilus niger", "Aspergillus niger"),
        ("Aspergillus nigre", "Aspergillus niger"),
        ("Homa sapiens", "Homo sapiens"),
        ("Arabadopsis", "Arabidopsis"),
        ("zebrafsh", "zebrafish"),
    ],
)
def test_a_misspelling_is_offered_the_real_name(name, meant):
    with pytest.raises(UnknownName, match=f"Near names: {meant}"):
        identify(name)


@pytest.mark.parametrize("name", ["", "3", "999999999", "qqqq zzzz", "\n", "\ud800", "x" * 5000, "(.*"])
def test_nonsense_is_no_organism(name):
    assert identify_label(name) is None
    with pytest.raises(UnknownName):
        identify(name)


def test_a_homonym_is_refused_with_the_ids_that_settle_it():
    with pytest.raises(DataError, match=r"3497 for Morus \(Moraceae"):
        identify("Morus")
    assert identify("3497").taxon.kingdom == "Viridiplantae"
    assert identify_label("Morus") is None


def test_a_genus_before_an_unknown_word_is_only_a_guess():
    identity = identify("Beta_nova")
    assert (identity.taxon.name, identity.is_guess) == ("Beta", True)


def test_a_numbered_sample_is_no_ncbi_id():
    assert identify_label("9606") is None


def test_each_row_is_found_again_by_its_id():
    for row in range(0, 670_000, 9_973):
        taxon = table().taxon(row)
        assert table().by_id(table().ncbi_id(taxon)) == (taxon, True)


def test_the_table_is_small():
    assert FILE.stat().st_size < 5_000_000
