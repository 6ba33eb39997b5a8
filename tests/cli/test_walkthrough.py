import csv
import shutil
import subprocess
from pathlib import Path

import pytest


def minimap2_takes_scores():
    tried = subprocess.run("minimap2 --spsc=none --version", shell=True, capture_output=True)
    return tried.returncode == 0


def test_the_splice_walkthrough_runs_as_written(follow_page, require):
    usable = {"augustus": shutil.which("augustus"), "minimap2": minimap2_takes_scores()}
    follow_page("docs/splice-walkthrough.md", without={name for name in usable if not usable[name]})
    with Path("grades.tsv").open() as file:
        assert [float(row["auprc"]) > 0.6 for row in csv.DictReader(file, delimiter="\t")] == [True, True]

    require(usable["augustus"], "AUGUSTUS")
    assert "#      P:" in Path("genes.gff").read_text(), "AUGUSTUS used none of the hints"

    require(shutil.which("minimap2"), "minimap2")
    if not usable["minimap2"]:
        pytest.skip("all else passed, but this minimap2 is too old for --spsc, as Debian 12's is")
    alignments = [line.split("\t") for line in Path("reads.sam").read_text().splitlines() if line[0] != "@"]
    assert sum("N" in row[5] for row in alignments) > len(alignments) / 2, "few reads cross an intron"


def test_the_variants_page_runs_as_written(follow_page):
    follow_page("docs/variants.md")
    assert Path("scored.vcf").read_text().count(";cladesite_probabilities=") == 120
