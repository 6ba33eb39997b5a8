"""Files written by the first release still open, and give the answers that they gave then."""

import gzip
import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("format_1")


@pytest.fixture
def old_registry(home):
    (home / "registry.sqlite").write_bytes(gzip.decompress((FOLDER / "registry.sqlite.gz").read_bytes()))


def figures(kind, results):
    [result] = results
    if kind == "localization":
        return result["probabilities"]
    return {(site["position"], site["strand"], site["kind"]): site["probability"] for site in result["sites"]}


@pytest.mark.parametrize(
    ("kind", "name"), [("splice", "splice"), ("localization", "localization"), ("localization", "sequences")]
)
def test_an_old_registry_and_model_file_answer_as_before(old_registry, api, cli, kind, name):
    recorded = json.loads((FOLDER / "answers.json").read_text())[name]
    expected = figures(kind, recorded["results"])
    assert len(expected) > 1
    assert cli("models", "import", FOLDER / f"{name}.cladesite", "--name", "imported").code == 0
    for model in (f"{name}@old", "imported"):
        answer = api.post(f"/predict/{kind}", json={"model": model, **recorded["query"]}).json()
        assert figures(kind, answer["results"]) == pytest.approx(expected, abs=2e-3)
