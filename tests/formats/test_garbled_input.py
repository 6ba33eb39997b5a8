import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.parsers import PARSERS, parse

TROUBLE = [b"", b"\0", b"\xff", b"\r", b"\n", b"\t", b",", b'"', b"-", b"nan", b"9" * 30, "²".encode()]


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_reads_its_samples_and_never_crashes_on_garbled_ones(name, tmp_path):
    read, samples = PARSERS[name]
    path = tmp_path / "input"
    for sample in samples:
        path.write_text(sample)
        read(path)

    edit = st.tuples(st.integers(0, 200), st.integers(0, 6), st.sampled_from(TROUBLE))

    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(st.sampled_from(samples), st.lists(edit, min_size=1, max_size=4))
    def garble(sample, edits):
        content = bytearray(sample.encode())
        for place, length, replacement in edits:
            start = place % (len(content) + 1)
            content[start : start + length] = replacement
        parse(name, bytes(content), path)

    garble()
