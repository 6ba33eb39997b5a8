"""Localization speed: python -m benchmarks.localization_speed [training] [rest] [proteome] [peer]"""

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import orjson
from threadpoolctl import threadpool_limits

from benchmarks.common import print_table
from benchmarks.localization_data import (
    KDD_GENES,
    KDD_LINKED,
    YEAST_PROTEOME,
    features_of,
    kdd_test,
    peer_stack,
)
from benchmarks.processes import Deployment
from cladesite.formats.proteins import SEQUENCE, read_protein_table
from cladesite.localization.loading import load_dataset
from cladesite.localization.records import Record
from cladesite.localization.training import train_localization
from cladesite.localization.training.classes import labelled_records

MANY = 10_000
Rows = Iterator[tuple[str, str]]


def seconds(
    work: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The median, after one run to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return median(times)


def command(deployment: Deployment, *arguments: object) -> str:
    """A whole process's elapsed and processor time."""
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    line = [sys.executable, "-m", "cladesite", *map(str, arguments)]
    subprocess.run(line, env=deployment.environment(), check=True, capture_output=True)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return f"{time.perf_counter() - start:.1f} s ({used:.1f} s of processor)"


@cache
def train_on_kdd(deployment: Deployment) -> str:
    options = ["--label", "Localization", "--ignore", "Function"]
    edges = [word for path in KDD_LINKED.interactions for word in ("--interactions", path)]
    return command(deployment, "train", "localization", "--name", "kdd", KDD_LINKED.records, *options, *edges)


def many_genes() -> list[Record]:
    return list(islice(cycle(kdd_test().records), MANY))


def training(deployment: Deployment) -> Rows:
    yield "Training on KDD, with interactions", train_on_kdd(deployment)


def rest(deployment: Deployment) -> Rows:
    train_on_kdd(deployment)
    partner = {"partner": "G0", "type": "Physical", "localization": "nucleus"}
    genes = [
        {"id": gene.id, "attributes": gene.attributes, "interactions": [partner]} for gene in many_genes()
    ]
    proteins = [
        {"sequence": each} for each in islice(cycle(read_protein_table(YEAST_PROTEOME)[SEQUENCE]), MANY)
    ]
    server = deployment.server()
    client = server.client(headers={"Content-Type": "application/json"})

    def send(body: bytes) -> None:
        client.post("/predict/localization", content=body).raise_for_status()

    requests: dict[str, list[Any]] = {"yeast-genes": genes, "kdd": genes, "proteins": proteins}
    for model, records in requests.items():
        for name, sent, repeats in (("one record", records[1:2], 300), (f"{MANY:,} records", records, 3)):
            work = partial(send, orjson.dumps({"model": model, "records": sent}))
            work()
            before = server.cpu_seconds()
            elapsed = seconds(work, repeats)
            used = (server.cpu_seconds() - before) / (repeats + 1)
            yield (
                f"REST, {model}, {name}",
                f"{1000 * elapsed:,.1f} ms ({1000 * used:,.1f} ms of the server's processor)",
            )


def proteome(deployment: Deployment) -> Rows:
    command(deployment, "localize", YEAST_PROTEOME)
    count = len(read_protein_table(YEAST_PROTEOME))
    for threads in (1, 2):
        taken = command(deployment, "localize", YEAST_PROTEOME, "--organism", "yeast", "--threads", threads)
        yield f"`localize --threads {threads}`, a FASTA of {count:,} proteins", taken


def peer(deployment: Deployment) -> Rows:
    """Both ask every member, on the same ready features and one thread, timed by the processor."""
    dataset = load_dataset(KDD_GENES)
    model = train_localization(dataset)
    records, _, targets, _ = labelled_records(dataset, (), False, [])
    features = features_of(model, records)
    with threadpool_limits(1):
        rival = peer_stack(model.stack.members, features, 2).fit(features, targets.argmax(1))
        for genes, repeats in ((many_genes()[:1], 50), (many_genes(), 3)):
            views = model.evidence.views(genes, defaultdict(list))
            ours = seconds(partial(model.stack.outputs, views), repeats, time.process_time)
            theirs = seconds(
                partial(rival.predict_proba, features_of(model, genes)), repeats, time.process_time
            )
            figures = f"{1000 * ours:.2f} ms against {1000 * theirs:.2f} ms: {theirs / ours:.1f} times"
            yield f"Against the same five members in StackingClassifier, {len(genes):,} at once", figures


PARTS = {part.__name__: part for part in (training, rest, proteome, peer)}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as running:
        print_table(("What", "Time"), (row for part in sys.argv[1:] or PARTS for row in PARTS[part](running)))
