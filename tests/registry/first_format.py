"""Writes the files that every later release must open: python -m tests.registry.first_format

They hold simulated data. Once a release is out, a new format gets files of its own beside these.
"""

import gzip
import json
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from fastapi.testclient import TestClient

from cladesite.api.app import create_app
from cladesite.example.files import write_example
from cladesite.formats.fasta import read_fasta
from cladesite.progress import silent
from cladesite.registry import starters
from cladesite.services.parsing import parse_task
from cladesite.services.workspace import Workspace
from cladesite.settings import Settings

FOLDER = Path(__file__).with_name("format_1")


def tasks_and_queries(example):
    fasta = example / "genomes" / "Alpha_prima.fa"
    genome = {"organism": fasta.stem, "fasta": fasta, "annotation": fasta.with_suffix(".gff3")}
    dna = next(read_fasta(example / "new" / "Beta_nova.fa")).letters[:4000].decode()
    genes = {
        "records": example / "genes.csv",
        "label": "localization",
        "interactions": [example / "interactions.tsv"],
    }
    record = {"id": "g", "attributes": {"essential": "yes", "expression": 1.5}}
    # Each protein twice, less a few residues, so that the model stores homologues.
    proteins = [each.letters.decode() for each in islice(read_fasta(example / "proteins.fa"), 20)]
    rows = (f">p{n}.{cut} {'ab'[n % 2]}\n{each[cut:]}\n" for n, each in enumerate(proteins) for cut in (0, 9))
    (example / "related.fa").write_text("".join(rows))
    related = {"records": example / "related.fa", "label": "header", "learners": ["logistic"]}
    return {
        ("splice", "splice"): ({"genomes": [genome]}, {"sequences": [{"id": "a", "sequence": dna}]}),
        ("localization", "localization"): (genes, {"records": [record]}),
        ("localization", "sequences"): (
            related,
            {"records": [{"sequence": proteins[0][:40] + proteins[1][40:]}]},
        ),
    }


def write(scratch):
    write_example(scratch / "example")
    with patch.object(starters, "STARTER_FILES", scratch):
        workspace = Workspace(Settings(home=scratch, database_url=None, api_key=None))
    api, answers = TestClient(create_app(workspace), base_url="http://localhost"), {}
    for (kind, name), (options, query) in tasks_and_queries(scratch / "example").items():
        model_file, _ = parse_task({"kind": f"train_{kind}", "name": name, **options}).build(
            workspace.models, silent
        )
        (FOLDER / f"{name}.cladesite").write_bytes(model_file)
        workspace.models.set_alias(str(workspace.models.add(name, model_file)), "old")
        answer = api.post(f"/predict/{kind}", json={"model": name, **query}).raise_for_status()
        answers[name] = {"query": query, "results": answer.json()["results"]}
    workspace.close()  # This folds the write-ahead log into the file.
    (FOLDER / "registry.sqlite.gz").write_bytes(
        gzip.compress((scratch / "registry.sqlite").read_bytes(), mtime=0)
    )
    (FOLDER / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        write(Path(folder))
