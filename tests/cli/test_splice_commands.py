import csv
import gzip
import io
import json
import sys

import pytest

from cladesite.formats.vcf import COLUMNS

pytestmark = pytest.mark.usefixtures("stored_example_model")


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


@pytest.fixture
def fasta(example):
    return example / "new" / "Beta_nova.fa"


@pytest.fixture
def scan(cli):
    return lambda *arguments: cli("scan", "--model", "example", *arguments)


def test_scan_says_which_node_served(scan, example):
    fasta = example / "genomes" / "Alpha_secunda.fa"
    assert "node Alpha_secunda, which fits a sample" in scan(fasta).err
    assert "node Alpha_prima." in scan(fasta, "--organism", "alpha prima").err
    assert "node Beta, which stands in for Beta_nova" in scan(fasta, "--organism", "Beta_nova").err


def test_scan_reads_gzip_from_standard_input(scan, fasta, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(fasta.read_bytes().lower()))))
    assert scan("-").out == scan(fasta).out != ""


def test_scan_keeps_one_strand_and_kind_and_counts_them(scan, fasta):
    chosen = scan(fasta, "--strand", "-", "--kind", "donor")
    expected = [row for row in table(scan(fasta).out) if (row["strand"], row["kind"]) == ("-", "donor")]
    assert table(chosen.out) == expected
    assert f"donors {len(expected)}, acceptors 0." in chosen.err


def test_spsc_lists_all_that_an_aligner_would_not_assume(scan, fasta):
    usual, every = (
        scan(fasta, "--format", "spsc", *more).out.splitlines() for more in ([], ["--min-probability", 0])
    )
    assert {row for row in every if not row.endswith("\t-7")} <= set(usual) < set(every)


def test_hints_come_with_a_config_that_never_replaces_a_tuned_one(scan, fasta, tmp_path):
    config = tmp_path / "hints.gff.cfg"
    scan(fasta, "--format", "hints", "-o", tmp_path / "hints.gff")
    assert "[SOURCES]" in config.read_text()
    config.write_text("tuned")
    assert "Kept" in scan(fasta, "--format", "hints", "-o", tmp_path / "hints.gff").err
    assert config.read_text() == "tuned"


def test_a_late_fault_leaves_the_old_output(scan, fasta, tmp_path):
    (tmp_path / "in.fa").write_text(fasta.read_text() + ">p\nMKVLAAGIVGLLLAQPEEF\n")
    (tmp_path / "out").write_text("earlier")
    code, _, err = scan(tmp_path / "in.fa", "--organism", "Beta", "-o", tmp_path / "out")
    assert (code, "sequence p looks like protein" in err) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir() if path.name != "in.fa"] == ["earlier"]


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        ("--organism Alpha_primo", 1, "Near names: Alpha_prima"),
        ("--min-probability 2", 2, "--min-probability"),
        ("--format introns --no-context", 2, "gene-structure pass"),
    ],
)
def test_scan_refuses_with_the_cause_and_no_output(scan, fasta, options, code, cause):
    done = scan(fasta, *options.split())
    assert (done.code, done.out, cause in done.err) == (code, "", True)


def test_evaluate_agrees_with_the_scan(cli, scan, fasta):
    rows = table(
        cli(
            "evaluate",
            "splice",
            "--model",
            "example",
            "--genome",
            "Beta nova",
            fasta,
            fasta.with_suffix(".gff3"),
        ).out
    )
    called = table(scan(fasta, "--organism", "Beta", "--min-probability", 0.5).out)
    assert [(row["node"], row["kind"]) for row in rows] == [("Beta", "donor"), ("Beta", "acceptor")]
    for row in rows:
        assert float(row["auprc"]) > 0.8
        count = int(row["sites"]) * float(row["recall"]) / float(row["precision"])
        assert round(count) == sum(site["kind"] == row["kind"] for site in called)


def test_train_grafts_junctions_onto_a_stored_model(cli, scan, fasta):
    genome = "--genome", "Gamma nova", fasta, fasta.with_suffix(".SJ.out.tab")
    options = [
        "--base",
        "example",
        "--parent",
        "Beta",
        "--solver",
        "coordinate",
        "--seed",
        "3",
        "--genetic-code",
        "gamma_nova",
        "6",
    ]
    done = cli("train", "splice", "--name", "grafted", *genome, *options)
    assert (done.code, "STAR junctions" in done.err) == (0, True)
    parameters = json.loads(cli("models", "show", "grafted", "--json").out)["parameters"]
    assert (parameters["seed"], parameters["genetic_codes"]["Gamma_nova"]) == (3, 6)
    assert "node Gamma_nova." in scan(fasta, "--model", "grafted", "--organism", "gamma nova").err


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        ("", 2, "either genomes or a table"),
        ("--genomes genomes --windows genes.csv", 2, "either genomes or a table"),
        ("--genomes genomes --kind donor", 2, "only to windows"),
        ("--genomes genomes --parent Beta", 2, "no base"),
        ("--genomes genomes --degree 30", 2, "degree must be"),
        ("--genomes genomes --genetic-code Beta_nova 6", 2, "not among the genomes"),
        ("--genomes genomes --tree tree.nwk --genetic-code Alpha_prima 99", 2, "no NCBI genetic code"),
        ("--genomes genomes --unannotated alpha_prima new/reads.fa", 2, "more than once"),
        ("--unannotated Beta_nova new/Beta_nova.fa", 2, "needs a base"),
        ("--genome A genomes/Alpha_prima.fa new/Beta_nova.gff3", 1, "another assembly"),
        (
            "--genome Alpha_primo genomes/Alpha_prima.fa genomes/Alpha_prima.gff3 --tree tree.nwk",
            1,
            "Alpha_prima",
        ),
        ("--genomes nowhere", 1, "No such file"),
    ],
)
def test_train_refuses_with_the_cause(cli, example, monkeypatch, options, code, cause):
    monkeypatch.chdir(example)
    done = cli("train", "splice", "--name", "m", *options.split())
    assert (done.code, cause in done.err) == (code, True), done.err


