"""Every command and endpoint on small, usual and tenfold input.

python -m benchmarks.scaling [predict] [train] [registry] [rest]
"""

import csv
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
import orjson

from benchmarks.commands import Bench, real_dna, write_fasta
from benchmarks.common import SHARED, print_table
from benchmarks.localization_data import YEAST_PROTEOME
from benchmarks.processes import Deployment
from benchmarks.variants import write_vcf
from cladesite.example.files import write_example
from cladesite.formats.fasta import read_fasta


class Size(NamedTuple):
    bases: int
    records: int
    """Variants, proteins or genes to predict for."""
    genes: int
    """To learn from: in each simulated genome, and in the gene table."""


SIZES = {
    "small": Size(2_000, 10, 30),
    "usual": Size(2_000_000, 3_000, 200),
    "tenfold": Size(20_000_000, 30_000, 2_000),
}
NEW = "--genome Beta_nova new/Beta_nova.fa"
TABLE = "genes.csv --label localization --interactions interactions.tsv"
COMMANDS = {
    "predict": {
        "scan": "scan dna.fa --threads 1",
        "scan --format introns": "scan dna.fa --threads 1 --format introns",
        "scan --format bigwig": "scan dna.fa --threads 1 --format bigwig",
        "variants": "variants calls.vcf --genome dna.fa --threads 1",
        "localize, a FASTA": "localize many.fa",
        "localize, a table": "localize many.csv",
        "localize --explain, a table": "localize many.csv --explain",
        "evaluate splice": f"evaluate splice {NEW} new/Beta_nova.gff3 --threads 1",
    },
    "train": {
        "train splice": f"train splice --name own {NEW} new/Beta_nova.gff3 --threads 1",
        "train splice --base, junctions": (
            f"train splice --name added --base eukaryotes {NEW} new/Beta_nova.SJ.out.tab --threads 1"
        ),
        "train splice --windows": "train splice --name windows --windows windows.tsv --threads 1",
        "compare splice": "compare splice --windows windows.tsv --method plain --method union --threads 1",
        "train localization": f"train localization --name genes {TABLE} --threads 1",
        "evaluate localization": f"evaluate localization {TABLE} --model genes",
        "compare localization": f"compare localization {TABLE} --recipe carroll-cha --threads 1",
    },
}
REGISTRY_COMMANDS = (
    "--help",
    "example demo",
    "models list",
    "models show eukaryotes",
    "models show eukaryotes --html",
    "models export eukaryotes -o exported",
    "models import exported --name copy",
    "models alias copy best",
    "models delete copy",
)


def write_inputs(folder: Path, size: Size) -> None:
    write_example(folder, genes=size.genes, proteins=size.genes)
    letters = b"".join(real_dna(size.bases))
    write_fasta(folder / "dna.fa", [("chr1", [letters])])
    write_vcf(folder / "calls.vcf", letters, size.records)
    proteins = islice(cycle(read_fasta(YEAST_PROTEOME)), size.records)
    write_fasta(folder / "many.fa", ((f"P{n}", [each.letters]) for n, each in enumerate(proteins)))
    with (SHARED / "data/kdd2001/Genes_relation.data").open() as file:
        genes = islice(cycle({row[0]: row[1:7] for row in csv.reader(file)}.values()), size.records)
    with (folder / "many.csv").open("w", newline="") as file:
        header = "GeneID", "Essential", "Class", "Complex", "Phenotype", "Motif", "Chromosome"
        csv.writer(file).writerows([header, *([f"G{n}", *gene] for n, gene in enumerate(genes))])
    write_windows(folder / "windows.tsv", 10 * size.genes)
    Bench(folder).cladesite("models list")  # Makes its registry.


def write_windows(path: Path, count: int) -> None:
    """Real DNA, with a donor's consensus planted in every other window and a bare GT in the rest."""
    with path.open("wb") as file:
        file.write(b"label\tsequence\n")
        for number, letters in enumerate(real_dna(140 * count, 140)):
            motif = b"GTAAG" if number % 2 else b"GT"
            file.write(b"%d\t%s%s%s\n" % (number % 2, letters[:70], motif, letters[70 + len(motif) :]))


