import gzip

import pysam
import pytest

from cladesite.errors import DataError
from cladesite.formats import bcf
from cladesite.formats.vcf import COLUMNS, read_vcf

ROWS = [["chromosome_1", "100000", ".", "A", "G,T"], ["chrom2", "7", ".", "C", "CT"]]


@pytest.fixture
def read(tmp_path):
    def run(content):
        (tmp_path / "in").write_bytes(content if isinstance(content, bytes) else content.encode())
        vcf = read_vcf(tmp_path / "in")
        return [row[:5] for row in vcf.rows], vcf.left_out

    return run


@pytest.mark.parametrize(
    "text",
    [
        "chromosome_1\t100000\t.\tA\tG,T\nchrom2\t7\t.\tC\tCT",
        "\t".join(COLUMNS) + "\nchromosome_1\t100000\t.\tA\tG,T\nchrom2\t7\t.\tC\tCT\n",
        "# the chromosome position of each call\nchromosome_1 100000 . A G,T\rchrom2 7 . C CT\r",
        "#CHROM\tPOS\tREF\tALT\nchromosome_1\t100000\tA\tG,T\n\t\t\t\nchrom2\t7\tC\tCT\n",
        "CHROM\tPOS\tID\tREF\tALT\nchromosome_1\t1.0E+05\t.\tA\tG,T\nchrom2\t7.0\t.\tC\tCT\n",
        '"alt","ref","Chr","Position"\n"G,T","A","chromosome_1",1e+05\n"CT","C","chrom2",7\n',
        "CHROM;POS;ID;REF;ALT\nchromosome_1;1.00E+05;;A;G,T\n;;;;\nchrom2;7;;C;CT\n".encode("utf-16"),
    ],
)
def test_the_header_decides_the_columns(read, text):
    assert read(text) == (ROWS, [])


def test_titles_and_other_columns_are_accounted_for(read):
    assert read("My calls\nCHROM\tPOS\tREF\tALT\tGENE\nchrom2\t7\tC\tCT\tg\n") == (
        ROWS[1:],
        ["columns that VCF has no place for: 'GENE'", "title lines above the header (1)"],
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("CHROM\tPOS\tID\tALT\nc\t1\t.\tA\n", "no REF column"),
        ("CHROM,POS,REF,ALT\nc,1,A,G,T\n", "line 2"),
        ("c\tx\t.\tA\tG\nc\t1\t.\tA\tG\n", "line 1"),
        (b"BCF\x02\x02\x00", "cut-short BCF"),
        (b"BAM\x01\xff\xfe\x00\x1b", "not a text file"),
        (b"\x89PNG\x1b", r"line 1: \(bytes that are not text\)"),
    ],
)
def test_faults_are_named(read, content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


@pytest.fixture
def called(tmp_path):
    """The same calls as VCF and as BCF."""
    meta = ["fileformat=VCFv4.2", "contig=<ID=c>", 'FORMAT=<ID=GT,Number=1,Type=String,Description="g">']
    rows = [f"c\t{position}\tv{position}\tA\tG,AT\t30\tPASS\t.\tGT\t0/1\n" for position in range(1, 200)]
    header = "\t".join([*COLUMNS, "FORMAT", "s1"]) + "\n"
    (tmp_path / "a.vcf").write_text("".join([*(f"##{line}\n" for line in meta), header, *rows]))
    with (
        pysam.VariantFile(tmp_path / "a.vcf") as text,
        pysam.VariantFile(tmp_path / "a.bcf", "wb", header=text.header) as packed,
    ):
        for record in text:
            packed.write(record)
    return tmp_path / "a.vcf", tmp_path / "a.bcf"


@pytest.mark.parametrize("batch", [500, 2**24])
def test_bcf_reads_as_its_vcf(called, monkeypatch, batch):
    monkeypatch.setattr(bcf, "_BATCH", batch)
    text, packed = map(read_vcf, called)
    assert set(text.meta) <= set(packed.meta)
    assert (packed.header, list(packed.rows)) == (text.header, list(text.rows))


def test_a_cut_bcf_is_refused(called, read):
    with pytest.raises(DataError, match="cut-short BCF"):
        read(gzip.decompress(called[1].read_bytes())[:-9])
