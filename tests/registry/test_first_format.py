"""Files written by the first release still open, and give the answers that they gave then.

The fixtures hold that release's starters, small models of simulated data, and the answers that its own code
gave. They are never rebuilt.
"""

import gzip
import io
import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

FOLDER = Path(__file__).with_name("format_1")
STARTERS = FOLDER / "starters"
PINNED = {
    case["model"]: case for case in json.loads(gzip.decompress((STARTERS / "answers.json.gz").read_bytes()))
}
TOLERANCE = 1e-4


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


def probabilities(results):
    found = {}
    for result in results:
        found |= {(result["id"], name): value for name, value in result.get("probabilities", {}).items()}
        for row in result.get("sites", []) + result.get("introns", []):
            place = (row.get(key) for key in ("position", "start", "end", "strand", "kind"))
            found[result["id"], *place] = row["probability"]
    return found


def largest_departure(workspace, api, starter, model_file):
    """From the pinned probabilities, over every node. A site that is not listed stands at the threshold."""
    case, departures = PINNED[starter], []
    workspace.models.import_file("released", model_file, starter)
    for answer in case["answers"]:
        query = {"model": "released", **case["query"], **answer["options"]}
        found = probabilities(api.post(f"/predict/{case['kind']}", json=query).json()["results"])
        pinned, unlisted = probabilities(answer["results"]), query.get("min_probability", 0)
        assert len(pinned) > 50
        departures += [abs(found.get(key, unlisted) - pinned.get(key, unlisted)) for key in found | pinned]
    return max(departures)


@pytest.mark.parametrize("starter", PINNED)
def test_a_released_starter_answers_as_before(workspace, api, starter):
    model_file = (STARTERS / f"{starter}.cladesite").read_bytes()
    assert largest_departure(workspace, api, starter, model_file) < TOLERANCE


def with_features_swapped(starter, array, axis, column):
    buffer = io.BytesIO()
    with ZipFile(STARTERS / f"{starter}.cladesite") as old, ZipFile(buffer, "w") as new:
        for name in old.namelist():
            with new.open(name, "w") as entry:
                if name != f"arrays/{array}.npy":
                    entry.write(old.read(name))
                    continue
                weights = np.load(io.BytesIO(old.read(name)))
                by_feature = weights.swapaxes(0, axis)
                by_feature[[column, column + 1]] = by_feature[[column + 1, column]]
                np.save(entry, weights)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("starter", "array", "axis", "column"),
    [
        *(("eukaryotes", "level1/hidden", 1, column) for column in (1, 10, 20, 60, 78)),
        ("proteins", "stack/perceptron:sequence/hidden", 0, 3),
        ("yeast-genes", "stack/logistic:attributes+interactions/weights", 0, 1),
    ],
)
def test_the_pinned_answers_notice_a_feature_that_has_moved(workspace, api, starter, array, axis, column):
    moved = with_features_swapped(starter, array, axis, column)
    assert largest_departure(workspace, api, starter, moved) > 10 * TOLERANCE
