import csv
import io
import json

import pytest
from pydantic import ValidationError

from cladesite.modelfile.archive import to_bytes
from cladesite.services.localization_serving import LocalizationQuery

GENE = {
    "id": "G1",
    "attributes": {"Essential": "Essential", "Complex": ["Translation complexes"], "Chromosome": 1},
    "interactions": [{"partner": "G2", "type": "Physical", "localization": "cytoplasm"}],
}
SECRETED = "MKWVTFLLLLFLFSSAYSRGVFRRDCHKSEVAHRFKDCGEENFKALVCIAFAQYLQQCPFEDHVKLCNEVTEFAKTCVADESAENCDKS"


def rows_of(finished):
    assert finished.code == 0, finished.err
    return list(csv.DictReader(io.StringIO(finished.out), delimiter="\t"))


def ask(api, *records, **options):
    return api.post("/predict/localization", json={"records": records, **options})


@pytest.fixture
def stored(workspace, model):
    workspace.models.add("mine", to_bytes(model.to_stored()))


def test_the_fitting_starter_answers_a_request(api):
    gene, protein = ask(api, GENE).json(), ask(api, {"sequence": SECRETED.lower() + "*"}).json()
    assert (gene["model"]["name"], gene["results"][0]["localization"]) == ("yeast-genes", "cytoplasm")
    assert (protein["model"]["name"], protein["results"][0]["localization"]) == ("proteins", "Extracellular")
    assert sum(gene["results"][0]["probabilities"].values()) == pytest.approx(1, abs=1e-4)


def test_the_fitting_starter_answers_a_file(cli, tmp_path):
    files = {
        "proteins.fa": (f">P1\n{SECRETED}\n", "Extracellular"),
        "proteins.csv": (f"name,sequence\nP1,{SECRETED}\n", "Extracellular"),
        "genes.csv": ("gene,class\nG1,Transcription factors\n", "nucleus"),
        "genes.test": ("G1,?,Transcription factors,?,?,?,4,?,?.\n", "nucleus"),
    }
    for name, (text, location) in files.items():
        (tmp_path / name).write_text(text)
        assert [row["localization"] for row in rows_of(cli("localize", tmp_path / name))] == [location]


def test_an_edge_list_may_give_the_starter_its_partners_locations(cli, tmp_path):
    (tmp_path / "genes.csv").write_text("gene\nG1\n")
    (tmp_path / "edges.csv").write_text("gene,partner,localization\nG1,G2,golgi\nG1,G3,golgi\nG1,G4,golgi\n")
    (row,) = rows_of(cli("localize", tmp_path / "genes.csv", "--interactions", tmp_path / "edges.csv"))
    assert row["localization"] == "golgi"


def test_the_command_and_the_endpoint_agree(api, cli, stored, tmp_path):
    (tmp_path / "new.csv").write_text("id,complex,motifs,expression\n=G1,TIM,carrier,4.5\n=G1,,novel,\n")
    record = {
        "id": "=G1",
        "attributes": {"complex": "TIM", "motifs": ["carrier", "novel"], "expression": 4.5},
    }
    (result,) = ask(api, record, model="mine", explain=True).json()["results"]
    command = ("localize", tmp_path / "new.csv", "--model", "mine", "--explain")
    assert json.loads(cli(*command, "--format", "json").out) == [result]
    (row,) = rows_of(cli(*command))
    classes = list(result["probabilities"])
    assert list(row) == [
        "id",
        "localization",
        "probability",
        *classes,
        "uncertain",
        "unknown_values",
        "reasons",
        *("doubt", "peptide", "cleavage", "membrane", "training_label"),
    ]
    assert {name: float(row[name]) for name in classes} == result["probabilities"]
    assert (row["id"], row["unknown_values"]) == ("'=G1", "motifs=novel")


def test_training_by_the_papers_recipe_stores_every_member(cli, workspace, example):
    options = ["--label", "last", "--recipe", "carroll-cha", "--sampling", "equal"]
    finished = cli("train", "localization", "--name", "paper", example / "genes.csv", *options)
    assert finished.code == 0, finished.err
    rows = rows_of(cli("evaluate", "localization", example / "genes.csv", "--model", "paper"))
    members = [member.name for member in workspace.models.details("paper").members]
    assert [row["member"] for row in rows] == [*members, "stack"]
    assert [name.partition(":")[0] for name in members] == [
        "network", "tree", "nearest-match", "hybrid", "bayes", "network", "tree",
    ]  # fmt: skip


