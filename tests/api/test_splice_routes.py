import pytest

from cladesite.formats.fasta import read_fasta
from cladesite.services import splice_scan

pytestmark = pytest.mark.usefixtures("stored_example_model")


@pytest.fixture(scope="module")
def letters(example):
    return next(read_fasta(example / "new" / "Beta_nova.fa")).letters[:5000].decode()


@pytest.fixture
def post(api, letters):
    def send(route="splice", **fields):
        body = {"model": "example", "sequences": [{"id": "chr1", "sequence": letters}], **fields}
        return api.post(f"/predict/{route}", json=body)

    return send


@pytest.mark.parametrize("format", ["tsv", "spsc", "introns", "bigwig"])
def test_a_download_equals_the_commands_output(post, cli, letters, tmp_path, format):
    (tmp_path / "a.fa").write_text(f">chr1\n{letters}\n")
    done = cli("scan", tmp_path / "a.fa", "--model", "example", "--format", format, "-o", tmp_path / "out")
    answer = post(format=format)
    assert answer.content == (tmp_path / "out").read_bytes()
    assert f"node {answer.headers['cladesite-organism']}," in done.err


def test_each_sequence_gets_its_own_sites_and_introns(post, letters):
    sequences = [{"sequence": "NNNN"}, {"id": "b c", "sequence": f" {letters[:99].lower()}\n{letters[99:]}"}]
    answer = post(sequences=sequences, organism="beta nova", introns=True, min_probability=0.5).json()
    assert (answer["model"], answer["organism"]) == ({"name": "example", "version": 1}, "Beta")
    blank, gene = answer["results"]
    assert (blank, gene["id"]) == ({"id": "1", "sites": [], "introns": []}, "b c")
    rows = [
        line.split("\t")
        for line in post(organism="Beta", format="tsv", min_probability=0.5).text.splitlines()
    ]
    assert [tuple(site.values()) for site in gene["sites"]] == [
        (int(at), strand, kind, float(score), float(p)) for _, at, strand, kind, score, p in rows[1:]
    ]
    positions = {site["position"] for site in gene["sites"]}
    assert gene["introns"]
    assert all({intron["start"], intron["end"]} <= positions for intron in gene["introns"])


def test_sites_are_explained_on_request(post):
    result = post(explain=True, min_probability=0.9).json()["results"][0]
    best = max(result["sites"], key=lambda site: site["score"])
    assert len(result["explanations"]) == len(result["sites"])
    asked = {key: best[key] for key in ("position", "strand", "kind")}
    (explanation,) = post(explain=[asked]).json()["results"][0]["explanations"]
    assert explanation == result["explanations"][0]
    assert explanation["score"] == pytest.approx(best["score"], abs=1e-4)
    assert len(explanation["contributions"]) == len(explanation["bases"])


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"sequences": [{"id": "p", "sequence": "MKVLAAGIVGLLLAQPEEF"}]}, 422, "'p' looks like protein"),
        ({"sequences": [{"sequence": ">a\nACGT"}]}, 422, "FASTA title"),
        ({"sequences": [{"sequence": " "}]}, 422, "is empty"),
        ({"sequences": [{"id": "a", "sequence": "A"}] * 2}, 422, "Two sequences"),
        ({"sequences": [{"id": "a\tb", "sequence": "A"}], "format": "bed"}, 422, "one word"),
        ({"organism": "Beta primo"}, 422, "Beta_prima"),
        ({"model": "exemple"}, 404, "example"),
        ({"explain": [{"id": "x", "position": 1, "strand": "+", "kind": "donor"}]}, 422, "no sequence 'x'"),
        ({"explain": [{"position": 10**30, "strand": "+", "kind": "donor"}]}, 422, "position"),
        ({"explain": True, "format": "bed"}, 422, "only in the json"),
        ({"min_probability": 0}, 413, "submit a scan job"),
    ],
)
def test_faults_are_named(post, monkeypatch, fields, status, cause):
    monkeypatch.setattr(splice_scan, "MOST_SITES_IN_AN_ANSWER", 500)
    answer = post(**fields)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text


def test_variants_equal_the_commands_table(post, cli, letters, example, tmp_path):
    lines = [*(example / "new" / "variants.vcf").read_text().splitlines()[2:8], "chr1\t9\tsv\tA\t<DEL>"]
    (tmp_path / "a.vcf").write_text("\n".join(lines))
    (tmp_path / "a.fa").write_text(f">chr1\n{letters}\n")
    options = "--genome", tmp_path / "a.fa", "--model", "example", "--format", "tsv"
    header, *rows = (
        line.split("\t") for line in cli("variants", tmp_path / "a.vcf", *options).out.splitlines()
    )
    fields = [line.split("\t") for line in lines]
    asked = [
        {"id": name, "position": int(at), "ref": ref, "alt": alt} for _, at, name, ref, alt, *_ in fields
    ]
    results = post("variants", variants=asked).json()["results"]
    assert results[-1]["reason"] == "symbolic_allele"
    for result, row in zip(results, rows, strict=True):
        cells = dict(zip(header, row, strict=True))
        for key, value in result.items():
            assert value == (type(value)(cells[key]) if cells[key] else None)
