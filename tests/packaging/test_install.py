"""Each way to install gives a command that works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.processes import Service
from cladesite.client import Client

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).parents[2]
PROTEIN = "MLSLRQSIRFFKPATRTLCSSRYLL" * 4


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def assert_starters_answer(command, folder):
    (folder / "protein.fa").write_text(f">p\n{PROTEIN}\n")
    assert run(command, "localize", "protein.fa", cwd=folder).startswith("id\tlocalization")
    assert "eukaryotes" in run(command, "models", "list", cwd=folder)


@pytest.fixture(scope="module")
def pip(tmp_path_factory):
    """One environment for all, so that the dependencies are fetched once."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin" / "pip"


@pytest.mark.parametrize("source", ["folder", "wheel", "git"])
def test_pip_installs_it(pip, source, tmp_path):
    run(pip, "uninstall", "--yes", "cladesite")
    if source == "wheel":
        run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    run(
        pip,
        "install",
        {"folder": ROOT, "git": f"git+{ROOT.as_uri()}"}.get(source) or next(tmp_path.glob("*.whl")),
    )
    assert_starters_answer(pip.with_name("cladesite"), tmp_path)


def test_the_build_steps_of_the_image_give_a_working_server(example, home, tmp_path):
    """No Docker engine is needed: the first stage's COPY and RUN lines are carried out in a clean folder."""
    build = tmp_path / "build"
    build.mkdir()
    first_stage = (ROOT / "Dockerfile").read_text().split("\nFROM ")[0]
    plain = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    plain["PATH"] = os.pathsep.join([f"{sys.base_prefix}/bin", os.defpath])
    for instruction, arguments in re.findall(r"^(COPY|RUN) (.*)", first_stage, re.MULTILINE):
        if instruction == "RUN":
            run(arguments, shell=True, cwd=build, env=plain)
        else:
            *sources, target = arguments.split()
            run("cp", "-R", *sources, build / target, cwd=ROOT)
    for copied in ("app", "migrations", "models", "tools"):  # The second stage keeps only the environment.
        shutil.rmtree(build / copied)

    server = Service([build / ".venv/bin/cladesite", "serve", "--port", "0"], plain, tmp_path / "log")
    try:
        client = Client(server.client())
        assert client.http.get("/").headers["content-type"].startswith("text/html")
        assert client.predict_localization([{"sequence": PROTEIN}]).model.name == "proteins"
        job = client.wait(client.submit("scan", fasta=example / "new" / "Beta_nova.fa").id)
        assert job.result["model"]["name"] == "eukaryotes"
    finally:
        server.kill()