def test_a_key_supplies_the_answers(cli, stored, tmp_path):
    (tmp_path / "new.csv").write_text("id,complex\nA,Ribosome\nB,Spliceosome\nC,Spliceosome\n")
    (tmp_path / "key.txt").write_text("CYTOPLASM,A\nsecreted,b\nnucleus,Z\n")
    finished = cli(
        "evaluate", "localization", tmp_path / "new.csv", "--model", "mine", "--key", tmp_path / "key.txt"
    )
    assert [rows_of(finished)[-1][name] for name in ("member", "records", "accuracy")] == [
        "stack",
        "2",
        "0.5",
    ]
    assert "name no record: 1 (Z)" in finished.err


@pytest.mark.parametrize(
    ("record", "options", "status", "cause"),
    [
        ({"sequence": "ACGT" * 30}, {}, 422, "record 1 looks like DNA"),
        ({"attribute": {}}, {}, 422, "attribute"),
        ({}, {"model": "yeast-gene"}, 404, "yeast-genes"),
        ({}, {"model": "eukaryotes"}, 422, "is a splice model"),
    ],
)
def test_a_bad_request_is_told_why(api, record, options, status, cause):
    response = ask(api, record, **options)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("localize genes.csv --model proteins", 1, "predicts from protein sequences, and genes.csv has none"),
        ("localize genomes/Alpha_prima.fa", 1, "looks like DNA"),
        ("train localization --name m genes.csv", 2, "--label"),
        ("train localization --name m genes.csv --label place", 1, "no column 'place'"),
        ("train localization --name m genes.csv --label last --classes golgi,nucleus", 1, "no class 'golgi'"),
        ("train localization --name m genes.csv --label last --learners svm", 2, "--learners"),
        ("train localization --name m genes.csv --label last --esm 8M", 2, "--esm needs protein sequences"),
    ],
)
def test_a_bad_command_is_told_why(cli, example, monkeypatch, arguments, code, cause):
    monkeypatch.chdir(example)
    finished = cli(*arguments.split())
    assert (finished.code, finished.out) == (code, "")
    assert cause in finished.err


def test_a_records_answer_does_not_depend_on_its_neighbours(api):
    human = {"id": "P2", "sequence": SECRETED, "attributes": {"Chromosome": 4, "Class": "albumins"}}
    records = [{"id": "P1", "sequence": SECRETED}, GENE, human, GENE | {"sequence": "MK?"}]
    together = ask(api, *records).json()["results"]
    assert [result["model"]["name"] for result in together] == ["proteins", "yeast-genes"] * 2
    for record, result in zip(records, together, strict=True):
        assert ask(api, record).json()["results"][0]["probabilities"] == pytest.approx(
            result["probabilities"], abs=1e-5
        )


def test_a_table_that_fits_both_starters_says_which_answered(cli, tmp_path):
    (tmp_path / "both.csv").write_text(
        f"id,class,sequence\nP1,,{SECRETED}\nG1,Transcription factors,{SECRETED}\n"
    )
    rows = rows_of(cli("localize", tmp_path / "both.csv"))
    filled = [(row["localization"], row["model"], bool(row["Nucleus"]), bool(row["nucleus"])) for row in rows]
    assert filled == [
        ("Extracellular", "proteins@1", True, False), ("nucleus", "yeast-genes@1", False, True),
    ]  # fmt: skip


def test_one_bad_protein_is_named_and_stops_no_other(api):
    answer = ask(api, {"id": "broken", "sequence": "MK?" + SECRETED}, {"sequence": SECRETED}).json()
    assert [result["uncertain"] for result in answer["results"]] == [True, False]
    assert "broken has '?' at position 3" in answer["notes"][0]


@pytest.mark.parametrize(
    "record",
    [
        {"interactions": ["G2"] * 5000},
        {"interactions": [{"partner": "G2", "localization": [[]] * 5000}]},
        {"interactions": [dict.fromkeys(map(str, range(5000)))]},
        {"attributes": {"motif": [[]] * 5000}},
        {"attributes": dict.fromkeys(map(str, range(30_000)), ((),))},
        dict.fromkeys(map(str, range(5000))),
    ],
)
def test_a_request_full_of_faults_is_read_no_further_than_the_first(record):
    with pytest.raises(ValidationError) as refusal:
        LocalizationQuery(records=[record] * 3)
    assert refusal.value.error_count() < 10
