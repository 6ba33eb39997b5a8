import gzip
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pysam
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import DataError
from cladesite.formats.annotation import read_annotation
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.annotation import introns_of
from cladesite.splice.loading.evidence import load_evidence


@pytest.fixture(scope="module")
def new(example):
    return example / "new"


@pytest.fixture(scope="module")
def genome(new):
    return load_genome("Beta_nova", new / "Beta_nova.fa", new / "Beta_nova.gff3")


@pytest.fixture(scope="module")
def reads(genome, new):
    return load_evidence(genome, [new / "junctions.bed"])[0].reads


def sam_row(cigar, flag=0, position=101):
    return f"r\t{flag}\tc\t{position}\t60\t{cigar}\t*\t0\t0\t*\t*\n"


def test_reads_give_the_junctions_that_they_cross_in_every_form(genome, new, reads, tmp_path):
    sam = pysam.view("-h", str(new / "rnaseq.bam"))
    (tmp_path / "plain").write_text(sam)
    (tmp_path / "packed").write_bytes(gzip.compress(sam.replace("\n", "\r\n").encode()))
    (tmp_path / "headless").write_text(pysam.view(str(new / "rnaseq.bam")))
    assert len(reads) > 150
    for path in (new / "rnaseq.bam", *tmp_path.iterdir()):
        assert load_evidence(genome, [path])[0].reads == reads, path.name


def test_a_cram_is_read_with_no_reference_and_nothing_is_fetched_or_written(
    genome, new, reads, tmp_path, monkeypatch
):
    asked = []

    class References(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    fasta, cram = tmp_path / "gone.fa", tmp_path / "reads.cram"
    shutil.copy(new / "Beta_nova.fa", fasta)
    with HTTPServer(("127.0.0.1", 0), References) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("REF_PATH", str(tmp_path / "none"))
        pysam.view("-C", "-T", str(fasta), "-o", str(cram), str(new / "rnaseq.bam"), catch_stdout=False)
        for path in tmp_path.glob("gone.*"):
            path.unlink()
        monkeypatch.setenv("REF_PATH", f"http://127.0.0.1::{server.server_port}/%s")
        monkeypatch.setenv("REF_CACHE", str(tmp_path / "cache/%s"))
        found = load_evidence(genome, [cram])[0].reads
        server.shutdown()
    assert (found, asked, list(tmp_path.iterdir())) == (reads, [], [cram])
    with pytest.raises(OSError), pysam.AlignmentFile(str(cram)) as file:
        monkeypatch.setenv("REF_PATH", str(tmp_path / "none"))
        next(file)  # Its bases do need the reference.


def test_unusable_reads_are_counted_by_cause(tmp_path):
    rows = [sam_row("20M100N20M", flag) for flag in (0, 16, 2048, 4, 256, 272, 512, 1024)]
    rows += [sam_row("50M"), sam_row("13S7M100N30M", position=114), sam_row("20M100N3M50N20M")]
    (tmp_path / "reads").write_text("@HD\tVN:1.6\n" + "".join(rows))
    annotation = read_annotation(tmp_path / "reads")
    assert [junction[2:] for junction in annotation.junctions] == [(120, 220, 4), (223, 273, 1)]
    assert annotation.left_out == {
        "unmapped reads": 1,
        "secondary alignments": 2,
        "reads that failed quality checks": 1,
        "reads marked as duplicates": 1,
        "reads that cross no intron": 1,
        "crossings of an intron with under 8 aligned bases on one side": 1,
    }


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 30), st.sampled_from("MIDN=X")), max_size=12))
def test_introns_lie_where_htslib_puts_them(tmp_path_factory, operations):
    row = sam_row("2H3S8M" + "".join(f"{length}{letter}" for length, letter in operations) + "8M4S")
    path = tmp_path_factory.getbasetemp() / "one.sam"
    path.write_text("@SQ\tSN:c\tLN:9000\n" + row)
    with pysam.AlignmentFile(str(path)) as file:
        expected = file.find_introns(file)
    assert {(each.start, each.stop): each.reads for each in read_annotation(path).junctions} == expected


