"""The page and the report file, in Chromium."""

import gzip
import json
from dataclasses import replace

from playwright.sync_api import expect

from cladesite.modelfile import archive
from cladesite.registry.bundled import STARTER_FILES
from cladesite.web.assets import STATIC

MARKUP = "<b>&lt;</script><script>"
EXAMPLE = (STATIC / "splice/example.fa").read_text()
LETTERS = "".join(EXAMPLE.splitlines()[1:])


def cells(page, table, column=1):
    return page.get_by_role("table", name=table, exact=True).locator(f"td:nth-child({column})")


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_asks_for_the_key_until_it_is_right(new_tab, key):
    new_tab.goto("/")
    new_tab.get_by_label("API key").fill("wrong")
    new_tab.keyboard.press("Enter")
    expect(new_tab.get_by_role("dialog")).to_contain_text("The key is wrong.")
    new_tab.keyboard.type(f"{key}\n")
    expect(new_tab.get_by_label("Model", exact=True)).to_have_value("eukaryotes@1")
    assert new_tab.evaluate("window.Plotly") is None


def test_the_splice_example_shows_and_downloads_what_the_api_answers(page, server):
    query = {"organism": "Arabidopsis thaliana", "sequences": [{"id": "two_genes", "sequence": LETTERS}]}
    (result,) = server.post("/predict/splice", json=query | {"introns": True}).json()["results"]
    likely = [intron["strand"] for intron in result["introns"] if intron["probability"] > 0.5]
    assert likely.count("+") >= 3 and likely.count("-") >= 2
    weakest = min(result["sites"], key=lambda site: site["score"])

    page.goto("/")
    page.get_by_role("button", name="Load example").click()
    expect(page.locator(".chart").first.locator(".point")).to_have_count(
        len(result["sites"]) + len(result["introns"]) + 1  # The last is the ring on the chosen site.
    )
    page.get_by_role("button", name="Score", exact=True).click()
    cells(page, "Sites").first.click()
    title = f"{weakest['kind'].title()} at {weakest['position']:,}"
    expect(page.locator(".card", has_text=title)).to_contain_text(f"{weakest['probability']:.3f}")

    for label, format in {"Sites TSV": "tsv", "minimap2 scores": "spsc", "bigWig": "bigwig"}.items():
        with page.expect_download() as saved:
            page.get_by_role("button", name=label).click()
        expected = server.post("/predict/splice", json=query | {"format": format})
        assert saved.value.path().read_bytes() == expected.content
    assert fits_a_phone(page)


def test_the_picker_takes_a_name_from_outside_the_tree(page):
    page.goto("/")
    page.get_by_label("DNA sequence").fill(LETTERS)
    page.get_by_label("Organism or clade").press_sequentially("rat")
    expect(page.get_by_role("option", name="Look up “rat”")).to_be_visible()
    for key in ("Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("node Mus musculus. rat was taken to be Rattus norvegicus")).to_be_visible()


def test_a_genbank_file_goes_to_the_server_as_it_is(page):
    flat = f"LOCUS       c   {len(LETTERS)} bp  DNA\nORIGIN\n        1 {LETTERS}\n//\n"
    page.goto("/")
    page.get_by_label("Drop a FASTA").set_input_files(upload("genes.gb", flat.encode()))
    expect(page.get_by_text("genes.gb (")).to_be_visible()
    expect(page.get_by_label("DNA sequence")).to_be_hidden()


def test_a_file_is_scanned_and_explored_by_keyboard(page):
    fasta = f">first A>G\r\n{LETTERS.lower()}\r\n>{MARKUP}\r\n{LETTERS[:900]}\r\n"
    page.goto("/")
    page.get_by_label("Drop a FASTA").set_input_files(upload("genes.fa.gz", gzip.compress(fasta.encode())))
    expect(page.get_by_label("DNA sequence")).not_to_be_empty()
    page.get_by_label("Organism or clade").press_sequentially("rosids")
    for key in ("ArrowDown", "ArrowUp", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("node Rosids")).to_be_visible()

    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("heading", name=MARKUP)).to_contain_text("900 bases")
    track = page.get_by_role("figure", name="both strands")
    for _ in range(2):
        track.press("+")
    expect(track.locator(".textpoint").first).to_be_visible()
    shown = "".join(track.locator(".textpoint").all_text_contents())
    forward, reverse = shown[: len(shown) // 2], shown[len(shown) // 2 :]
    assert len(forward) >= 100 and forward in LETTERS
    assert reverse == forward.translate(str.maketrans("ACGT", "TGCA"))


def test_bad_input_gets_the_servers_reason(page):
    page.goto("/")
    page.get_by_label("DNA sequence").fill("MKFLILLFNILCLFPVLAADNHGVGPQGAS")
    page.get_by_role("button", name="Find sites").click()
    expect(page.get_by_role("alert")).to_contain_text("looks like protein")


def test_the_localization_form_follows_the_model(page, server):
    record = {"attributes": {"Complex": ["Translation complexes"], "Chromosome": "4"}}
    (result,) = server.post("/predict/localization", json={"records": [record]}).json()["results"]

    page.goto("/#localization")
    page.get_by_label("Chromosome").select_option("4")
    page.get_by_label("Complex").press_sequentially("Translation complexes\n\n")
    expect(page.locator(".verdict")).to_have_text(f"{result['localization']}{result['probability']:.1%}")
    expect(page.locator(".card", has_text="What mattered")).to_contain_text("Translation complexes")

    page.get_by_label("Model", exact=True).select_option("proteins@1")
    expect(page.get_by_label("Protein sequence")).to_be_visible()
    page.get_by_role("button", name="Load example").click()
    expect(cells(page, "Predictions", 2)).to_contain_text(["Mitochondrion", "Extracellular", "Nucleus"])


def test_genomes_are_paired_previewed_started_and_cancelled(page, server, example_genomes):
    page.goto("/#train")
    page.get_by_role("button", name="Load example").click()
    expect(page.locator(".genome").first).to_contain_text(f"{len(example_genomes[0].introns)} usable introns")
    expect(page.locator(".genome").last).to_contain_text("STAR junctions")
    expect(page.get_by_label("Build on")).to_have_value("")
    page.get_by_role("button", name="Start training").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".job").first).to_contain_text("cancelled")

    request = server.get("/jobs").json()[0]["request"]
    assert [entry["organism"] for entry in request["genomes"]] == ["Alpha prima", "Beta prima", "Beta nova"]
    assert server.get(f"/files/{request['tree']}").json()["name"] == "tree.nwk"
    assert fits_a_phone(page)


