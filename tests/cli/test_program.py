import gzip
import hashlib
import json
import os
import subprocess
import sys

import pytest

import cladesite
from benchmarks.processes import until

HEAVY = {"alembic", "cvxpy", "dbos", "fastapi", "fsspec", "sklearn"}


@pytest.fixture
def fasta(example):
    return example / "new" / "Beta_nova.fa"


def imported_by(*arguments):
    script = "import sys; from cladesite.cli import main; code = main(); print(*sys.modules); sys.exit(code)"
    finished = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    return set(finished.stdout.decode().splitlines()[-1].split())


def test_commands_import_only_what_they_need(workspace, fasta):
    assert not imported_by("--help") & {*HEAVY, "numpy", "numba", "sqlalchemy"}
    assert not imported_by("scan", fasta) & HEAVY


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--version"], 0, ""),
        (["unknown"], 2, "No such command"),
        (["scan", "missing.fa"], 1, "missing.fa: No such file"),
        (["scan", "-", "--threads", "0"], 2, "--threads"),
        (["scan", "-", "-o", "no/such/folder.tsv"], 2, "missing or read-only"),
        (["models", "show", "eukariotes"], 1, "Near names: eukaryotes"),
        (["models", "delete", "eukaryotes"], 2, "reserved"),
        (["serve", "--host", "0.0.0.0"], 2, "Set CLADESITE_API_KEY"),
    ],
)
def test_exit_codes(cli, arguments, code, message):
    finished = cli(*arguments)
    assert finished.code == code
    assert message in finished.err


def test_an_output_file_holds_what_standard_output_would(cli, fasta, tmp_path):
    assert cli("scan", fasta, "-o", tmp_path / "sites.tsv.gz").out == ""
    assert gzip.decompress((tmp_path / "sites.tsv.gz").read_bytes()).decode() == cli("scan", fasta).out


def test_tabix_indexes_a_compressed_vcf(cli, example, fasta, tmp_path):
    import pysam

    command = ["variants", example / "new" / "variants.vcf", "--genome", fasta]
    assert cli(*command, "-o", tmp_path / "scored.vcf.gz").code == 0
    pysam.tabix_index(str(tmp_path / "scored.vcf.gz"), preset="vcf")
    rows = [row for row in cli(*command).out.splitlines() if row[0] != "#"]
    assert list(pysam.TabixFile(str(tmp_path / "scored.vcf.gz")).fetch()) == rows != []


def test_a_failure_leaves_the_earlier_output_and_the_input(cli, fasta, tmp_path):
    broken, link, output = tmp_path / "broken.fa", tmp_path / "link", tmp_path / "sites.tsv"
    broken.write_text(">a\nMEEPQSDPSVEPPLSQETF\n")
    output.write_text("earlier")
    output.chmod(0o600)
    link.symlink_to(output.name)
    assert [cli("scan", broken, "-o", path).code for path in (output, link)] == [1, 1]
    assert "is an input too" in cli("scan", broken, "-o", broken).err
    assert sorted(tmp_path.iterdir()) == [broken, link, output]
    assert output.read_text() == "earlier"

    assert cli("scan", fasta, "-o", link).code == 0
    assert link.is_symlink() and output.read_text().startswith("sequence")
    assert output.stat().st_mode & 0o777 == 0o600


def test_a_terminated_command_leaves_no_file(tmp_path):
    command = [sys.executable, "-m", "cladesite", "scan", "-", "-o", tmp_path / "sites.tsv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        until(lambda: any(tmp_path.iterdir()))
        process.terminate()
        assert process.wait() == 143
    assert list(tmp_path.iterdir()) == []


def test_a_closed_pipe_ends_the_command_in_silence(fasta):
    command = [sys.executable, "-m", "cladesite", "scan", fasta, "--min-probability", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"sequence")
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def test_kernels_are_cached_in_the_home_when_the_package_is_read_only(cli, home, monkeypatch):
    monkeypatch.setattr(os, "environ", {"CLADESITE_HOME": str(home)})
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    cli("models", "list")
    assert os.environ["NUMBA_CACHE_DIR"] == str(home / "kernels")


def test_a_model_records_its_origin_and_travels_unchanged(cli, example, fasta, tmp_path):
    genome = ["Alpha_prima", *(example / "genomes" / f"Alpha_prima.{suffix}" for suffix in ("fa", "gff3"))]
    for name, threads in (("first", 1), ("second", 2)):
        trained = cli(
            "train", "splice", "--name", name, "--genome", *genome, "--no-context", "--threads", threads
        )
        assert trained.err.endswith(f"Stored {name}@1.\n")
        cli("models", "export", name, "-o", tmp_path / f"{name}.cladesite")
    assert (tmp_path / "first.cladesite").read_bytes() == (tmp_path / "second.cladesite").read_bytes()

    provenance = json.loads(cli("models", "show", "first", "--json").out)["provenance"]
    assert provenance["software"] == f"cladesite {cladesite.__version__}"
    assert provenance["inputs"] == [
        {"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()} for path in genome[1:]
    ]

    sites = cli("scan", fasta, "--model", "first").out
    assert cli("models", "delete", "first", "--all").code == 0
    assert cli("models", "import", tmp_path / "first.cladesite").err == "Stored first@2.\n"
    cli("models", "alias", "first", "back")
    assert cli("scan", fasta, "--model", "first@back").out == sites
    assert "Alpha_prima" in cli("models", "show", "first@back").out
    assert [row.split()[-1] for row in cli("models", "list").out.splitlines() if "first" in row] == ["back"]
    listed = {model["name"]: model["aliases"] for model in json.loads(cli("models", "list", "--json").out)}
    assert listed["first"] == {"back": 2}
