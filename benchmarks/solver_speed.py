"""The solvers' speed and memory. Run by `python -m benchmarks.papers`."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.commands import bench
from benchmarks.common import print_table
from benchmarks.fixed_split import SPLICE, graded, parts, write_split
from benchmarks.processes import Deployment
from benchmarks.site_examples import WEIGHTED_DEGREE, drawn_examples
from cladesite.client import Client
from cladesite.modelfile.archive import from_bytes
from cladesite.qp.problem import Problem
from cladesite.qp.solver import solve
from cladesite.splice.dna import ACCEPTOR, decode
from cladesite.splice.model import SpliceModel
from cladesite.splice.svm.features import SiteFeatures

COST, TOLERANCE = 1.0, 1e-3
OSQP_ORGANISMS = ("Homo_sapiens", "Caenorhabditis_elegans", "Drosophila_melanogaster")


def explicit(windows: np.ndarray) -> csr_array:
    """The kernel's features for LIBLINEAR, built by our own compiled code."""
    features, squares, dimension = SiteFeatures(WEIGHTED_DEGREE, windows).vectors(np.arange(len(windows)))
    starts = np.arange(len(windows) + 1, dtype=np.int32) * len(squares)
    values = np.tile(np.sqrt(squares, dtype=float), len(windows))
    return csr_array((values, features.ravel().astype(np.int32), starts), (len(windows), dimension))


def hinge_loss(labels: np.ndarray, margins: np.ndarray) -> float:
    return COST * np.maximum(0, 1 - np.where(labels, margins, -margins)).sum()


def ours(windows: np.ndarray, labels: np.ndarray) -> Callable[[], float]:
    """Each solver fits, and returns a way to work out its objective outside the timed part."""
    problem = Problem(SiteFeatures(WEIGHTED_DEGREE, windows), np.arange(len(labels)), labels, COST)
    solution = solve(problem, "coordinate", TOLERANCE)
    return lambda: solution.objective


def liblinear(windows: np.ndarray, labels: np.ndarray, tolerance: float) -> Callable[[], float]:
    """Its bias cannot be left free, so its objective has that one more square."""
    features = explicit(windows)
    fit = LinearSVC(C=COST, loss="hinge", tol=tolerance, random_state=0).fit(features, labels)
    weights = np.append(fit.coef_, fit.intercept_)
    return lambda: weights @ weights / 2 + hinge_loss(labels, fit.decision_function(features))


def kernel_svc(windows: np.ndarray, labels: np.ndarray) -> Callable[[], float]:
    """On a kernel matrix from our own compiled code, which is several times quicker than its own."""
    gram = SiteFeatures(WEIGHTED_DEGREE, windows).vectors(np.arange(len(windows))).gram()
    fit = SVC(C=COST, kernel="precomputed", tol=0.01).fit(gram, labels)

    def objective() -> float:
        outputs = fit.dual_coef_[0] @ gram[fit.support_]
        return fit.dual_coef_[0] @ outputs[fit.support_] / 2 + hinge_loss(labels, outputs + fit.intercept_)

    return objective


def timed(fit: Callable[[], Callable[[], float]], repeats: int) -> tuple[float, float]:
    """The least CPU time, and the objective."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        objective = fit()
        seconds.append(time.process_time() - started)
    return min(seconds), objective()


def race(count: int) -> Iterator[list[str]]:
    """LIBLINEAR's tolerance is no duality gap, so it gets a loose one, and its objective is shown."""
    examples = drawn_examples(parts()[0], ACCEPTOR, WEIGHTED_DEGREE, count, 20, seed=0)
    examples = examples.take(np.random.default_rng(0).permutation(len(examples.labels))[:count])
    data = examples.windows, examples.labels
    our_seconds, objective = timed(partial(ours, *data), 5)

    def row(name: str, seconds: float, objective: float) -> list[str]:
        return [f"{count:,}", name, f"{seconds:.3f}", f"{objective:.1f}", f"{seconds / our_seconds:.1f}"]

    yield row("coordinate", our_seconds, objective)
    yield row("LIBLINEAR, tol 1", *timed(partial(liblinear, *data, 1), 3))
    if count <= 10_000:
        yield row("LIBLINEAR, tol 0.1", *timed(partial(liblinear, *data, 0.1), 1))
        yield row("SVC", *timed(partial(kernel_svc, *data), 1))


def against_peers() -> None:
    print(
        f"One SVM from windows to weights, on one thread. Ours stops within {TOLERANCE:.1%} of the optimum.\n"
    )
    with threadpool_limits(1):
        rows = (row for count in (10_000, 100_000) for row in race(count))
        print_table(["Examples", "Solver", "CPU seconds", "Objective", "Times ours"], rows)


def write_million(path: Path) -> None:
    examples = drawn_examples(parts()[0], ACCEPTOR, WEIGHTED_DEGREE, 200_000, 100, seed=0)
    with path.open("w") as file:
        file.write("organism\tlabel\tsequence\n")
        for row in np.random.default_rng(0).permutation(len(examples.labels))[:1_000_000].tolist():
            organism, label = examples.organisms[examples.organism[row]], int(examples.labels[row])
            file.write(f"{organism}\t{label}\t{decode(examples.windows[row])}\n")


def million() -> None:
    with bench() as scratch:
        write_million(scratch.folder / "windows.tsv")
        with (scratch.folder / "windows.tsv").open() as file:
            count = sum(1 for _ in file) - 1
        cost = scratch.cladesite(f"train splice --name m --windows windows.tsv --tree {SPLICE / 'tree.nwk'}")
    print("`cladesite train splice --windows` on 18 organisms: the whole process, calibration included.\n")
    print_table(
        ["Windows", "Seconds", "CPU seconds", "Peak memory"],
        [[f"{count:,}", f"{cost.seconds:.0f}", f"{cost.cpu:.0f}", cost.memory]],
    )


def osqp_job() -> None:
    def row(client: Client, folder: Path, solver: str) -> list[str]:
        genomes = [
            {"organism": name, "fasta": folder / f"{name}.fa.gz", "annotation": folder / f"{name}.gff3.gz"}
            for name in OSQP_ORGANISMS
        ]
        started = time.perf_counter()
        client.train(
            "splice", solver, tree=SPLICE / "tree.nwk", genomes=genomes, solver=solver, no_context=True
        )
        seconds = time.perf_counter() - started
        model = SpliceModel.from_stored(
            from_bytes(client.http.get(f"/models/{solver}/versions/1/export").content, solver)
        )
        areas = [graded(model.scanner(name), parts()[1][name]).auprc for name in OSQP_ORGANISMS]
        return [solver, f"{seconds:.0f}", *(f"{area:.3f}" for area in (*areas, np.mean(areas)))]

    print("Site models of three organisms through `/jobs`: time, and auPRC on the test parts.\n")
    with TemporaryDirectory() as folder, Deployment(Path(folder)) as deployment:
        write_split(Path(folder))
        client = Client(deployment.server(worker=True).client())
        rows = (row(client, Path(folder, "train"), solver) for solver in ("coordinate", "osqp"))
        print_table(["Solver", "Seconds", *OSQP_ORGANISMS, "Mean"], rows)
