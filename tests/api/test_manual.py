import re
import shlex
import shutil
from pathlib import Path

from benchmarks.processes import Deployment
from cladesite.client import Client

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text()


def test_the_client_example_and_the_model_commands_run(api, cli, home, example, tmp_path, monkeypatch):
    shutil.copytree(example, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cladesite.client.Client", lambda url, api_key: Client(api))
    monkeypatch.setattr(api, "close", lambda: None)
    [program] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    with Deployment(tmp_path, home=home) as deployment:
        deployment.worker()
        exec(program, {})
    assert (tmp_path / "sites.bed").read_text().count("\n") > 100

    commands = re.findall(r"^cladesite (models .*)", PAGE, re.MULTILINE)
    assert [cli(*shlex.split(command)).code for command in commands] == [0] * 6


def test_the_client_example_for_genes_runs(api, home, example, tmp_path, monkeypatch):
    shutil.copytree(example / "new", tmp_path / "new")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cladesite.client.Client", lambda url: Client(api))
    monkeypatch.setattr(api, "close", lambda: None)
    page = (Path(__file__).parents[2] / "docs" / "genes.md").read_text()
    with Deployment(tmp_path, home=home) as deployment:
        deployment.worker()
        exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    transcripts = (tmp_path / "genes.gff3").read_text().count("\tmRNA\t")
    assert transcripts == (tmp_path / "proteins.faa").read_text().count(">") > 30
