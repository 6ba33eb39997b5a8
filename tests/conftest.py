import os
import uuid
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

SHARED = Path(__file__).parents[2] / "shared"


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def require():
    """`require(found, what)` skips a test whose data or program is missing; in CI it fails instead."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CLADESITE_TEST_STRICT") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def shared_data(require):
    require(SHARED.is_dir(), "the public data in ../shared")
    return SHARED / "data"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a registry of its own, and never sees the developer's."""
    for name in list(os.environ):
        if name.startswith("CLADESITE_") and not name.startswith("CLADESITE_TEST_"):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CLADESITE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, require):
    """Makes an empty database of either kind, and gives its URL. For SQLite that is "", the default."""
    if request.param == "sqlite":
        return lambda options="": ""
    server = require(os.environ.get("CLADESITE_TEST_POSTGRES"), "PostgreSQL at CLADESITE_TEST_POSTGRES")

    def create(options=""):
        import psycopg

        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server.rpartition('/')[0]}/{name}"

    return create


@pytest.fixture
def either_database(home, new_database, monkeypatch):
    """With `usefixtures`, runs a test on SQLite and on PostgreSQL."""
    monkeypatch.setenv("CLADESITE_DATABASE_URL", new_database())


@pytest.fixture
def workspace(home):
    from cladesite.services.workspace import Workspace

    with closing(Workspace()) as opened:
        yield opened


@pytest.fixture
def api(workspace):
    """A client of the REST interface, in this process and with no worker."""
    from fastapi.testclient import TestClient

    from cladesite.api.app import create_app

    with TestClient(create_app(workspace), base_url="http://localhost") as client:
        yield client


@pytest.fixture
def cli(capfdbinary):
    """Runs the real command in this process: `cli("models", "list")`."""
    from cladesite.cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Finished(code, *(text.decode(errors="replace") for text in capfdbinary.readouterr()))

    return run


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


@pytest.fixture
def model_file():
    """Makes the bytes of a small model that can be stored, though it cannot predict."""
    import numpy as np

    from cladesite.modelfile import Member, StoredModel, archive

    def make(seed=0, kind="splice"):
        members = [Member("root", "node"), Member("tip", "organism", "root", {"auprc": 0.5}, {"cost": 1})]
        arrays = {"tip/weights": np.random.default_rng(seed).normal(size=(3, 4))}
        stored = StoredModel(
            kind, {"seed": seed}, {"z": 1, "a": 2}, arrays, members, {"auprc": 0.5}, ["A note."]
        )
        return archive.to_bytes(stored)

    return make


@pytest.fixture(scope="session")
def example_model(example, example_genomes):
    """A splice model of the example's four organisms, with default settings."""
    from cladesite.formats.newick import read_newick
    from cladesite.splice.training import train_splice

    return train_splice(example_genomes, read_newick(example / "tree.nwk"))


@pytest.fixture(scope="session")
def example_model_file(example_model):
    from cladesite.modelfile.archive import to_bytes

    return to_bytes(example_model.to_stored())


@pytest.fixture
def stored_example_model(workspace, example_model_file):
    """Puts that model in the test's registry, as `example`."""
    return workspace.models.add("example", example_model_file)


@pytest.fixture
def follow_page(cli, tmp_path, monkeypatch):
    """Runs the `sh` blocks of a page in a scratch folder. Programs named in `without` are passed over."""
    import re
    import shlex
    import subprocess

    def follow(page, without=()):
        monkeypatch.chdir(tmp_path)
        text = (Path(__file__).parents[1] / page).read_text().replace("\\\n", "")
        script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
        for line in filter(None, script.splitlines()):
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                monkeypatch.chdir(*arguments)
            elif program == "cladesite":
                done = cli(*arguments)
                assert done.code == 0, f"{line}\n{done.err}"
            elif program not in without:
                subprocess.run(line, shell=True, check=True, capture_output=True)

    return follow
