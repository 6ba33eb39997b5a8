import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from cladesite.errors import DataError
from cladesite.formats.annotation import clipped, read_annotation
from cladesite.formats.fasta import read_fasta
from cladesite.splice import dna
from cladesite.splice.dna import decode
from cladesite.splice.genes.records import PredictedTranscript
from cladesite.splice.grading.genes import grade_genes
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.genome import Genome, Transcript
from cladesite.splice.outputs.genes import gff3_text, gtf_text, name_genes
from cladesite.splice.outputs.sequences import coding_sequences, fasta_text, proteins


def whole(transcript, probability=0.9):
    return PredictedTranscript(transcript, 0, probability, False, False)


def cut(transcript, before, after):
    """Without so many coding bases at the start, and at the end."""
    left, right = (before, after) if transcript.strand == dna.PLUS else (after, before)
    coding = transcript.coding[0] + left, transcript.coding[1] - right
    shorter = transcript._replace(exons=tuple(clipped(transcript.exons, coding)), coding=coding)
    return PredictedTranscript(shorter, -before % 3, 0.4, before > 0, after > 0)


@pytest.fixture(scope="module")
def genome(example_genomes):
    """With Ns inside its genes, and names as assemblers give them."""
    plain = example_genomes[0]
    contigs = [codes.copy() for codes in plain.contigs]
    for number, transcript in enumerate(plain.transcripts):
        start, stop = max(clipped(transcript.exons, transcript.coding), key=lambda span: span[1] - span[0])
        contigs[transcript.contig][(start + stop) // 2 + number % 3] = dna.N
    return replace(plain, names=["Sc1;HRSCAF=2", "HG1#1#tig|2,a"], contigs=contigs)


@pytest.fixture(scope="module")
def genes(genome):
    return name_genes(
        [
            [whole(own), cut(own, n % 5, n % 7)] if n % 35 else [whole(own)]
            for n, own in enumerate(genome.transcripts)
        ]
    )


def write(path, text):
    path.write_text("".join(text))
    return path


def soft_masked(letters):
    return re.sub("AC.{,50}?GG", lambda found: found[0].lower(), letters)


def write_genome(path, genome):
    return write(
        path,
        fasta_text(
            {
                name: soft_masked(decode(codes))
                for name, codes in zip(genome.names, genome.contigs, strict=True)
            }
        ),
    )


@pytest.mark.parametrize("text", [gff3_text, gtf_text])
def test_sequences_are_gffreads(genome, genes, text, tmp_path, require):
    require(shutil.which("gffread"), "gffread")
    files = write_genome(tmp_path / "genome.fa", genome), write(tmp_path / "genes", text(genes, genome))
    subprocess.run(["gffread", "-x", "cds", "-y", "proteins", "-g", *files], cwd=tmp_path, check=True)
    for name, ours in (
        ("cds", coding_sequences(genes, load_genome("x", files[0]))),
        ("proteins", proteins(genes, genome.contigs, 1)),
    ):
        assert {record.name: record.letters.decode() for record in read_fasta(tmp_path / name)} == ours
    assert len(ours) > 100 and any("X" in protein for protein in ours.values())


@pytest.mark.parametrize("names", [["Sc1;HRSCAF=2", "HG1#1#tig|2,a"], ["#100%41", ">é"]])
def test_gff3_is_valid_and_both_formats_read_back(genome, genes, names, tmp_path, require):
    genome = replace(genome, names=names)
    fasta = write_genome(tmp_path / "genome.fa", genome)
    expected = {own.transcript.exons for gene in genes for own in gene.transcripts.values()}
    for text in (gtf_text, gff3_text):
        path = write(tmp_path / "genes", text(genes, genome))
        assert {own.exons for own in load_genome("x", fasta, path).transcripts} == expected
    require(shutil.which("gt"), "GenomeTools")
    for each in (path, write(tmp_path / "none", gff3_text([], genome))):
        done = subprocess.run(["gt", "gff3validator", each], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")


def test_rows_of_a_partial_gene_whose_stop_codon_is_split():
    genome = Genome("x", ["c"], [dna.encode(b"A" * 99)])
    exons = (10, 22), (50, 62)
    genes = name_genes(
        [[PredictedTranscript(Transcript(0, dna.MINUS, exons, (20, 62)), 2, 0.25, True, False)]]
    )
    rows = [line.split("\t")[2:] for line in "".join(gff3_text(genes, genome)).splitlines()[2:]]
    assert rows == [
        ["gene", "11", "62", ".", "-", ".", "ID=g1;partial=true"],
        ["mRNA", "11", "62", "0.2500", "-", ".", "ID=g1.t1;Parent=g1;partial=true;end_range=62,."],
        ["exon", "51", "62", ".", "-", ".", "Parent=g1.t1"],
        ["exon", "11", "22", ".", "-", ".", "Parent=g1.t1"],
        ["CDS", "51", "62", ".", "-", "2", "ID=g1.t1.cds;Parent=g1.t1"],
        ["CDS", "21", "22", ".", "-", "2", "ID=g1.t1.cds;Parent=g1.t1"],
    ]
    codons = [
        line.split("\t")[2:8] for line in "".join(gtf_text(genes, genome)).splitlines() if "codon" in line
    ]
    assert codons == [["stop_codon", "51", "51", ".", "-", "0"], ["stop_codon", "21", "22", ".", "-", "2"]]


def test_proteins_follow_the_genetic_code():
    genes = name_genes([[whole(Transcript(0, dna.PLUS, ((0, 15),), (0, 15)))]])
    contigs = [dna.encode(b"ATGTAACTGGCNTGA")]
    assert [proteins(genes, contigs, code)["g1.t1"] for code in (6, 12)] == ["MQLA", "M*SA"]


def annotation(path, *transcripts, contig="chr1"):
    rows = [
        f"{contig}\tx\tCDS\t{start}\t{end}\t.\t{strand}\t.\t"
        f'gene_id "{gene}"; transcript_id "t{n}"; gene_name "x";\n'
        for n, (gene, strand, *exons) in enumerate(transcripts)
        for start, end in exons
    ]
    return read_annotation(write(path, rows))


def test_genes_are_graded_by_their_first_transcript_against_any_isoform(tmp_path):
    reference = annotation(
        tmp_path / "reference",
        ("a", "+", (1, 30), (61, 90)),
        ("b", "+", (1, 30), (71, 90)),
        ("c", "-", (1, 90)),
        ("d", "+", (201, 230), (261, 290)),
    )
    predicted = annotation(
        tmp_path / "predicted",
        ("p", "+", (1, 30), (71, 90)),
        ("q", "+", (204, 230), (261, 290)),
        ("q", "+", (201, 230), (261, 290)),
        contig="1",
    )
    assert [list(row.values()) for row in grade_genes(reference, predicted)[0]] == [
        ["gene", 0.5, 0.3333, 0.4, 1, 2, 3],
        ["exon", 0.75, 0.5, 0.6, 3, 4, 6],
        ["intron", 1, 0.6667, 0.8, 2, 2, 3],
    ]
    with pytest.raises(DataError, match="contig names do not match"):
        grade_genes(reference, annotation(tmp_path / "other", ("p", "+", (1, 30)), contig="II"))


def test_junctions_cannot_be_graded_as_genes(example):
    files = (read_annotation(example / "new" / name) for name in ("Beta_nova.gff3", "junctions.bed"))
    with pytest.raises(DataError, match=r"junctions\.bed has no CDS rows"):
        grade_genes(*files)