@pytest.fixture
def variants(cli, fasta, tmp_path):
    def run(text, *options):
        (tmp_path / "in.vcf").write_text(text)
        return cli("variants", tmp_path / "in.vcf", "--genome", fasta, "--model", "example", *options)

    return run


def test_variants_keep_the_vcf_and_give_each_allele_a_score_or_a_reason(variants, fasta):
    contig, position, _, ref, alt, *_ = (
        fasta.with_name("variants.vcf").read_text().splitlines()[2].split("\t")
    )
    header = "\t".join([*COLUMNS, "FORMAT", "sample 1"])
    rows = [
        [
            contig.removeprefix("chr"),
            position,
            "=a",
            ref.lower(),
            f"{alt},<DEL>",
            "9",
            "PASS",
            "DP=3",
            "GT",
            "1/2",
        ],
        ["chrUn", "5", ".", "A", "C", ".", ".", ".", "GT", "0/1"],
    ]
    text = "\r\n".join(["##fileformat=VCFv4.3", header, *map("\t".join, rows)])
    done = variants(text, "--annotation", fasta.with_suffix(".gff3"))
    *_, seen_header, first, second = done.out.splitlines()
    first, second = first.split("\t"), second.split("\t")
    assert (seen_header, first[:7], first[8:]) == (header, rows[0][:7], rows[0][8:])
    info = dict(item.split("=") for item in first[7].split(";"))
    scored, symbolic = (entry.split("|") for entry in info["cladesite"].split(","))
    assert (info["DP"], info["cladesite_reason"]) == ("3", "<DEL>|symbolic_allele")
    assert (scored[:2], float(scored[5]) >= 0.9, scored[9]) == ([alt, "gene1"], True, "-1")
    assert symbolic == ["<DEL>", "gene1", *"." * 8]
    assert second[7].endswith("cladesite_reason=C|contig_not_in_genome")
    assert "Scored 1 of 3 alleles" in done.err
    assert variants(done.out, "--annotation", fasta.with_suffix(".gff3")).out == done.out

    rows = table(variants(text, "--annotation", fasta.with_suffix(".gff3"), "--format", "tsv").out)
    assert [(row["id"], row["reason"]) for row in rows] == [
        ("'=a", ""),
        ("'=a", "symbolic_allele"),
        (".", "contig_not_in_genome"),
    ]
    assert f"{float(rows[0]['DS_DL']):.2f}" == scored[5]


def test_overlapping_genes_each_get_their_own_strand(variants, fasta, tmp_path):
    line = fasta.with_name("variants.vcf").read_text().splitlines()[2]
    genes = fasta.with_suffix(".gff3").read_text() + "chr1\t.\texon\t1\t5000\t.\t-\t.\tParent=t;gene=a%2Cb\n"
    (tmp_path / "genes.gff3").write_text(genes)
    alone, both = (
        variants(line, "--annotation", path).out.splitlines()[-1].split("\t")[7].split(";")[0].split("=")[1]
        for path in (fasta.with_suffix(".gff3"), tmp_path / "genes.gff3")
    )
    antisense, sense = both.split(",")
    assert (sense, antisense.split("|")[1]) == (alone, "a%2Cb")
    assert float(antisense.split("|")[5]) < 0.5


def test_predicted_introns_serve_as_an_annotation(scan, variants, fasta, tmp_path):
    scan(fasta, "--format", "introns", "-o", tmp_path / "introns.tsv")
    text = fasta.with_name("variants.vcf").read_text()
    rows = table(variants(text, "--annotation", tmp_path / "introns.tsv", "--format", "tsv").out)
    lost = [
        max(float(row["DS_AL"]), float(row["DS_DL"])) >= 0.9 for row in rows if row["id"].endswith("edge")
    ]
    assert sum(lost) > 0.7 * len(lost)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: "", "is not VCF"),
        (lambda text: ">chr1\nACGT\n", "line 1: '>chr1' is not a VCF row"),
        (lambda text: text + "chr1\t1e3\t.\tA\tC\n", "line 123"),
        (lambda text: text.replace("chr", "scaffold"), "contig names do not match"),
        (lambda text: text.replace("r1", "r_").replace("r2", "r1").replace("r_", "r2"), "another assembly"),
    ],
)
def test_variants_refuse_with_the_cause(variants, fasta, change, cause):
    done = variants(change(fasta.with_name("variants.vcf").read_text()))
    assert (done.code, cause in done.err) == (1, True), done.err


def test_example_is_seeded_and_replaces_nothing(cli, example, tmp_path):
    assert cli("example", tmp_path / "a").code == 0
    for path in example.rglob("*.*"):
        assert (tmp_path / "a" / path.relative_to(example)).read_bytes() == path.read_bytes()
    assert "not an empty folder" in cli("example", tmp_path / "a").err


def test_compare_reports_each_method_for_each_organism(cli, example):
    genomes = [
        part
        for name in ("Alpha_prima", "Beta_prima")
        for part in (
            "--genome",
            name,
            example / "genomes" / f"{name}.fa",
            example / "genomes" / f"{name}.gff3",
        )
    ]
    done = cli("compare", "splice", *genomes, "--method", "plain", "--method", "union", "--no-context")
    assert {(row["organism"], row["method"]) for row in table(done.out)} == {
        (organism, method)
        for organism in ("Alpha_prima", "Beta_prima", "(mean)")
        for method in ("plain", "union")
    }, done.err
