import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import DataError
from cladesite.example.genomes import reverse_complement
from cladesite.formats.annotation import gaps, read_annotation
from cladesite.splice import dna
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.genome import Intron


def rows(*lines):
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)


def coding_parts(gene, coding):
    clipped = [(max(start, coding[0]), min(stop, coding[1])) for start, stop in gene.exons]
    return [(start, stop) for start, stop in clipped if start < stop]


def without_stop(gene):
    first, last = gene.coding
    return (first, last - 3) if gene.strand == "+" else (first + 3, last)


def gff(gene, kind, spans, attributes, strand=None):
    return rows(
        *((gene.contig, "x", kind, a + 1, b, ".", strand or gene.strand, ".", attributes) for a, b in spans)
    )


def gtf(gene):
    attributes = f'gene_id "{gene.gene}"; transcript_id "{gene.gene}.1";'
    coding = coding_parts(gene, without_stop(gene))
    return gff(gene, "exon", gene.exons, attributes) + gff(gene, "CDS", coding, attributes)


def bed12(gene, blocks, score, thick):
    start, stop = blocks[0][0], blocks[-1][1]
    sizes, offsets = (
        ",".join(map(str, v)) + "," for v in zip(*((b - a, a - start) for a, b in blocks), strict=True)
    )
    return rows(
        (gene.contig, start, stop, gene.gene, score, gene.strand, *thick, 0, len(blocks), sizes, offsets)
    )


def each_intron(row):
    return lambda gene: "".join(row(gene, start, stop) for start, stop in gaps(gene.exons))


GENE_DIALECTS = {
    "GTF with the stop outside the CDS": gtf,
    "GTF with spaces for tabs": lambda gene: gtf(gene).replace("\t", " "),
    "GTF without the chr prefix": lambda gene: gtf(gene).replace("chr", ""),
    "BED12": lambda gene: bed12(gene, gene.exons, 0, gene.coding),
}
INTRON_DIALECTS = {
    "exons alone": lambda gene: gff(gene, "exon", gene.exons[::-1], f"Parent={gene.gene}"),
    "exons with no strand": lambda gene: gff(gene, "exon", gene.exons, f'transcript_id "{gene.gene}"', "."),
    "intron rows": lambda gene: gff(gene, "intron", gaps(gene.exons), "mult=3;src=E"),
    "STAR": each_intron(lambda g, a, b: rows((g.contig, a + 1, b, " +-".index(g.strand), 1, 0, 5, 0, 30))),
    "STAR with no strand": each_intron(lambda g, a, b: rows((g.contig, a + 1, b, 0, 0, 0, 5, 0, 30))),
    "junction BED12": each_intron(lambda g, a, b: bed12(g, [(a - 20, a), (b, b + 9)], 7, (a - 20, b + 9))),
    "BED6 all on one strand": each_intron(lambda g, a, b: rows((g.contig, a, b, ".", 4, "+"))),
    "STAR through R": each_intron(lambda g, a, b: f'"{g.contig}",{a + 1:e},{b}.0,0,0,0,5,0,30\n'),
    "STAR through Excel": each_intron(lambda g, a, b: rows((g.contig, f"{a + 1:E}", b, 0, 0, 0, 5, 0, 30))),
    "BED3": each_intron(lambda g, a, b: rows((g.contig, a, b))),
}


@pytest.fixture(scope="module")
def genes(example):
    return read_annotation(example / "genomes" / "Alpha_prima.gff3").transcripts


