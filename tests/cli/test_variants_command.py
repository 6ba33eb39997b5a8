import csv
import re

import pytest

from cladesite.formats.annotation import gaps, read_annotation
from cladesite.services.splice_serving import EXAMPLE_SEQUENCES

pytestmark = pytest.mark.usefixtures("stored_example_model")


@pytest.fixture
def fasta(example):
    return example / "new" / "Beta_nova.fa"


@pytest.fixture
def run(cli, fasta, tmp_path):
    def variants(content, *options):
        (tmp_path / "in").write_bytes(content)
        return cli("variants", tmp_path / "in", "--genome", fasta, "--model", "example", *options)

    return variants


@pytest.fixture
def calls(fasta):
    return [
        b"\t".join(line.split(b"\t")[:5])
        for line in fasta.with_name("variants.vcf").read_bytes().splitlines()[2:]
    ]


def table(done):
    return list(csv.DictReader(done.out.splitlines(), delimiter="\t"))


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("samples", [(b"", b""), (b"\tFORMAT\tJos\xe9 ", b"\tGT\t0/1 \t")])
def test_bytes_that_are_not_ours_pass_through(run, calls, tmp_path, end, samples):
    lines = [
        b"##fileformat=VCFv4.2",
        b'##INFO=<ID=cladesite_note,Number=1,Type=String,Description="\xb5 \xc3\xa9"> ',
        b"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO" + samples[0],
        b"# before the first row",
        calls[0] + b"\t1e3\tPASS\tcladesite_note=\xff\xc2\xa0" + samples[1],
        b"# a remark",
        calls[1] + b"\t.\t.\tDP=3" + samples[1],
    ]
    content = end.join([*lines, b""])
    assert run(content, "-o", tmp_path / "out").code == 0
    ours = rb"##(INFO=<ID=cladesite(_probabilities|_reason)?,|cladesite=).*\n|;cladesite=[^\t\r\n]*"
    assert re.subn(ours, b"", (tmp_path / "out").read_bytes()) == (content, 6)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Z9\t5\t.\tA\tC\n", "in has Z9, but Beta_nova.fa has chr1"),
        (b"chr1\t5\tA\tC\tgene3\n", "Scored 0 of 1 alleles. Not scored: alt_not_acgt (1)"),
        (b"#CHROM\tPOS\tID\tREF\tALT\n", "no variants"),
        (b"\x01\xfe\t5\t.\tA\tC\n", "in has (bytes that are not text)"),
    ],
)
def test_a_run_that_scores_nothing_fails(run, content, cause):
    done = run(content)
    assert (done.code, done.out, cause in done.err) == (1, "", True), done.err


def test_junctions_get_the_checks_of_training(run, fasta, tmp_path):
    genes = read_annotation(fasta.with_suffix(".gff3")).transcripts[:12]
    introns = [(gene.contig, gene.strand, *gap) for gene in genes for gap in gaps(gene.exons)]
    donors = [(c, a + 1, "G", s) if s == "+" else (c, b, "C", s) for c, s, a, b in introns]
    vcf = "".join(f"{contig}\t{at}\t.\t{ref}\tA\n" for contig, at, ref, _ in donors).encode()

    def with_junctions(shift):
        rows = (f"{c}\t{a + shift}\t{b + shift}\t.\t5\t{'+-'[s == '+']}\n" for c, s, a, b in introns)
        (tmp_path / "wrong.bed").write_text("".join(rows))
        return run(vcf, "--annotation", tmp_path / "wrong.bed", "--format", "tsv")

    done = with_junctions(0)
    found = [
        (float(row["DS_DL"]) >= 0.9, row["event"], row["strand"], int(row["site"])) for row in table(done)
    ]
    assert found == [(True, "DL", strand, at) for _, at, _, strand in donors]
    assert "took their strand from their splice motif" in done.err
    assert "another assembly" in with_junctions(1).err


def test_two_alleles_of_beta_thalassaemia_need_no_annotation(cli, tmp_path):
    (tmp_path / "hbb.fa").write_text(f">HBB\n{EXAMPLE_SEQUENCES[0]['sequence']}\n")
    (tmp_path / "in").write_text("HBB\t93\tIVS1+1\tG\tA\nHBB\t202\tIVS1-110\tG\tA\n")
    options = "--genome", tmp_path / "hbb.fa", "--organism", "Homo_sapiens", "--format", "tsv"
    rows = table(cli("variants", tmp_path / "in", *options))
    assert [(row["event"], row["site"]) for row in rows] == [("DL", "93"), ("AG", "203")]
    assert min(float(row[f"DS_{row['event']}"]) for row in rows) >= 0.5