def commands(root: Path, part: str) -> Iterator[list[str]]:
    for title, arguments in COMMANDS[part].items():
        Bench(root / "small").cladesite(arguments)  # Compiles its kernels.
        costs = [Bench(root / size).cladesite(arguments) for size in SIZES]
        yield [f"`{title}`", *(f"{cost.cpu:.1f} s" for cost in costs)]


def registry(root: Path) -> Iterator[list[str]]:
    run = Bench(root / "small")
    for arguments in REGISTRY_COMMANDS:
        yield [f"`{arguments.split(' -o')[0]}`", f"{run.cladesite(arguments).cpu:.2f} s", "", ""]


def requests(folder: Path, client: httpx.Client) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """A title, a path and what to send."""

    def body(**keys: object) -> dict[str, Any]:
        return {"content": orjson.dumps(keys), "headers": {"Content-Type": "application/json"}}

    def uploaded(name: str) -> str:
        return client.post("/files", files={"file": (name, (folder / name).read_bytes())}).json()["id"]

    dna = next(read_fasta(folder / "dna.fa")).letters.decode()
    whole, pieces = [{"sequence": dna}], [{"sequence": dna[at : at + 500]} for at in range(0, len(dna), 500)]
    calls = (line.split() for line in (folder / "calls.vcf").read_text().splitlines()[2:])
    variants = [{"position": int(call[1]), "ref": call[3], "alt": call[4]} for call in calls]
    proteins = [{"sequence": each.letters.decode()} for each in read_fasta(folder / "many.fa")]
    with (folder / "many.csv").open() as file:
        genes = [{"id": row.pop("GeneID"), "attributes": row} for row in csv.DictReader(file)]
    yield "one sequence", "/predict/splice", body(sequences=whole)
    yield "in 500-base pieces", "/predict/splice", body(sequences=pieces)
    yield "", "/predict/variants", body(sequences=whole, variants=variants)
    yield "proteins", "/predict/localization", body(records=proteins)
    yield "genes", "/predict/localization", body(records=genes)
    yield "", "/files", {"files": {"file": ("dna.fa", dna.encode())}}
    genome = {"fasta": uploaded("new/Beta_nova.fa"), "annotation": uploaded("new/Beta_nova.gff3")}
    yield "a genome", "/previews", body(kind="genome", organism="Beta_nova", **genome)
    yield "a table", "/previews", body(kind="table", records=uploaded("many.csv"))
    yield "", "/jobs", body(kind="scan", fasta=genome["fasta"])


def rest(root: Path) -> Iterator[list[str]]:
    """The server's processor time."""
    with Deployment(root) as deployment:
        server = deployment.server()
        client = server.client()

        def timed(method: str, path: str, **request: Any) -> str:
            repeats, started, before = 0, time.monotonic(), server.cpu_seconds()
            while time.monotonic() - started < 0.5:
                client.request(method, path, **request).raise_for_status()
                repeats += 1
            return f"{1000 * (server.cpu_seconds() - before) / repeats:,.0f} ms"

        for alike in zip(*(requests(root / size, client) for size in SIZES), strict=True):
            title, path, first = alike[0]
            client.post(path, **first)
            yield [f"`POST {path}` {title}".strip(), *(timed("POST", path, **sent) for _, _, sent in alike)]
        version = "/models/eukaryotes/versions/1"
        for path in "/jobs", "/files", "/models", version, f"{version}/export", "/metrics", "/ready":
            yield [f"`GET {path}`", timed("GET", path), "", ""]


PARTS = {
    "predict": lambda root: commands(root, "predict"),
    "train": lambda root: commands(root, "train"),
    "registry": registry,
    "rest": rest,
}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for name, size in SIZES.items():
            write_inputs(Path(scratch, name), size)
        rows = (row for part in sys.argv[1:] or PARTS for row in PARTS[part](Path(scratch)))
        print_table(["Processor time", *(name.capitalize() for name in SIZES)], rows)