@pytest.fixture(scope="module")
def load(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("loading")

    def run(text, letters=None, **options):
        (folder / "labels").write_bytes(text.encode())
        (folder / "own.fa").write_text(f">c\n{letters}\n")
        fasta = folder / "own.fa" if letters else example / "genomes" / "Alpha_prima.fa"
        return load_genome("Alpha_prima", fasta, folder / "labels", **options)

    return run


def test_simulated_genes_load_with_their_motifs_and_frames(example_genomes):
    genome = example_genomes[0]
    assert len(genome.introns) == genome.motifs["GT-AG"] + genome.motifs["GC-AG"] > 200
    assert {transcript.strand for transcript in genome.transcripts} == {dna.PLUS, dna.MINUS}
    for transcript in genome.transcripts:
        letters = dna.decode(genome.contigs[transcript.contig][slice(*transcript.coding)])
        assert letters.startswith("ATG") if transcript.strand == dna.PLUS else letters.endswith("CAT")


@pytest.mark.parametrize("dialect", GENE_DIALECTS)
def test_every_dialect_gives_the_same_transcripts(load, genes, example_genomes, dialect):
    genome = load("".join(map(GENE_DIALECTS[dialect], genes)))
    assert (genome.transcripts, genome.introns) == (
        example_genomes[0].transcripts,
        example_genomes[0].introns,
    )


@pytest.mark.parametrize("dialect", INTRON_DIALECTS)
def test_every_dialect_gives_the_same_introns(load, genes, example_genomes, dialect):
    genome = load("track name=x\nMy results\n" + "".join(map(INTRON_DIALECTS[dialect], genes)))
    assert genome.introns == example_genomes[0].introns
    assert bool(genome.transcripts) == dialect.startswith("exons")
    assert "Left out: title lines above the first row (1)." in genome.notes


INTRON = "GT" + "T" * 16 + "AG"
GENE = "CCATGAAA" + INTRON + "AAAT" + INTRON + "AACC"


def gene_rows(*parts, attributes="Parent=t"):
    return rows(
        *(("c", ".", kind, start, stop, ".", "+", phase, attributes) for kind, start, stop, phase in parts)
    )


def test_a_stop_codon_split_by_an_intron_joins_the_coding_span(load):
    coding = [("CDS", 3, 8, 0), ("CDS", 29, 31, 0)]
    for more in (
        [("stop_codon", 32, 32, 0), ("stop_codon", 53, 54, 2)],
        [("exon", 29, 32, "."), ("exon", 53, 56, ".")],
    ):
        genome = load(gene_rows(*coding, *more), GENE)
        assert genome.transcripts[0].coding == (2, 54)
        assert genome.introns == [Intron(0, dna.PLUS, 8, 28), Intron(0, dna.PLUS, 32, 52)]


def test_a_partial_cds_starts_at_its_first_whole_codon(load):
    assert load(gene_rows(("CDS", 4, 8, 2), ("CDS", 29, 31, 0)), GENE).transcripts[0].coding == (5, 31)


def test_an_inner_stop_drops_the_frame_unless_the_genetic_code_reads_it(load):
    text, letters = gene_rows(("CDS", 3, 8, 0), ("CDS", 29, 31, 0)), GENE.replace("ATGAAA", "ATGTAA")
    assert load(text, letters).transcripts[0].coding is None
    assert load(text, letters, genetic_code=6).transcripts[0].coding == (2, 31)


def test_trans_spliced_parts_make_no_intron(load):
    text = gene_rows(("exon", 1, 8, "."), ("exon", 29, 32, "."))
    text += gene_rows(
        ("exon", 29, 32, "."), ("exon", 53, 56, "."), attributes="Parent=u;exception=trans-splicing"
    )
    text += gene_rows(("exon", 53, 56, ".")).replace("+", "-")
    genome = load(text, GENE)
    assert genome.introns == [Intron(0, dna.PLUS, 8, 28)]
    assert "Left out: trans-spliced transcripts (1)." in genome.notes


def test_weak_junctions_are_left_out_and_counted(load):
    junctions = [(9, 28, 500), (33, 52, 1), (9, 52, 4), (9, 27, 0), (9, 99, 7)]
    text = rows(*(("c", start, end, 1, 1, 0, reads, 3, 20) for start, end, reads in junctions))
    genome = load(text + rows(("other", 9, 28, 1, 1, 0, 5, 0, 20)), GENE)
    assert genome.introns == [Intron(0, dna.PLUS, 8, 28), Intron(0, dna.PLUS, 32, 52)]
    notes = " ".join(genome.notes)
    for cause in "reads (1)", "no uniquely mapped read (1)", "end of their contig (1)", "lacks: other":
        assert cause in notes


def test_a_junction_is_weighed_only_against_its_own_strand(load):
    letters = "CC" + "GTTT" + reverse_complement(INTRON) + "TTAG" + "CC"
    sense, antisense = Intron(0, dna.PLUS, 2, 30), Intron(0, dna.MINUS, 6, 26)
    junction = rows(("c", ".", "intron", 7, 26, 2, "-", ".", "."))
    for rival in gene_rows(("exon", 1, 2, "."), ("exon", 31, 32, ".")), "c\t.\tintron\t3\t30\t900\t+\t.\t.\n":
        assert load(rival + junction, letters).introns == [sense, antisense]


LOCUS = "ATGAAA" + INTRON + "AAATAA" + "C" * 18


def locus(at, attributes, kind="exon", more=()):
    first, second = (attributes.replace("#", number) for number in "12")
    text = gene_rows((kind, at + 1, at + 6, 0), attributes=first)
    text += gene_rows(
        (kind, at + 27, at + 32, 0), *((k, at + a, at + b, 0) for k, a, b in more), attributes=second
    )
    return text


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize(
    "write",
    [
        lambda at: locus(at, f'gene_id "g{at}"; transcript_id "t";'),
        lambda at: locus(at, 'gene_id "t"; transcript_id "t"; exon_number "#";'),
        lambda at: locus(at, 'transcript_id "t";', more=[("transcript", 1, 32)]),
        lambda at: locus(at, "Parent=t") + gene_rows(("mRNA", at + 1, at + 32, "."), attributes="ID=t"),
        lambda at: locus(at, "Parent=t", more=[("start_codon", 1, 3), ("stop_codon", 30, 32)]),
        lambda at: locus(at, "Parent=t", "CDS"),
        lambda at: locus(at, "Parent=t") + gene_rows(("exon", 52, 60, "."), attributes="Parent=between"),
    ],
)
def test_two_loci_with_one_id_stay_apart(load, write, strand):
    text, letters, expected = write(0) + write(100), LOCUS * 3, [((0, 6), (26, 32)), ((100, 106), (126, 132))]
    if strand == "-":
        fields = (line.split("\t") for line in text.splitlines())
        text = rows(*((*f[:3], 151 - int(f[4]), 151 - int(f[3]), ".", "-", *f[7:]) for f in fields))
        letters, expected = reverse_complement(letters), [((18, 24), (44, 50)), ((118, 124), (144, 150))]
    genome = load(text, letters)
    assert sorted(t.exons for t in genome.transcripts if len(t.exons) > 1) == expected
    assert "each read as a transcript of its own: 't'." in " ".join(genome.notes)


@pytest.mark.parametrize("placeholder", ["", ".", "NA", "unknown"])
def test_rows_with_a_placeholder_id_are_never_joined(load, placeholder):
    nameless = f'gene_id "{placeholder}"; transcript_id "{placeholder}";'
    text = locus(0, f'gene_id "g"; transcript_id "{placeholder}";')
    genome = load(text + locus(50, nameless) + locus(100, f"Parent={placeholder}"), LOCUS * 3)
    assert [transcript.exons for transcript in genome.transcripts] == [((0, 6), (26, 32))]
    assert "Left out: rows whose transcript id is missing or a placeholder (4)." in genome.notes


def test_an_odd_intron_that_holds_another_isoform_splits_nothing(load):
    text = locus(0, "Parent=a;gene=g") + locus(100, "Parent=a;gene=g") + locus(50, "Parent=b;gene=g")
    assert [len(transcript.exons) for transcript in load(text, LOCUS * 3).transcripts] == [4, 2]


def test_masked_introns_do_not_speak_against_the_assembly(load):
    text = "".join(locus(50 * n, f"Parent=t{n}") for n in range(5))
    assert load(text, LOCUS + LOCUS.replace(INTRON, "N" * 20) * 4).introns == [Intron(0, dna.PLUS, 6, 26)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace("chr", "scaffold"), "contig names do not match.*scaffold1.*chr1"),
        (lambda text: text.replace("chr1", "chr3").replace("chr2", "chr1"), "another assembly"),
        (lambda text: text.replace("exon", "match").replace("CDS", "match"), "no usable introns"),
        (
            lambda text: text + "chr1\tx\texon\t9\tten\t.\t+\t.\tParent=a\n",
            "line .*'ten' is not a whole number",
        ),
        (lambda text: text + "chr1\tx\texon\t9\t5\t.\t+\t.\tParent=a\n", "end 5 lies before the start 9"),
        (lambda text: "chr1\tx\texon\tNA\t5\t.\t+\t.\tParent=a\n" + text, "line 1: 'NA' is not"),
        (lambda text: text + "chr1\tx\tex", "9 columns, and this has 3"),
        (lambda text: ">chr1\nACGT\n", "is not an annotation"),
        (lambda text: "BAM\x01\x02\x7f\x1b[2J", "a damaged or cut-short BAM file"),
        (lambda text: "BIN\x01\x02\x7f\x1b[2J", r"line 1 starts \(bytes that are not text\)"),
        (lambda text: "<html>Not found</html>", "is not an annotation: line 1 starts '<html>"),
    ],
)
def test_faults_are_named(load, genes, change, cause):
    with pytest.raises(DataError, match=cause):
        load(change("".join(map(gtf, genes))))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    text=st.sampled_from(
        [
            gene_rows(("CDS", 3, 8, 0), ("CDS", 29, 31, 0), ("intron", 33, 52, ".")),
            rows(("c", 9, 28, 1, 1, 0, 5, 0, 20), ("c", 33, 52, 0, 1, 0, 5, 0, 20)),
            rows(("c", 0, 56, "t", 0, "+", 2, 54, 0, 3, "8,4,4", "0,28,52")),
            rows(("c", 8, 28, "j", 3, "+"), ("c", 32, 52, "j", 3, "?")),
        ]
    ),
    edits=st.lists(
        st.tuples(st.integers(0, 50), st.sampled_from([*"01.-+c²,", "", "56", "9" * 30, "a\nb"])), max_size=3
    ),
)
def test_damaged_rows_give_introns_inside_the_contig_or_a_clear_error(load, text, edits):
    fields = text.split("\t")
    for at, value in edits:
        fields[at % len(fields)] = value
    with contextlib.suppress(DataError):
        for intron in load("\t".join(fields), GENE).introns:
            assert GENE[intron.start : intron.stop].startswith("GT")


RAW_INTRONS = {
    "bed12_spombe.bed": 163,
    "braker_arabidopsis.gtf": 118,
    "ensembl_human.gtf": 67,
    "flybase_dmel.gff3": 167,
    "gencode_human.gtf": 58,
    "genedb_pfalciparum_cds_only_with_fasta.gff3": 54,
    "refseq_human.gff3": 36,
    "star_arabidopsis.SJ.out.tab": 181,
    "tophat_junctions_human.bed": 33,
    "wormbase_celegans.gff3": 88,
}


@pytest.mark.parametrize("name", RAW_INTRONS)
def test_published_files_load_unedited(shared_data, name):
    annotation = shared_data / "splice" / "raw" / name
    fasta = next(annotation.parent.glob(name.split(".")[0] + ".fa*"), annotation)
    assert len(load_genome("x", fasta, annotation).introns) == RAW_INTRONS[name]
