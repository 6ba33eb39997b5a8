import pytest

from cladesite.formats.contigs import ContigNames

NAMES = ["chr1", "2", "chr3", "Chr3", "MT", "a|b"]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("1", "chr1"),
        ("CHR2", "2"),
        ("Chr3", "Chr3"),
        ("chr3 length=5000", "chr3"),
        ("chrM", "MT"),
        ("a%7Cb", "a|b"),
        ("3", None),
        ("chr11", None),
    ],
)
def test_another_spelling_matches_only_when_one_contig_could_be_meant(name, found):
    contigs = ContigNames(NAMES)
    assert contigs.find(name) == (NAMES.index(found) if found else None)
    assert bool(list(contigs.notes("a.fa"))) == (name != found)
