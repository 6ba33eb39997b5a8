import gzip
import random

import pytest


@pytest.fixture(scope="session")
def training(example):
    """The options of a quick training job."""
    files = {
        key: example / "genomes" / f"Alpha_prima.{end}"
        for key, end in (("fasta", "fa"), ("annotation", "gff3"))
    }
    return {"genomes": [{"organism": "Alpha_prima", **files}], "no_context": True, "threads": 1}


@pytest.fixture(scope="session")
def dna():
    return "".join(random.Random(0).choices("ACGT", k=1000))


@pytest.fixture(scope="session")
def repetitive_fasta(tmp_path_factory, dna):
    """Makes a small gzip file that unpacks to so many contigs of so many megabases."""

    def make(contigs, megabases):
        path = tmp_path_factory.mktemp("repeats") / "repeats.fa.gz"
        megabase = gzip.compress(f"{dna}\n".encode() * 1000)
        path.write_bytes(b"".join(gzip.compress(b">%d\n" % n) + megabase * megabases for n in range(contigs)))
        return path

    return make
