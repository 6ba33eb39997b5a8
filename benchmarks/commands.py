"""Whole commands, ours and the peers', timed in a scratch folder with a registry of its own."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from benchmarks.common import SHARED
from cladesite.formats.fasta import read_fasta

GENOMES = SHARED / "data/splice/genomes"


class Cost(NamedTuple):
    seconds: float
    cpu: float
    peak_bytes: int

    @property
    def memory(self) -> str:
        return f"{self.peak_bytes / 1e6:,.0f} MB"


class Bench(NamedTuple):
    folder: Path

    def run(self, command: str, output: str = "stdout") -> Cost:
        """The peak memory is never under this process's own, which a child inherits."""
        environment = os.environ | {"CLADESITE_HOME": str(self.folder / "home")}
        with (self.folder / output).open("wb") as out, TemporaryFile() as log:
            started = time.perf_counter()
            child = subprocess.Popen(
                shlex.split(command), cwd=self.folder, env=environment, stdout=out, stderr=log
            )
            _, child.returncode, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            if child.returncode:
                log.seek(0)
                raise RuntimeError(f"{command} failed:\n{log.read().decode()[-2000:]}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit)

    def cladesite(self, arguments: str) -> Cost:
        return self.run(f"{shlex.quote(sys.executable)} -m cladesite {arguments}")


@contextmanager
def bench() -> Iterator[Bench]:
    with TemporaryDirectory() as folder:
        yield Bench(Path(folder))


def real_dna(bases: int, piece: int = 60_000) -> Iterator[bytes]:
    """That many bases of the shared genomes, repeated as needed, in pieces of one size."""
    waiting = bytearray()
    for path in cycle(sorted(GENOMES.glob("*.fa.gz"))):
        for record in read_fasta(path):
            waiting += record.letters
            while len(waiting) >= (size := min(piece, bases)):
                yield bytes(waiting[:size])
                del waiting[:size]
                if not (bases := bases - size):
                    return


def write_fasta(path: Path, records: Iterable[tuple[str, Iterable[bytes]]]) -> None:
    """Each record is a name and pieces of its letters."""
    with path.open("wb") as file:
        for name, pieces in records:
            file.write(f">{name}\n".encode())
            for letters in pieces:
                file.writelines(letters[at : at + 60] + b"\n" for at in range(0, len(letters), 60))


def write_bed12(annotation: Path, path: Path) -> None:
    """The transcripts, as minisplice trains from them."""
    from cladesite.formats.annotation import read_annotation

    with path.open("w") as file:
        for contig, strand, exons, coding, _, gene in read_annotation(annotation).transcripts:
            start, stop = exons[0][0], exons[-1][1]
            sizes = ",".join(str(last - first) for first, last in exons)
            offsets = ",".join(str(first - start) for first, _ in exons)
            cells = contig, start, stop, gene, 0, strand, *(coding or (start, stop)), 0, len(exons)
            print(*cells, sizes, offsets, sep="\t", file=file)
