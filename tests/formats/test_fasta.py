import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import DataError
from cladesite.formats import fasta
from cladesite.formats.fasta import check_dna, read_dna, read_fasta


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("fasta") / "in.fa"

    def save(text):
        path.write_bytes(text.encode())
        return path

    return save


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    records=st.lists(
        st.tuples(st.text("ab>|é", min_size=1, max_size=5), st.text("x>", max_size=5), st.text("ACgtN*")),
        min_size=1,
    ),
    width=st.integers(1, 9),
    chunk=st.integers(1, 20),
    line_end=st.sampled_from(["\n", "\r\n", " \n\n"]),
)
def test_records_survive_any_wrapping_and_chunking(saved, records, width, chunk, line_end):
    lines = []
    for name, description, letters in records:
        lines += [
            f">{name} {description}",
            *(letters[at : at + width] for at in range(0, len(letters), width)),
        ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "_CHUNK", chunk)
        read = list(read_fasta(saved(line_end.join(lines))))
    assert [(name, description, letters.decode()) for name, description, letters in read] == records


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff>a\nAC\n>b\nGT\n",
        "; from the lab\n\n> a\nA C\n>b\tsecond\nGT",
        ">a\nAC>b\nGT\n",
        "##gff-version 3\na\t.\tgene\t1\t2\t.\t+\t.\tNote=5'->3'\n##FASTA\n>a\nAC\n>b\nGT\n",
    ],
)
def test_files_as_they_come(saved, text):
    assert [(record.name, record.letters) for record in read_dna(saved(text))] == [("a", b"AC"), ("b", b"GT")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("ACGT\n", "line 1 is 'ACGT', not a '>' title"),
        ("@read\nACGT\n+\nIIII\n", "FASTQ"),
        ("a\t.\tgene\t1\t2\t.\t+\t.\tID=g\n", "no FASTA section"),
        (">a\n>b\n", "no sequence"),
        (">a\nAC\n>\nGT\n", "after a has no name"),
        (">a 1\nAC\n>a 2\nGT\n", "two sequences are named a"),
        (">a\nMKVLAAGIVGLLLAQPAMAEEK*\n", "sequence a looks like protein"),
        (">a\nMKKVVAASTTRRSDYHW\n", "looks like protein"),
        (">a\nACGT\nAC-GT\n", "'-' at position 7.*alignment gaps"),
        (">a\n1 acgt\n", "'1' at position 1"),
    ],
)
def test_faults_are_named(saved, text, cause):
    with pytest.raises(DataError, match=f"in.fa.*{cause}"):
        list(read_dna(saved(text)))


def test_one_bad_letter_among_ambiguity_codes_is_not_called_protein():
    with pytest.raises(DataError, match="'E' at position 61"):
        check_dna(b"ACGUacgtNnXxACGTAC" * 3 + b"RYKMSWE", "a")
