import csv
import shutil
import subprocess
from pathlib import Path


def missing_programs():
    missing = {program for program in ("augustus", "minimap2") if not shutil.which(program)}
    if "minimap2" not in missing:
        tried = subprocess.run(["minimap2", "--spsc=none", "--version"], capture_output=True)
        missing |= {"minimap2"} if tried.returncode else set()
    return missing


def test_the_splice_walkthrough_runs_as_written(follow_page):
    missing = missing_programs()
    follow_page("docs/splice-walkthrough.md", without=missing)
    with Path("grades.tsv").open() as file:
        assert [float(row["auprc"]) > 0.6 for row in csv.DictReader(file, delimiter="\t")] == [True, True]
    if "augustus" not in missing:
        assert "#      P:" in Path("genes.gff").read_text(), "AUGUSTUS used none of the hints"


def test_the_variants_page_runs_as_written(follow_page):
    follow_page("docs/variants.md")
    assert Path("scored.vcf").read_text().count(";cladesite_probabilities=") == 120
