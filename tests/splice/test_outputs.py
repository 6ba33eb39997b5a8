import importlib
import io
import math
import sys

import orjson
import pytest

from cladesite.errors import LimitError, UsageError
from cladesite.example.genomes import reverse_complement
from cladesite.formats.fasta import read_fasta
from cladesite.splice.outputs import bigwig
from cladesite.splice.outputs.json import JsonLists
from cladesite.splice.outputs.writing import write_scan

MOTIFS = {"donor": {"GT", "GC"}, "acceptor": {"AG"}}


@pytest.fixture(scope="module")
def contigs(example):
    letters = next(read_fasta(example / "new" / "Beta_nova.fa")).letters.decode()
    return {"z|é": letters[:9000], "empty": "", "gap": "NNNN", "a": letters[9000:20_000]}


@pytest.fixture(scope="module")
def scanner(example_model):
    return example_model.scanner("Beta")


@pytest.fixture(scope="module")
def written(scanner, contigs):
    def write(format, threshold=0, records=contigs):
        batches = scanner.scan(((name, text.encode()) for name, text in records.items()), threshold, True)
        write_scan(batches, format, stream := io.BytesIO(), scanner.base_rate)
        return stream.getvalue()

    return write


def rows(data):
    return [line.split("\t") for line in data.decode().splitlines()]


@pytest.fixture(scope="module")
def sites(written):
    header, *body = rows(written("tsv"))
    assert header == ["sequence", "position", "strand", "kind", "score", "probability"]
    return [
        (name, int(at), strand, kind, float(score), float(p)) for name, at, strand, kind, score, p in body
    ]


def motif(letters, cut, strand, kind):
    """The two intron bases at a cut, which has `cut` bases to its left."""
    pair = letters[cut : cut + 2] if (strand == "+") == (kind == "donor") else letters[cut - 2 : cut]
    return pair if strand == "+" else reverse_complement(pair)


def motif_at_base(letters, position, strand, kind):
    return motif(letters, position - ((strand == "+") == (kind == "donor")), strand, kind)


def test_the_table_lists_every_candidate_once(sites, contigs):
    both_strands = [text for letters in contigs.values() for text in (letters, reverse_complement(letters))]
    assert len({site[:4] for site in sites}) == len(sites)
    assert len(sites) == sum(text.count(pair) for text in both_strands for pair in ("GT", "GC", "AG"))
    for name, position, strand, kind, score, probability in sites:
        assert motif_at_base(contigs[name], position, strand, kind) in MOTIFS[kind]
        assert abs(probability - 1 / (1 + math.exp(-score))) < 2e-5


def test_bed_rows_cover_the_intron_base(written, sites):
    for row, (name, position, strand, kind, _, probability) in zip(rows(written("bed")), sites, strict=True):
        assert [*row[:4], row[5]] == [name, str(position - 1), str(position), kind, strand]
        assert abs(int(row[4]) - 1000 * probability) < 0.51


def test_spsc_offsets_count_the_bases_left_of_the_cut(written, sites, contigs, scanner):
    for (name, offset, strand, letter, score), site in zip(rows(written("spsc")), sites, strict=True):
        kind = {"D": "donor", "A": "acceptor"}[letter]
        assert motif(contigs[name], int(offset), strand, kind) in MOTIFS[kind]
        ratio = 1 / (1 + math.exp(-site[4])) / scanner.base_rate["DA".index(letter)]
        assert abs(int(score) - min(max(2 * math.log2(ratio), -7), 13)) < 0.501


def test_hints_name_the_intron_base(written, contigs):
    hints = rows(written("hints", 0.05))
    assert {(row[2], row[6]) for row in hints} == {(kind, s) for kind in ("dss", "ass") for s in "+-"}
    for name, _, feature, start, end, score, strand, _, attributes in hints:
        kind = {"dss": "donor", "ass": "acceptor"}[feature]
        assert motif_at_base(contigs[name], int(start), strand, kind) in MOTIFS[kind]
        assert (end, attributes, float(score) >= 0.05) == (start, "src=P", True)


def test_introns_run_from_a_donor_to_an_acceptor(written, contigs):
    header, *introns = rows(written("introns", 0.5))
    assert header == ["sequence", "start", "end", "strand", "probability"]
    assert {row[3] for row in introns} == {"+", "-"}
    for name, start, end, strand, _ in introns:
        letters = contigs[name][int(start) - 1 : int(end)]
        letters = letters if strand == "+" else reverse_complement(letters)
        assert (letters[:2] in MOTIFS["donor"], letters[-2:]) == (True, "AG")


@pytest.fixture
def pybigtools():
    if sys.version_info >= (3, 14):
        pytest.skip("pybigtools has no build for this Python")
    return importlib.import_module("pybigtools")


def test_without_its_library_bigwig_is_refused_with_the_reason(written, monkeypatch):
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    with pytest.raises(UsageError, match="needs pybigtools"):
        written("bigwig")


def test_bigwig_holds_the_higher_probability_at_each_base(pybigtools, written, sites, tmp_path):
    expected = {}
    for name, position, *_, probability in sites:
        expected[name, position] = max(probability, expected.get((name, position), 0))
    (tmp_path / "a.bw").write_bytes(written("bigwig"))
    with pybigtools.open(str(tmp_path / "a.bw")) as track:
        assert track.chroms() == {"z|é": 9000, "a": 11_000}
        found = {(name, stop): value for name in track.chroms() for _, stop, value in track.records(name)}
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_bigwig_with_no_sites_still_opens(pybigtools, written, tmp_path):
    (tmp_path / "a.bw").write_bytes(written("bigwig", 0, {"empty": "", "gap": "NNNN"}))
    with pybigtools.open(str(tmp_path / "a.bw")) as track:
        assert list(track.records("gap")) == [(0, 1, 0)]


def test_a_bigwig_of_too_many_sequences_is_refused(pybigtools, written, monkeypatch):
    monkeypatch.setattr(bigwig, "MOST_SEQUENCES", 3)
    with pytest.raises(LimitError, match="up to 3 sequences"):
        written("bigwig")


def test_json_has_the_tables_digits(scanner, sites, contigs):
    lists = JsonLists(scanner.scan(((name, text.encode()) for name, text in contigs.items()), 0))
    found = [orjson.loads(orjson.dumps(lists.take("sites", number))) for number in range(len(contigs))]
    assert [(name, *site.values()) for name, own in zip(contigs, found, strict=True) for site in own] == sites


def test_a_name_cannot_become_a_spreadsheet_formula(written):
    assert rows(written("tsv", 0, {"=cmd()": "AAGTAA"}))[1][0] == "'=cmd()"
