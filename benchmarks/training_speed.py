"""Time and memory of splice training: `python -m benchmarks.training_speed [sites|stack|large]...`."""

import sys
from itertools import count

from benchmarks.commands import GENOMES, Bench, bench, write_fasta
from benchmarks.common import print_table
from benchmarks.fixed_split import SPLICE, write_split
from cladesite.formats.fasta import read_fasta
from cladesite.splice.loading import load_genome

ALL_18 = f"--tree '{SPLICE}/tree.nwk' --genomes split/train"
LARGE_BASES = 100_000_000


def large_genome(run: Bench) -> tuple[str, str]:
    """Copies of an intron-rich genome, since no shared one is as large."""
    fasta = GENOMES / "Caenorhabditis_elegans.fa.gz"
    genome = load_genome("worm", fasta, fasta.with_name("Caenorhabditis_elegans.gff3.gz"))
    records = list(read_fasta(fasta))
    copies = range(-(-LARGE_BASES // sum(len(record.letters) for record in records)))
    write_fasta(
        run.folder / "large.fa", ((f"{r.name}.{copy}", [r.letters]) for copy in copies for r in records)
    )
    numbers = count()
    with (run.folder / "large.gff3").open("w") as file:
        for copy in copies:
            for contig, strand, exons, _ in genome.transcripts:
                name, parent = f"{genome.names[contig]}.{copy}", f"Parent=t{next(numbers)}"
                for start, stop in exons:
                    file.write(f"{name}\t.\texon\t{start + 1}\t{stop}\t.\t{'+-'[strand]}\t.\t{parent}\n")
    return (
        f"One 100 Mb genome, {len(copies) * len(genome.introns):,} introns",
        "--genome worm large.fa large.gff3",
    )


SECTIONS = {
    "sites": lambda run: ("18 organisms, `--no-context`", f"{ALL_18} --no-context"),
    "stack": lambda run: ("18 organisms", ALL_18),
    "large": large_genome,
}


def row(run: Bench, section: str) -> tuple[str, ...]:
    title, options = SECTIONS[section](run)
    cost = run.cladesite(f"train splice --name timed --threads 2 {options}")
    return title, f"{cost.seconds:.0f}", f"{cost.cpu:.0f}", cost.memory


if __name__ == "__main__":
    with bench() as run:
        write_split(run.folder / "split")
        rows = (row(run, section) for section in sys.argv[1:] or SECTIONS)
        print_table(["Training", "Seconds", "CPU seconds", "Peak memory"], rows)