@pytest.mark.parametrize("kept", [40, 2000, -28])
def test_a_cut_bam_is_refused(new, tmp_path, kept):
    (tmp_path / "cut.bam").write_bytes((new / "rnaseq.bam").read_bytes()[:kept])
    with pytest.raises(DataError, match=r"cut\.bam is .*cut.short"):
        read_annotation(tmp_path / "cut.bam")


def test_a_bam_down_a_pipe_is_named(genome, new, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[(new / "rnaseq.bam").read_bytes()], daemon=True).start()
    with pytest.raises(DataError, match="pipe is not a text file: it is BAM"):
        load_evidence(genome, [pipe])


def test_training_takes_reads_as_it_takes_their_junctions(new):
    from_reads, from_rows = (
        load_genome("Beta_nova", new / "Beta_nova.fa", new / name) for name in ("rnaseq.bam", "junctions.bed")
    )
    assert from_reads.introns == from_rows.introns != []


def test_files_add_up_and_gene_models_give_introns_with_no_count(genome, new, reads):
    evidence, notes = load_evidence(
        genome, [new / "junctions.bed", new / "rnaseq.bam", new / "Beta_nova.gff3"]
    )
    assert evidence.reads == dict.fromkeys(genome.introns, 0) | {key: 2 * n for key, n in reads.items()}
    assert sum(note.startswith("Read ") for note in notes) == 3


@pytest.mark.parametrize(
    ("score", "attributes", "count"),
    [("0", "pri=4;src=E", 1), ("0", "mult=7;src=E", 7), ("5", "source=E", 5), (".", "Note=x", 0)],
)
def test_hints_count_reads(tmp_path, score, attributes, count):
    (tmp_path / "hints").write_text(f"c\tb2h\tintron\t11\t90\t{score}\t+\t.\t{attributes}\n")
    assert read_annotation(tmp_path / "hints").junctions == [("c", "+", 10, 90, count)]


def test_aligned_proteins_keep_their_exons_phase_and_match(genome, new, tmp_path):
    proteins = load_evidence(genome, alignments=[new / "miniprot.gff"])[0].proteins
    assert [each.transcript.coding for each in proteins] == [each.coding for each in genome.transcripts[::2]]
    assert {intron for each in proteins for intron in introns_of(each.transcript)} < set(genome.introns)

    (tmp_path / "one").write_text(
        "##PAF\tp\t300\n"
        "chr2\tminiprot\tmRNA\t11\t100\t9\t-\t.\tID=MP1;Rank=1;Identity=0.5000;Positive=0.7;Target=p 40 68\n"
        "chr2\tminiprot\tCDS\t14\t100\t9\t-\t0\tParent=MP1;Rank=1;Identity=0.9000;Target=p 40 68\n"
        "chr2\tminiprot\tstop_codon\t11\t13\t0\t-\t0\tParent=MP1;Rank=1\n"
    )
    expected = ((1, 1, ((10, 100),), (10, 100)), 0, 0.5, False)
    assert load_evidence(genome, alignments=[tmp_path / "one"])[0].proteins == [expected]


def test_evidence_for_another_genome_or_of_another_kind_is_named(genome, example, new):
    other = load_genome("other", example / "genomes" / "Alpha_prima.fa")
    for files in ([[new / "rnaseq.bam"]], [[], [new / "miniprot.gff"]]):
        with pytest.raises(DataError, match=r"(rnaseq\.bam|miniprot\.gff) does not fit Alpha_prima\.fa"):
            load_evidence(other, *files)
    with pytest.raises(DataError, match=r"Beta_nova\.gff3 has no mRNA row with an Identity.*miniprot --gff"):
        load_evidence(genome, alignments=[new / "Beta_nova.gff3"])
