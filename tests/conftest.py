import pytest


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The folder that `cladesite example` writes. Shared between tests, so never write to it."""
    from cladesite.example.files import write_example

    folder = tmp_path_factory.mktemp("example")
    write_example(folder)
    return folder


@pytest.fixture(scope="session")
def example_genomes(example):
    """The example's four annotated organisms, loaded."""
    from cladesite.splice.loading import load_genome

    fastas = sorted((example / "genomes").glob("*.fa"))
    return [load_genome(fasta.stem, fasta, fasta.with_suffix(".gff3")) for fasta in fastas]