def test_a_table_is_trained_on_and_predicted_with_its_names_as_text(page):
    label = MARKUP.replace(";", "")  # A semicolon would part two labels.
    rows = [f"gene{row},{(label, 'nucleus')[row % 2]},{row % 2 + row % 7 / 4}" for row in range(30)]
    table = upload("<i>.csv", "\n".join(["id,where,<u>size", *rows]).encode())
    page.goto("/#train")
    page.get_by_role("radiogroup", name="Kind of model").get_by_text("Localization").click()
    page.get_by_label("Records").set_input_files(table)
    page.get_by_label("Use of where").select_option("label")
    expect(cells(page, "Columns", 3)).to_have_text(["id", "label", "number"])
    page.get_by_role("button", name="Start training").click()

    page.get_by_role("link", name="Report of my-localization@1").click()
    expect(page.get_by_role("figure", name="Confusion").locator(".ytick").first).to_have_text(label)
    page.get_by_label("Point an alias").press_sequentially("best\n")
    expect(page.get_by_role("link", name="my-localization@1 best")).to_be_visible()

    page.get_by_role("link", name="Predict with it").click()
    expect(page.get_by_label("<u>size", exact=True)).to_be_visible()
    page.get_by_text("Drop a file").click()
    page.locator("#localization-view").get_by_label("Records").set_input_files(table)
    expect(cells(page, "Predictions").first).to_have_text("gene0")
    expect(page.locator(".verdict")).to_contain_text(label)


def test_a_comparison_is_drawn_from_its_rows(page):
    rows = [
        {"organism": "Alpha", "method": method, "auprc": auprc, "low": 0.1, "high": 0.9, "gain": auprc - 0.5}
        for method, auprc in {"plain": 0.5, "hierarchical": 0.75}.items()
    ]
    job = {"id": "1", "kind": "compare", "request": {}, "result": {"rows": rows, "notes": []}}
    page.route("**/jobs?*", lambda route: route.fulfill(json=[job | {"created_at": "2027-01-01"}]))
    page.goto("/#models/comparison:1")
    expect(page.locator(".legendtext")).to_have_text(["plain", "hierarchical"])
    expect(cells(page, "Figures", 4)).to_have_text(["0.000", "+0.250"])


def test_the_report_file_needs_no_server(new_tab, workspace, cli, tmp_path):
    stored = archive.from_bytes((STARTER_FILES / "eukaryotes.cladesite").read_bytes(), "the starter")
    structure = json.loads(json.dumps(stored.structure).replace("Homo_sapiens", MARKUP))
    members = [replace(each, name=each.name.replace("Homo_sapiens", MARKUP)) for each in stored.members]
    workspace.models.add("odd", archive.to_bytes(replace(stored, structure=structure, members=members)))
    assert cli("models", "show", "odd", "--html", "-o", tmp_path / "report.html").code == 0

    new_tab.goto((tmp_path / "report.html").as_uri())
    expect(new_tab.get_by_role("figure", name="phylogeny").locator(".ytick").first).to_contain_text(MARKUP)
    new_tab.get_by_label("Node").select_option(MARKUP)
    auprc = next(member.metrics["auprc"] for member in members if member.name == MARKUP)
    expect(new_tab.locator(".card", has_text="Donor SVM")).to_contain_text(f"auPRC {auprc:.4f}"[:-2])
    expect(new_tab.get_by_role("figure", name="logo of the donor").locator(".js-fill")).to_have_count(4)
    assert fits_a_phone(new_tab)
