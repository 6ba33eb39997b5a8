import csv
import io
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pysam
import pytest

from cladesite.client import Client
from cladesite.formats.annotation import gaps, read_annotation
from cladesite.formats.fasta import read_fasta
from cladesite.splice.annotating import adapting
from cladesite.splice.annotating.genes import annotate_genome
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.genome import Genome

PAGE = Path(__file__).parents[2] / "docs" / "genes.md"
SERVING = ["--model", "example", "--organism", "Beta_nova"]


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def letters(fasta):
    return {record.name: record.letters.decode() for record in read_fasta(Path(fasta))}


@pytest.fixture
def new(example, stored_example_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return example / "new"


def test_the_page_runs_as_written(follow_page, cli, require, capfdbinary):
    follow_page("docs/genes.md")
    assert float(table(Path("grades.tsv").read_text())[0]["f1"]) > 0.6
    assert cli("localize", "proteins.faa").out == Path("locations.tsv").read_text()
    assert "adapted to this genome, as node New_genome" in Path("report.html").read_text()
    exec(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1], {})
    assert b"'doubtful':" in capfdbinary.readouterr().out

    require(shutil.which("gt") and shutil.which("gffread"), "GenomeTools and gffread")
    subprocess.run(["gt", "gff3validator", "genes.gff3"], check=True)
    again = cli(
        "annotate", "new/Beta_nova.fa", "--model", "nova", "--organism", "New_genome", "--cds", "ours"
    )
    assert "not adapted to this genome, as it was trained on New_genome" in again.err
    subprocess.run(["gffread", "-g", "new/Beta_nova.fa", "-x", "theirs", "genes.gtf"], check=True)
    assert letters("ours") == letters("theirs")


def test_command_request_and_client_give_the_same_genes_and_store_nothing(cli, new, api, workspace):
    stored = [each.name for each in workspace.models.summaries()]
    done = cli("annotate", new / "Beta_nova.fa", *SERVING, "--no-adapt", "--proteins", "proteins")
    assert stored == [each.name for each in workspace.models.summaries()]
    options = {"model": "example", "organism": "Beta_nova", "no_adapt": True}
    answer = Client(api).predict_genes(letters(new / "Beta_nova.fa"), **options)
    found = [
        (each.id, gene.strand, own)
        for each in answer.results
        for gene in each.genes
        for own in gene.transcripts
    ]
    assert (answer.organism, answer.adapted, len(found) > 40) == ("Beta", False, True)
    assert {own.id: own.protein for *_, own in found} == letters("proteins")
    rows = [line.split("\t") for line in done.out.splitlines() if line[0] != "#"]
    assert {(row[0], int(row[3]), int(row[4]), row[6], int(row[7])) for row in rows if row[2] == "CDS"} == {
        (contig, cds.start, cds.end, strand, cds.phase) for contig, strand, own in found for cds in own.cds
    }
    likely = Client(api).predict_genes(letters(new / "Beta_nova.fa"), min_probability=0.7, **options)
    kept = [own.id for each in likely.results for gene in each.genes for own in gene.transcripts]
    assert [] != kept == [own.id for *_, own in found if own.probability >= 0.7] and len(kept) < len(found)


def test_a_genome_with_no_genes_gives_empty_outputs_and_its_names_stay_text(cli, new):
    Path("<b>.fa").write_text("><script>\n" + "A" * 500 + "\n")
    done = cli("annotate", "<b>.fa", *SERVING, "--proteins", "p", "--locations", "l", "--report", "r")
    assert (done.code, done.out, Path("p").read_text()) == (0, "##gff-version 3\n", "")
    assert "as that takes 100,000 bases and it has 500" in done.err
    assert "&lt;script&gt;" in Path("r").read_text() and not re.search("<b>|<script", Path("r").read_text())


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (["--genetic-code", 7], 2, "7 is no NCBI genetic code"),
        (["--genetic-code", 27], 2, "no codon always means stop"),
        (["--save-as", "eukaryotes"], 2, "eukaryotes"),
        (["--junctions", "../genomes/Alpha_prima.gff3"], 1, "Alpha_prima.gff3 does not fit Beta_nova.fa"),
        (["--alignments", "reads.fa"], 1, "miniprot --gff"),
    ],
)
def test_a_refused_run_leaves_nothing(cli, new, tmp_path, options, code, cause):
    options = [new / each if "." in str(each) else each for each in options]
    done = cli("annotate", new / "Beta_nova.fa", *SERVING, "-o", "genes", "--proteins", "proteins", *options)
    assert (done.code, cause in done.err, list(tmp_path.iterdir())) == (code, True, []), done.err


def test_progress_only_rises_and_the_old_node_serves_when_no_intron_is_found(example_model, monkeypatch):
    monkeypatch.setattr(adapting, "FEWEST_BASES", 1000)
    codes = np.random.default_rng(0).choice(np.array([0, 1], np.uint8), 20_000)
    steps = []
    found = annotate_genome(
        example_model, Genome("", ["c"], [codes]), progress=lambda done, _: steps.append(done)
    )
    assert (found.adapted, found.model is example_model) == (False, True)
    assert any("could not be adapted" in note and "No intron" in note for note in found.notes)
    assert steps == sorted(steps) and steps[-1] == 1


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("homo sapiens", True),
        ("human", True),
        ("9606", True),
        ("Homo", False),
        ("chimpanzee", False),
        ("", False),
    ],
)
def test_a_trained_organism_is_known_by_any_of_its_names(workspace, name, same):
    genome = Genome(name, ["c"], [np.zeros(adapting.FEWEST_BASES, np.uint8)])
    reason = adapting.reason_not_to_adapt(workspace.models.splice("eukaryotes").model, "Homo_sapiens", genome)
    assert reason == ("it was trained on Homo_sapiens" if same else "")


