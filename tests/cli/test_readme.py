import json
import re
import shutil
import subprocess
from pathlib import Path

from benchmarks.processes import Deployment

ROOT = Path(__file__).parents[2]


def test_the_requests_get_answers_from_a_new_server(tmp_path, require):
    require(shutil.which("curl"), "curl")
    requests = re.search(r"```sh\n(curl.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1].split("\n\n")
    with Deployment(tmp_path) as deployment:
        server = deployment.server()
        server.await_event("ready")
        commands = [request.replace("localhost:8000", f"--noproxy '*' {server.url}") for request in requests]
        splice, localization = (json.loads(subprocess.check_output(line, shell=True)) for line in commands)
    called = [(s["position"], s["kind"]) for s in splice["results"][0]["sites"] if s["probability"] > 0.5]
    assert called == [(143, "donor"), (272, "acceptor"), (496, "donor")], "the sites of beta-globin"
    assert localization["results"][0]["localization"] == "cytoplasm"


def test_the_commands_run_as_written(follow_page):
    follow_page("README.md", without={"curl"})
    for table, column in (("sites.tsv", "position"), ("locations.tsv", "localization")):
        header, *rows = Path(table).read_text().splitlines()
        assert header.split("\t")[1] == column
        assert len(rows) > 100


def test_the_splice_methods_page_runs_as_written(follow_page, capfdbinary):
    follow_page("docs/splice-methods.md")
    assert len(Path("sites.tsv").read_text().splitlines()) > 100
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/splice-methods.md").read_text(), re.DOTALL)[1], {})
    assert capfdbinary.readouterr().out
