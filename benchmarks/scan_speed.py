"""Speed and memory of `cladesite scan` as a whole process, beside minisplice and AUGUSTUS if on PATH.

python -m benchmarks.scan_speed [speed] [memory]
"""

import filecmp
import shutil
import sys
from collections.abc import Iterator

from benchmarks.commands import GENOMES, Bench, Cost, bench, real_dna, write_bed12, write_fasta
from benchmarks.common import print_table

USUAL, LONG, FOR_PEERS, ONE_GENE = 50_000_000, 250_000_000, 500_000, 10_000
SHORT_CONTIGS = 200_000
HEADER = ["Run", "Mb", "seconds", "Mb/s", "Mb per CPU second", "peak memory"]


def row(title: str, bases: int, cost: Cost) -> tuple[str, ...]:
    megabases = bases / 1e6
    speeds = (f"{megabases / seconds:.3g}" for seconds in (cost.seconds, cost.cpu))
    return title, f"{megabases:g}", f"{cost.seconds:.2f}", *speeds, cost.memory


def one_contig(run: Bench, bases: int) -> str:
    write_fasta(run.folder / f"{bases}.fa", [("chr1", real_dna(bases))])
    return f"{bases}.fa"


def ours(run: Bench) -> Iterator[tuple[str, ...]]:
    fasta = one_contig(run, USUAL)
    every = "--no-context --min-probability 0 --threads 1 --format"
    for title, options in {
        "Default, one thread": "--threads 1 -o one",
        "Default, two threads": "--threads 2 -o two",
        "`--no-context`, one thread": "--no-context --threads 1 -o out",
        "`--no-context`, every candidate as `spsc`, one thread": f"{every} spsc -o out",
        "`--no-context`, every candidate as `tsv`, one thread": f"{every} tsv -o out",
    }.items():
        yield row(title, USUAL, run.cladesite(f"scan {fasta} {options}"))
        (run.folder / "out").unlink(missing_ok=True)
    if not filecmp.cmp(run.folder / "one", run.folder / "two", shallow=False):
        raise AssertionError("One thread and two gave different output.")
    yield row("Default, one gene", ONE_GENE, run.cladesite(f"scan {one_contig(run, ONE_GENE)} -o out"))


def peers(run: Bench) -> Iterator[tuple[str, ...]]:
    fasta = one_contig(run, FOR_PEERS)
    if shutil.which("minisplice"):
        # Its speed depends on the network's shape, not on its weights, so one epoch is enough.
        write_bed12(GENOMES / "Arabidopsis_thaliana.gff3.gz", run.folder / "genes.bed")
        run.run(f"minisplice gentrain genes.bed '{GENOMES}/Arabidopsis_thaliana.fa.gz'", "windows")
        run.run("minisplice train -e 1 -E 1 -o model.kan windows")
        yield row("minisplice, one thread", FOR_PEERS, run.run(f"minisplice predict -t1 model.kan {fasta}"))
    if shutil.which("augustus"):
        yield row("AUGUSTUS, one thread", FOR_PEERS, run.run(f"augustus --species=honeybee1 {fasta}"))


def speed(run: Bench) -> Iterator[tuple[str, ...]]:
    yield from ours(run)
    yield from peers(run)


def memory(run: Bench) -> Iterator[tuple[str, ...]]:
    pieces = real_dna(USUAL, USUAL // SHORT_CONTIGS)
    write_fasta(run.folder / "short.fa", ((f"contig{n}", [letters]) for n, letters in enumerate(pieces)))
    for title, options in ("Default", ""), ("`--no-context`", "--no-context"):
        cost = run.cladesite(f"scan short.fa --threads 1 -o out {options}")
        yield row(f"{title}, {SHORT_CONTIGS:,} short contigs, one thread", USUAL, cost)
    fasta = one_contig(run, LONG)
    for threads, title in (1, "one thread"), (2, "two threads"):
        cost = run.cladesite(f"scan {fasta} --threads {threads} -o out")
        yield row(f"Default, one long contig, {title}", LONG, cost)


if __name__ == "__main__":
    with bench() as run:
        run.cladesite(f"scan {one_contig(run, FOR_PEERS)} -o out")  # Compiles the kernels.
        parts = [{"speed": speed, "memory": memory}[part] for part in sys.argv[1:] or ["speed", "memory"]]
        print_table(HEADER, (cells for part in parts for cells in part(run)))