def test_junctions_raise_their_sites_in_a_scan(cli, new):
    def donors(*options):
        rows = table(cli("scan", new / "Beta_nova.fa", *SERVING, "--min-probability", 0.9, *options).out)
        return {(row["sequence"], int(row["position"])) for row in rows}

    junctions = read_annotation(new / "junctions.bed").junctions
    supported = {(each.contig, each.stop) for each in junctions if each.reads > 5}
    plain = donors()
    assert len(donors("--junctions", new / "rnaseq.bam") & supported) > len(plain & supported)
    assert donors("--genetic-code", 1) == plain != donors("--genetic-code", 6)


def check(cli, new, path):
    done = cli("check", path, "--genome", new / "Beta_nova.fa", *SERVING, "--keep", "kept")
    assert done.code == 0, done.err
    rows = table(done.out)
    return rows, {
        (row["sequence"], int(row["start"]) - 1, int(row["end"]))
        for row in rows
        if row["verdict"] == "doubtful"
    }


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_check_doubts_chance_junctions_and_keeps_the_other_bytes(cli, new, encoding):
    lines = ["# Café", "", *(new / "junctions.bed").read_text().splitlines(), "elsewhere\t5\t90\tx\t1\t+"]
    Path("saved").write_bytes("\r\n".join(lines).encode(encoding))
    rows, doubtful = check(cli, new, "saved")
    assert " ".join(rows[0]) == "sequence start end strand motif reads donor acceptor probability verdict"
    genes = read_annotation(new / "Beta_nova.gff3").transcripts
    real = {(gene.contig, *gap) for gene in genes for gap in gaps(gene.exons)}
    assert len(rows) == len(lines) - 3 and len(doubtful & real) < 3 and len(doubtful) > 30
    starts = tuple(f"{contig}\t{start}\t{stop}\t" for contig, start, stop in doubtful)
    assert Path("kept").read_bytes() == "\r\n".join(x for x in lines if not x.startswith(starts)).encode(
        encoding
    )


def test_check_filters_sam_but_not_bam_and_its_table_reads_back(cli, new):
    Path("reads.sam").write_text(pysam.view("-h", str(new / "rnaseq.bam")))
    rows, doubtful = check(cli, new, "reads.sam")
    assert pysam.view("-H", "kept", "--no-PG") in Path("reads.sam").read_text()
    Path("table").write_text(cli("check", new / "rnaseq.bam", "--genome", new / "Beta_nova.fa", *SERVING).out)
    assert table(Path("table").read_text()) == rows
    from_sam, from_table = (load_genome("x", new / "Beta_nova.fa", Path(name)) for name in ("kept", "table"))
    assert from_sam.introns == from_table.introns
    assert len(read_annotation(Path("kept")).junctions) == len(rows) - len(doubtful) < len(rows)
    refused = cli("check", new / "rnaseq.bam", "--genome", new / "Beta_nova.fa", "--keep", "kept.bam")
    assert (refused.code, "samtools view -h" in refused.err) == (2, True)


def test_check_lists_star_junctions_with_no_unique_read(cli, new):
    Path("star").write_text((new / "Beta_nova.SJ.out.tab").read_text() + "chr1\t20\t90\t0\t0\t0\t0\t3\t20\n")
    rows, _ = check(cli, new, "star")
    assert [rows[0][key] for key in ("start", "reads", "donor", "verdict")] == ["20", "0", "", "doubtful"]
    assert Path("kept").read_text() == (new / "Beta_nova.SJ.out.tab").read_text()


def test_check_drops_whole_transcripts_and_emptied_genes(cli, new):
    def rows(*features):
        return "".join(
            f"chr1\tx\t{kind}\t{a + 1}\t{b}\t.\t{gene.strand}\t.\t{ids}\n" for kind, (a, b), ids in features
        )

    gene = next(each for each in read_annotation(new / "Beta_nova.gff3").transcripts if len(each.exons) > 1)
    first, second = gene.exons[:2]
    both, shifted = (first[0], second[1]), (second[0] + 1, second[1])
    good = [("gene", both, "ID=a"), ("mRNA", both, "ID=a1;Parent=a"), ("exon", second, "Parent=a1")]
    bad = [("mRNA", both, "ID=a2;Parent=a"), ("exon", shifted, "Parent=a2"), ("gene", both, "ID=b")]
    bad += [("mRNA", both, "ID=b1;Parent=b"), ("exon", first, "Parent=b1"), ("exon", shifted, "Parent=b1")]
    Path("genes").write_text(rows(*good, *bad, ("exon", first, "Parent=a2,a1;Note=x")))
    assert check(cli, new, "genes")[1] == {("chr1", first[1], shifted[0])}
    assert Path("kept").read_text() == rows(*good, ("exon", first, "Parent=a1;Note=x"))
