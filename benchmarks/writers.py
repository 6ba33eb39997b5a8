"""What writing a scan's rows costs with our own writer and with libraries, beside the scan itself.

python -m benchmarks.writers
"""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import polars as pl

from benchmarks.commands import real_dna
from benchmarks.common import print_table
from cladesite.services.workspace import Workspace
from cladesite.settings import Settings
from cladesite.splice.dna import KINDS, STRANDS
from cladesite.splice.outputs.json import JsonLists
from cladesite.splice.outputs.text import PROBABILITY_DECIMALS, probabilities, tsv_rows
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.scanning.sites import ScanBatch

BASES = 10_000_000


def with_polars(batch: ScanBatch) -> None:
    sites = batch.sites
    columns = {
        "sequence": pl.Series(batch.names).gather(sites.record),
        "position": sites.position,
        "strand": pl.Series(list(STRANDS)).gather(sites.strand),
        "kind": pl.Series(list(KINDS)).gather(sites.kind),
        "score": sites.score,
        "probability": probabilities(sites.score),
    }
    options = {"separator": "\t", "float_precision": PROBABILITY_DECIMALS, "quote_style": "never"}
    pl.DataFrame(columns).write_csv(io.BytesIO(), include_header=False, **options)


def with_orjson(batch: ScanBatch) -> bytes:
    sites = batch.sites
    rounded = (
        each.astype(float).round(PROBABILITY_DECIMALS) for each in (sites.score, probabilities(sites.score))
    )
    columns = (column.tolist() for column in (sites.position, sites.strand, sites.kind, *rounded))
    return orjson.dumps(
        [
            {"position": at, "strand": STRANDS[strand], "kind": KINDS[kind], "score": score, "probability": p}
            for at, strand, kind, score, p in zip(*columns, strict=True)
        ]
    )


WRITERS: dict[str, Callable[[ScanBatch], object]] = {
    "TSV, ours": lambda batch: io.BytesIO().writelines(tsv_rows(batch)),
    "TSV, polars": with_polars,
    "JSON, ours": lambda batch: JsonLists([batch]).take("sites", 0),
    "JSON, orjson": with_orjson,
}


def seconds(work: Callable[[], object]) -> str:
    """Processor time, the least of three runs."""
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return f"{min(times):.3f}"


def row(title: str, scanner: Scanner, threshold: float, letters: bytes) -> Iterator[str]:
    def scan() -> list[ScanBatch]:
        return list(scanner.scan([("chr1", letters)], threshold, False, 1))

    batches = scan()
    yield from (title, f"{sum(len(batch.sites.score) for batch in batches):,}", seconds(scan))
    for write in WRITERS.values():
        yield seconds(lambda write=write: list(map(write, batches)))


if __name__ == "__main__":
    with TemporaryDirectory() as home, closing(Workspace(Settings(home=Path(home)))) as workspace:
        model = workspace.models.splice("eukaryotes").model
    node, dna = model.resolve("Homo sapiens"), b"".join(real_dna(BASES))
    runs = {
        "Default": (True, 0.05),
        "Every candidate": (True, 0),
        "Every candidate, `--no-context`": (False, 0),
    }
    print_table(
        [f"CPU seconds for {BASES // 10**6} Mb", "Rows", "Scan", *WRITERS],
        (row(title, model.scanner(node, context), least, dna) for title, (context, least) in runs.items()),
    )
