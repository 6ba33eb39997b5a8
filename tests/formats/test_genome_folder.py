import pytest

from cladesite.errors import DataError
from cladesite.formats.genome_folder import find_genomes


def found(folder, names):
    for name in names.split():
        (folder / name).touch()
    return [(organism, fasta.name, labels.name) for organism, fasta, labels in find_genomes(folder)]


def test_pairs_are_found_among_indexes_and_other_files(tmp_path):
    names = "A.fa.gz A.fa.gz.fai A.SJ.out.tab A.notes A.v2.FASTA A.v2.txt B.gff3 ._A.fa tree.nwk README"
    assert found(tmp_path, names) == [
        ("A", "A.fa.gz", "A.SJ.out.tab"),
        ("A.v2", "A.v2.FASTA", "A.v2.txt"),
        ("B", "B.gff3", "B.gff3"),
    ]


def test_2bit_and_flat_files_give_what_no_other_file_does(tmp_path):
    names = "A.gbff.gz B.2bit B.gtf C.fa C.2bit C.v1.embl C.notes D.gbk D.gff3 E.fa E.gb E.gff3 F.2bit F.gb"
    assert found(tmp_path, names) == [
        ("A", "A.gbff.gz", "A.gbff.gz"),
        ("B", "B.2bit", "B.gtf"),
        ("C", "C.fa", "C.v1.embl"),
        ("D", "D.gbk", "D.gff3"),
        ("E", "E.fa", "E.gff3"),
        ("F", "F.2bit", "F.gb"),
    ]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("README", "holds no genome"),
        ("A.fa", "--unannotated"),
        ("A.fa A.gtf A.gff3", "several annotations: A.gff3, A.gtf"),
        ("A.fa A.fa.gz A.gtf", "two FASTA files"),
    ],
)
def test_an_unclear_folder_is_refused(tmp_path, names, cause):
    with pytest.raises(DataError, match=cause):
        found(tmp_path, names)
