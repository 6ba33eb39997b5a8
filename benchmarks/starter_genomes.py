"""Writes the genomes and tree that train `eukaryotes`: python -m benchmarks.starter_genomes FOLDER

Each organism gets its chromosomes from `chromosomes/train`, and the excerpts that those do not already hold.
"""

import gzip
import sys
from pathlib import Path

from benchmarks.chromosomes import CHROMOSOMES
from benchmarks.common import SHARED
from cladesite.formats.fasta import read_fasta

SPLICE = SHARED / "data/splice"
ADDED_TO_THE_TREE = {
    "Arabidopsis_thaliana:108": "(Arabidopsis_thaliana:25,Brassica_napus:25)Brassicaceae:83",
    "Opisthokonta:500": "Opisthokonta:300,Dictyostelium_discoideum:1400)Amorphea:200",
}
PROBES, PROBE = 5, 60


def is_held(excerpt: bytes, chromosomes: bytes) -> bool:
    starts = (len(excerpt) * (2 * number + 1) // (2 * PROBES) for number in range(PROBES))
    return sum(excerpt[start : start + PROBE] in chromosomes for start in starts) > PROBES / 2


def write_organism(folder: Path, organism: str) -> None:
    held = b""
    with (folder / f"{organism}.fa").open("wb") as fasta, (folder / f"{organism}.gff3").open("w") as genes:
        for prefix, source in (("", CHROMOSOMES / "train"), ("excerpt_", SPLICE / "genomes")):
            if not (path := source / f"{organism}.fa.gz").exists():
                continue
            kept = {own.name: own.letters.upper() for own in read_fasta(path)}
            kept = {name: letters for name, letters in kept.items() if not is_held(letters, held)}
            held = b"".join(kept.values())
            fasta.writelines(b">%s%s\n%s\n" % (prefix.encode(), name.encode(), kept[name]) for name in kept)
            with gzip.open(source / f"{organism}.gff3.gz", "rt") as rows:
                own = (row for row in rows if row.partition("\t")[0] in kept)
                genes.writelines(prefix + row.replace("=", f"={prefix}") for row in own)


def write_genomes(folder: Path) -> None:
    (folder / "genomes").mkdir(parents=True)
    files = [*(CHROMOSOMES / "train").glob("*.fa.gz"), *(SPLICE / "genomes").glob("*.fa.gz")]
    for organism in {path.name.removesuffix(".fa.gz") for path in files}:
        write_organism(folder / "genomes", organism)
    tree = "(" + (SPLICE / "tree.nwk").read_text()
    for old, new in ADDED_TO_THE_TREE.items():
        tree = tree.replace(old, new)
    (folder / "tree.nwk").write_text(tree)


if __name__ == "__main__":
    write_genomes(Path(sys.argv[1]))
