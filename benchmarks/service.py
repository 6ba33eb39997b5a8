"""The server on loopback: python -m benchmarks.service [latency] [load] [upload] [kills]"""

import argparse
import json
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from benchmarks.commands import GENOMES, real_dna
from benchmarks.common import SHARED, print_table
from benchmarks.processes import Deployment, until
from cladesite.client import Client
from cladesite.example.files import write_example

Call = tuple[str, str, bytes | None]
Rows = Iterator[tuple[str, str]]
LONGEST_SECONDS = 1800


def splice_call(bases: int, **options: Any) -> Call:
    sequences = [{"id": "a", "sequence": b"".join(real_dna(bases)).decode()}]
    return "POST", "/predict/splice", json.dumps({"sequences": sequences, **options}).encode()


class Caller:
    """One kept-alive connection, through the lightest client at hand."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=300)

    def milliseconds(self, call: Call) -> float:
        started = time.perf_counter()
        self._connection.request(*call, {"Content-Type": "application/json"})
        answer = self._connection.getresponse()
        body = answer.read()
        if answer.status != 200:
            raise RuntimeError(f"{call[1]} answered {answer.status}: {body[:300]!r}")
        return 1000 * (time.perf_counter() - started)

    def while_(self, going: Callable[[], bool], call: Call) -> list[float]:
        times, deadline = [], time.monotonic() + LONGEST_SECONDS
        while going() and time.monotonic() < deadline:
            times += [self.milliseconds(call) for _ in range(10)]
        return times


def spread(times: list[float]) -> str:
    median, high = np.percentile(times, [50, 99])
    return f"median {median:.2f} ms, 99th percentile {high:.1f} ms, {len(times):,} requests"


@contextmanager
def empty_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "uvicorn",
        "benchmarks.empty_app:app",
        f"--port={port}",
        "--log-level=error",
    ]

    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as process:
        try:
            until(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def latency(deployment: Deployment) -> Rows:
    server = deployment.server(worker=True)
    client, caller, small = Client(server.client()), Caller(server.url), splice_call(1000)
    with empty_server() as url:
        other = Caller(url)
        calls = {
            "Empty FastAPI route": (other, ("POST", "/empty", small[2])),
            "Empty FastAPI route, `async`": (other, ("POST", "/empty-async", small[2])),
            "`/predict/splice`, 1 kb": (caller, small),
            "The same, organism named": (caller, splice_call(1000, organism="Apis mellifera")),
        }
        times: dict[str, list[float]] = {name: [] for name in calls}
        for _ in range(20):  # Turn by turn, so that a busy moment slows all alike.
            for name, (sender, call) in calls.items():
                times[name] += [sender.milliseconds(call) for _ in range(100)]
    for name, measured in times.items():
        yield (
            name,
            f"{spread(measured)}; {np.median(measured) / np.median(times['Empty FastAPI route']):.1f}x empty",
        )

    genomes = [
        {"organism": (name := fasta.name.removesuffix(".fa.gz")), "fasta": fasta}
        | {"annotation": next(GENOMES.glob(f"{name}.gff3*"))}
        for fasta in sorted(GENOMES.glob("*.fa.gz"))
    ]
    job = client.submit("train_splice", name="busy", tree=SHARED / "data/splice/tree.nwk", genomes=genomes)
    until(lambda: client.job(job.id).status == "running")
    stop = time.monotonic() + 30
    during = caller.while_(lambda: time.monotonic() < stop and client.job(job.id).status == "running", small)
    yield "1 kb, while a training job runs", spread(during)
    client.cancel(job.id)
    until(lambda: not server.process.children())

    large, large_caller = splice_call(10_000_000), Caller(server.url)
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(lambda: [large_caller.milliseconds(large) for _ in range(3)])
        beside = caller.while_(lambda: not sending.done(), small)
    yield "1 kb, beside 10 Mb requests", f"{spread(beside)}; slowest {max(beside):.0f} ms"
    yield "Those 10 Mb requests", f"median {np.median(sending.result()) / 1000:.1f} s"


def mixed_calls(client: Client) -> list[Call]:
    """Every documented prediction, sequences of several sizes, and reads of the registry."""
    schemas = client.http.get("/openapi.json").json()["components"]["schemas"]
    queries = {"splice": "SpliceQuery", "variants": "VariantQuery", "localization": "LocalizationQuery"}
    documented = [
        ("POST", f"/predict/{path}", json.dumps(body).encode())
        for path, schema in queries.items()
        for body in schemas[schema]["examples"]
    ]
    reads = [("GET", path, None) for path in ("/models", "/models/eukaryotes", "/jobs", "/ready")]
    return [*documented, *map(splice_call, (200, 1000, 1000, 1000, 10_000)), *reads]


def load(deployment: Deployment, requests: int = 100_000, clients: int = 64) -> Rows:
    server = deployment.server()
    calls, memory, errors = mixed_calls(Client(server.client())), [], Counter[str]()

    def send(caller: Caller, count: int, seed: int) -> None:
        for call in random.Random(seed).choices(calls, k=count):
            try:
                caller.milliseconds(call)
            except (RuntimeError, OSError) as error:
                errors[str(error)] += 1

    callers, share, started = (
        [Caller(server.url) for _ in range(clients)],
        -(-requests // (10 * clients)),
        time.time(),
    )
    with ThreadPoolExecutor(clients) as pool:
        for tenth in range(10):
            list(pool.map(send, callers, [share] * clients, range(tenth * clients, (tenth + 1) * clients)))
            memory.append(f"{server.process.memory_info().rss / 1e6:.0f}")
    sent = 10 * share * clients
    rate = sent / (time.time() - started)
    yield (
        f"{sent:,} mixed requests from {clients} clients",
        f"errors: {dict(errors) or 0}; {rate:.0f} a second",
    )
    yield "Memory after each tenth of them", f"{', '.join(memory)} MB"


def upload(deployment: Deployment, size: int = 3_100_000_000) -> Rows:
    server = deployment.server()
    client, genome = Client(server.client()), deployment.folder / "genome.fa"
    with genome.open("wb") as stream:
        stream.truncate(size)
    before, started, peak = server.process.memory_info().rss, time.perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(client.upload, genome)
        while not sending.done():
            peak = max(peak, server.process.memory_info().rss)
            time.sleep(0.1)
    seconds = time.perf_counter() - started
    yield (
        f"Upload of {sending.result().size / 1e9} GB",
        f"{seconds:.0f} s; memory grew by {(peak - before) / 1e6:.0f} MB",
    )


def kills(deployment: Deployment, count: int = 200, deaths: int = 20) -> Rows:
    client, name = Client(deployment.server().client()), f"killed-{time.time_ns()}"
    write_example(example := deployment.folder / "example")
    files = {
        key: client.upload(example / "genomes" / f"Alpha_prima.{suffix}").id
        for key, suffix in (("fasta", "fa"), ("annotation", "gff3"))
    }
    training = {"name": name, "genomes": [{"organism": "a", **files}], "no_context": True, "threads": 1}
    ids = {client.submit("train_splice", seed=seed, **training).id for seed in range(count)}
    workers, chance, started = (
        [deployment.worker(), deployment.worker()],
        random.Random(0),
        time.perf_counter(),
    )

    def listed() -> list[dict[str, Any]]:
        return [job for job in client.http.get("/jobs").json() if job["id"] in ids]

    def await_finished(wanted: float) -> None:
        until(
            lambda: time.sleep(0.5) or sum(bool(job["finished_at"]) for job in listed()) >= wanted,
            LONGEST_SECONDS,
        )

    for death in range(1, deaths + 1):
        await_finished(0.9 * count * death / deaths)
        time.sleep(chance.uniform(0, 2))
        workers.pop(chance.randrange(2)).process.kill()
        workers.append(deployment.worker())
    await_finished(count)
    jobs, seconds = listed(), time.perf_counter() - started
    left = len(list((deployment.folder / "home" / "scratch").iterdir()))
    registered = [entry["job_id"] for entry in client.http.get(f"/models/{name}").json()["versions"]]
    yield (
        f"{count} jobs, workers killed {deaths} times",
        f"{dict(Counter(job['status'] for job in jobs))} in {seconds:.0f} s; "
        f"{sum(job['attempts'] - 1 for job in jobs)} restarts; {len(registered)} versions from "
        f"{len(set(registered))} jobs; {left} scratch folders left",
    )


def main() -> None:
    parts = {part.__name__: part for part in (latency, load, upload, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help="By default, all.")
    parser.add_argument("--database-url", help="A PostgreSQL database to use up; by default, SQLite.")
    arguments = parser.parse_args()

    def rows() -> Rows:
        for name in arguments.parts:
            with (
                TemporaryDirectory() as folder,
                Deployment(Path(folder), database_url=arguments.database_url) as site,
            ):
                yield from parts[name](site)

    print_table(["What", "Measured"], rows())


if __name__ == "__main__":
    main()
