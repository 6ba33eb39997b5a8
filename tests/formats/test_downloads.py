"""GenBank, EMBL, 2bit, regtools' tables and ontology accessions give what FASTA and GFF3 give."""

import gzip
import random
import re
import struct
from contextlib import suppress

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import CompoundLocation, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from cladesite.errors import CladesiteError, DataError
from cladesite.formats.annotation import GeneModel, Junction, clipped, read_annotation
from cladesite.formats.fasta import read_dna
from cladesite.splice.loading import load_genome

BASES = "acgt" * 50
LETTERS = {"one": "ACGTNNNNacgtnnGGC", "two": "TTa"}


def genbank(*features, first="LOCUS       c   200 bp  DNA", end=f"ORIGIN\n        1 {BASES}\n//\n"):
    """As AUGUSTUS writes it. A feature is its key, location and qualifiers, with spaces between."""
    rows = [f"     {key:16}" + f"\n{'':21}".join(rest) for key, *rest in map(str.split, features)]
    return "\n".join([first, "FEATURES             Location/Qualifiers", *rows, end])


def two_bit(records, order="<"):
    def blocks(pattern, letters):
        spans = [found.span() for found in re.finditer(pattern, letters)]
        return [len(spans), *(start for start, _ in spans), *(stop - start for start, stop in spans)]

    index, bodies = b"", b""
    for name, letters in records.items():
        offset = 16 + sum(5 + len(other) for other in records) + len(bodies)
        index += bytes([len(name)]) + name.encode() + struct.pack(f"{order}I", offset)
        numbers = [len(letters), *blocks("[Nn]+", letters), *blocks("[a-z]+", letters), 0]
        digits = letters.upper().translate(str.maketrans("TCAGN", "01230"))
        bodies += struct.pack(f"{order}{len(numbers)}I", *numbers)
        bodies += bytes(int(digits[at : at + 4].ljust(4, "0"), 4) for at in range(0, len(digits), 4))
    return struct.pack(f"{order}4I", 0x1A412743, 0, len(records), 0) + index + bodies


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture(scope="module")
def originals(example):
    return example / "genomes/Alpha_prima.fa", example / "genomes/Alpha_prima.gff3"


def as_flat_file(fasta, gff, dialect, path):
    def feature(key, spans, model, **qualifiers):
        strand = int(f"{model.strand}1")
        parts = [SimpleLocation(*span, strand) for span in spans][::strand]
        location = CompoundLocation(parts) if len(parts) > 1 else parts[0]
        return SeqFeature(location, key, qualifiers={"locus_tag": model.gene, **qualifiers})

    records = {
        name: SeqRecord(Seq(letters.decode()), name, name, annotations={"molecule_type": "DNA"})
        for name, _, letters in read_dna(fasta)
    }
    for model in read_annotation(gff).transcripts:
        cds = feature("CDS", clipped(model.exons, model.coding), model, codon_start=model.phase + 1)
        records[model.contig].features += [feature("mRNA", model.exons, model), cds]
    with gzip.open(path, "wt", compresslevel=1) as stream:
        SeqIO.write(records.values(), stream, dialect)
    return path


@pytest.mark.parametrize("dialect", ["genbank", "embl"])
def test_a_flat_file_is_its_fasta_and_gff3(originals, example_genomes, tmp_path, api, dialect):
    flat = as_flat_file(*originals, dialect, tmp_path / "a.gz")
    genome, expected = load_genome("a", flat, flat), example_genomes[0]
    assert genome.names == expected.names
    assert list(map(bytes, genome.contigs)) == list(map(bytes, expected.contigs))
    assert (genome.introns, set(genome.transcripts)) == (expected.introns, set(expected.transcripts))
    assert {cds[:3] for cds in read_annotation(flat).cds} == {
        cds[:3] for cds in read_annotation(originals[1]).cds
    }

    file = api.post("/files", files={"file": ("a.gz", flat.read_bytes())}).json()["id"]
    preview = api.post(
        "/previews", json={"kind": "genome", "organism": "a", "fasta": file, "annotation": file}
    )
    assert preview.json()["counts"]["introns"] == len(expected.introns)


def test_each_cds_finds_its_own_mrna(saved):
    text = genbank(
        'mRNA join(1..30,61..90,121..150) /gene="a"',
        'mRNA join(1..30,121..160) /gene="a"',
        'CDS join(11..30,121..140) /gene="a"',
        'CDS join(11..30,61..90,121..140) /gene="a"',
        "CDS complement(join(<161..170,181..>200)) /codon_start=3",
        'ncRNA join(complement(51..60),complement(11..20)) /locus_tag="n"',
    )
    assert read_annotation(saved(text)).transcripts == [
        GeneModel("c", "+", ((0, 30), (120, 160)), (10, 140), 0, "a"),
        GeneModel("c", "+", ((0, 30), (60, 90), (120, 150)), (10, 140), 0, "a"),
        GeneModel("c", "-", ((160, 170), (180, 200)), (160, 200), 2, "c:161"),
        GeneModel("c", "-", ((10, 20), (50, 60)), None, 0, "n"),
    ]


