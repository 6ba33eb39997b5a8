import bz2
import gzip
import lzma

import pytest

from cladesite.errors import DataError, LimitError
from cladesite.formats.fasta import read_dna
from cladesite.formats.opening import open_binary, read_bytes, read_lines, read_text

TEXT = "first é\n\nsecond\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("name", ["a.txt", "a.gz"])
def test_compression_is_told_by_content(tmp_path, pack, name):
    (tmp_path / name).write_bytes(pack(TEXT.encode()))
    assert read_bytes(tmp_path / name) == TEXT.encode()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_are_the_same_however_saved(tmp_path, encoding, line_end):
    (tmp_path / "a").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert list(read_lines(tmp_path / "a")) == [(1, "first é"), (3, "second")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_short_accented_text_is_read_as_written(tmp_path, encoding):
    (tmp_path / "a").write_bytes("G1;Protéasome\n".encode(encoding))
    assert read_text(tmp_path / "a") == "G1;Protéasome\n"


def test_an_accent_far_into_a_file_is_read_as_written(tmp_path):
    for encoding in ("cp1252", "utf-8"):
        (tmp_path / "a").write_bytes(b"ACGT\n" * 10**6 + "5 µm".encode(encoding))
        assert read_text(tmp_path / "a").endswith("\n5 µm")


@pytest.mark.parametrize("read", [read_text, read_lines, read_dna])
@pytest.mark.parametrize(
    ("content", "named"),
    [
        (gzip.compress(b"BAM\x01,\0\0\0@HD\tVN:1.6\n"), ": it is BAM"),
        (b"BCF\x02\x02\0\0\0\0", ": it is BCF"),
        (b">\x89\x1b[2J\0\xff\n", ""),
    ],
)
def test_a_binary_file_is_named_and_never_quoted(tmp_path, read, content, named):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(DataError) as refusal:
        list(read(tmp_path / "a"))
    assert str(refusal.value) == f"a is not a text file{named}."


def test_a_cut_download_is_named(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(bytes(range(256)) * 100)[:-20])
    with pytest.raises(DataError, match=r"a\.gz is damaged or cut short"):
        read_bytes(tmp_path / "a.gz")


def test_a_compression_bomb_is_refused_at_the_limit(tmp_path):
    (tmp_path / "bomb").write_bytes(gzip.compress(bytes(2**22)))
    with pytest.raises(LimitError, match="once decompressed"):
        read_bytes(tmp_path / "bomb", limit=2**20)


def test_a_folder_is_no_file(tmp_path):
    with pytest.raises(DataError, match="Cannot read"):
        read_bytes(tmp_path)


def test_progress_follows_the_stored_bytes_and_its_errors_pass_through(tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(bytes(10**6)))
    shares = []
    with open_binary(tmp_path / "a", progress=lambda done, step: shares.append(done)) as stream:
        stream.read()
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(done, step):
        raise InterruptedError

    with pytest.raises(InterruptedError), open_binary(tmp_path / "a", progress=cancel) as stream:
        stream.read()
