import csv
import re
from pathlib import Path

from cladesite.stacking.learners import perceptron, trees

DOCS = Path(__file__).parents[2] / "docs"


def test_the_walkthrough_runs_as_written(follow_page, monkeypatch):
    monkeypatch.setattr(perceptron, "LEAST_STEPS", 20)  # Most of the time would go here.
    monkeypatch.setattr(trees, "TREES", 10)
    follow_page("docs/localization-walkthrough.md")
    with Path("predictions.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert {row["localization"] for row in rows} >= {"nucleus", "cytoplasm", "mitochondrion"}
    assert all(row["reasons"].startswith("attributes: ") for row in rows)


def test_the_python_examples_run_as_written(example, monkeypatch, capsys):
    monkeypatch.chdir(example)
    for block in re.findall(r"```python\n(.*?)```", (DOCS / "localization.md").read_text(), re.DOTALL):
        exec(block, {})
    assert capsys.readouterr().out.split() == ["cytoplasm", "True"]
