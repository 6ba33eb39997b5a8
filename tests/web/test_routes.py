"""What needs no browser: the page's files, previews, logos and the manual."""

import gzip

import numpy as np
import pytest

from cladesite.services import previews
from cladesite.web.assets import STATIC


@pytest.fixture
def send(api, example):
    """Uploads a file of the example, or other content under its name, and gives its id."""

    def upload(name, content=None):
        file = name, content or (example / name).read_bytes()
        return api.post("/files", files={"file": file}).json()["id"]

    return upload


def test_the_page_may_run_only_its_own_scripts(api):
    policy = api.get("/").headers["Content-Security-Policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "connect-src 'self'"} <= set(policy)


def test_no_module_turns_text_into_markup():
    sinks = ("innerHTML", "outerHTML", "insertAdjacentHTML", "document.write")
    modules = {path.name: path.read_text("utf-8") for path in STATIC.rglob("*.js")}
    assert modules
    assert [name for name, source in modules.items() if any(sink in source for sink in sinks)] == []


def test_the_plotting_library_is_sent_once(api):
    first = api.get("/static/plotly.js")
    assert b"plotly.js" in first.content[:100]
    assert api.get("/static/plotly.js", headers={"If-None-Match": first.headers["ETag"]}).status_code == 304


@pytest.mark.parametrize("name", ["%2e%2e/assets.py", "lib", "a%00.js", "example/%2e%2e/tree.nwk"])
def test_nothing_else_is_served(api, name):
    assert api.get(f"/static/{name}").status_code == 404


def test_a_genome_preview_is_what_training_reads(api, send, example_genomes):
    genome = example_genomes[0]
    files = {"fasta": send("genomes/Alpha_prima.fa"), "annotation": send("genomes/Alpha_prima.gff3")}
    found = api.post("/previews", json={"kind": "genome", "organism": "Alpha prima", **files}).json()
    assert (found["counts"]["introns"], found["notes"]) == (len(genome.introns), genome.notes)


def test_a_tree_preview_offers_names_for_an_organism_that_it_lacks(api, send):
    reading = {"kind": "tree", "tree": send("tree.nwk"), "organisms": ["alpha prima", "Beta_novo"]}
    found = api.post("/previews", json=reading).json()
    assert found["counts"] == {"tips": 5, "clades": 3, "organisms found": 1}
    assert "Near names: Beta_nova" in found["notes"][0]


def test_a_windows_preview_counts_sites_and_decoys(api, send):
    rows = [f"{label},{flank * 10}GT{flank * 10}" for label, flank in zip("1100 ", "ACGTA", strict=True)]
    windows = send("w.csv", "\n".join(["label,sequence", *rows]).encode())
    reading = {"kind": "windows", "windows": windows, "site_kind": "donor", "site_offset": 10}
    found = api.post("/previews", json=reading).json()
    assert found["counts"] == {"organisms": 1, "donors": 2, "donor decoys": 2}
    assert any("1 rows with no label" in note for note in found["notes"])


def test_a_table_preview_shows_columns_and_then_their_roles(api, send):
    places = ["nucleus", "cytoplasm", "nucleus"] * 10
    rows = [f"g{row};{place};{place};{row},5" for row, place in enumerate(places)]
    records = send("genes.csv", "\n".join(["My genes", "id;place;copy;size", *rows]).encode())

    table = api.post("/previews", json={"kind": "table", "records": records}).json()
    assert table["columns"][-1] == {"name": "size", "cells": ["0.5", "1.5", "2.5", "3.5", "4.5"]}
    assert table["notes"][0].startswith("genes.csv: ") and "title" in table["notes"][0]

    found = api.post("/previews", json={"kind": "records", "records": records, "label": "place"}).json()
    assert found["roles"] == {"id": "id", "place": "label", "copy": "left out", "size": "number"}
    assert found["classes"] == {"nucleus": 20, "cytoplasm": 10}


def test_a_preview_names_a_bad_file(api, send):
    answer = api.post("/previews", json={"kind": "genome", "organism": "x", "fasta": send("tree.nwk")})
    assert answer.status_code == 422
    assert "tree.nwk is not FASTA" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("content", "reading"),
    [
        (b">a\n" + b"A" * 2 * 10**6, {"kind": "genome", "organism": "x", "fasta": None}),
        (b">a\nA\n" * 300_000, {"kind": "genome", "organism": "x", "fasta": None}),
        (b"a,b\n" * 13 * 2**20, {"kind": "records", "label": "2", "records": None}),
        (b"a,b\n" * 13 * 2**20, {"kind": "windows", "windows": None}),
    ],
    ids=["bases", "contigs", "records", "windows"],
)
def test_a_file_that_unpacks_past_a_limit_is_not_previewed(api, send, monkeypatch, content, reading):
    monkeypatch.setattr(previews, "LARGEST_FILE", 1_600_000)
    file = send("big.gz", gzip.compress(content, 1))
    answer = api.post("/previews", json={key: value or file for key, value in reading.items()})
    assert answer.status_code == 413
    assert answer.json()["detail"].startswith("big.gz") and "too large to preview" in answer.json()["detail"]


def test_of_a_large_table_only_the_rows_shown_are_read(api, send):
    records = send("big.gz", gzip.compress(b"id,size\n" + b"g,1\n" * 13 * 2**20, 1))
    table = api.post("/previews", json={"kind": "table", "records": records}).json()
    assert (table["counts"], table["columns"][1]) == ({"columns": 2}, {"name": "size", "cells": ["1"] * 5})


def test_the_logos_spell_the_consensus(api):
    logos = api.get("/models/eukaryotes/versions/1/logos", params={"organism": "homo sapiens"}).json()

    def favourites(kind, first, stop):
        start, weights = logos[kind]["start"], np.array(logos[kind]["weights"])
        return "".join("ACGT"[base] for base in weights[first - start : stop - start].argmax(1))

    assert favourites("donor", -2, 0) + favourites("donor", 3, 5) == "AGAG"
    assert favourites("acceptor", -3, -2) == "C"


def test_the_manuals_command_writes_the_report(follow_page, tmp_path):
    follow_page("docs/web-page.md")
    assert "<title>eukaryotes@1" in (tmp_path / "eukaryotes.html").read_text("utf-8")