def test_features_whose_gaps_are_no_introns_are_counted(saved):
    text = genbank(
        "CDS join(1..30,X9.1:61..90)",
        "CDS join(1..30,complement(61..90))",
        "CDS join(1..30,61..90) /trans_splicing",
        "CDS join(171..200,1..30)",
    )
    annotation = read_annotation(saved(f"A title\n\n{text}"))
    assert (annotation.transcripts, list(annotation.left_out.values())) == ([], [1, 1, 2, 1])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (genbank(first="LOCUS       NC_1   200 bp  DNA\nVERSION     NC_1.9  GI:5"), "NC_1.9"),
        (genbank(first="LOCUS       scaffold_1   200 bp  DNA\nVERSION").replace("\n", "\r\n"), "scaffold_1"),
        (f"ID   X5; SV 2; linear; DNA; STD; PLN; 200 BP.\nSQ   Sequence\n     {BASES}  200\n//\n", "X5.2"),
        (f"ID   XXX; XXX; linear; XXX; XXX.\nAC * _tig1\nSQ   Sequence\n     {BASES}  200\n//\n", "tig1"),
    ],
)
def test_a_record_is_named_as_its_fasta_would_be(saved, text, name):
    assert list(read_dna(saved(text))) == [(name, "", BASES.upper().encode())]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_dna, genbank()[:-50], "cut short: record c does not end"),
        (read_dna, genbank().replace("acgt", "", 1), "states 200 bases and has 196"),
        (read_dna, genbank(end="CONTIG      join(X1.1:1..200)\n//\n"), "record c has no sequence"),
        (read_dna, genbank() + ">next\nACGT\n", "line 6: '>next' starts no record"),
        (read_dna, genbank() * 2, "two sequences are named c"),
        (read_annotation, genbank("CDS join(1..x)"), r"'join\(1..x\)' is not the location of a CDS"),
        (read_dna, two_bit(LETTERS)[:-1], "cut-short 2bit"),
        (read_dna, two_bit({})[:8] + b"\xff" * 8, "more sequences than it holds"),
    ],
)
def test_faults_are_named(saved, read, content, cause):
    with pytest.raises(DataError, match=cause):
        list(read(saved(content)))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_2bit_keeps_its_gaps_and_mask(saved, order, compress):
    records = read_dna(saved(compress(two_bit(LETTERS, order))))
    assert {name: letters.decode() for name, _, letters in records} == LETTERS


def test_a_2bit_file_is_previewed(api):
    file = api.post("/files", files={"file": ("a.2bit", two_bit({"c": "TGGA" * 250_000}))}).json()["id"]
    preview = api.post("/previews", json={"kind": "genome", "organism": "a", "fasta": file})
    assert preview.json()["counts"] == {"contigs": 1, "bases": 1_000_000}  # Its every byte is a '>'.


@pytest.mark.parametrize("content", [two_bit(LETTERS), genbank('CDS join(1..30,61..90) /gene="a"').encode()])
def test_damage_never_gives_a_traceback(saved, content):
    rng, refused = random.Random(0), 0
    for _ in range(200):
        damaged = bytearray(content)
        damaged[rng.randrange(4, min(len(content), 170))] = rng.choice(b"\0\1\n (),./9\xff")
        refused += 1
        with suppress(CladesiteError):
            list(read_dna(saved(bytes(damaged))))
            read_annotation(saved(bytes(damaged))) if content.startswith(b"LOCUS") else None
            refused -= 1
    assert 0 < refused < 200


@pytest.mark.parametrize("separator", "\t,")
def test_regtools_ends_a_junction_on_the_next_exon(saved, separator):
    rows = [
        "chrom start end name score strand splice_site acceptors_skipped exons_skipped donors_skipped anchor",
        "c 100 201 JUNC1 7 + GT-AG 0 0 0 DA 1 1 1 g NA",
        "c 300 401 JUNC2 2 ? ct-ac 0 0 0 N 0 0 0 NA NA",
    ]
    junctions = read_annotation(saved("\n".join(rows).replace(" ", separator))).junctions
    assert junctions == [Junction("c", "+", 100, 200, 7), Junction("c", ".", 300, 400, 2)]


def test_ontology_accessions_are_types(originals, saved):
    text = originals[1].read_text()
    for name, number in {"gene": 704, "mRNA": 234, "exon": 147, "CDS": 316}.items():
        text = text.replace(f"\t{name}\t", f"\tSO:{number:07}\t")
    assert read_annotation(saved(text)).transcripts == read_annotation(originals[1]).transcripts != []
