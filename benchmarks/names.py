"""What a name costs: `python -m benchmarks.names`. Each look-up is a new process's first."""

import subprocess
import sys
from statistics import median

from benchmarks.common import print_table
from cladesite.taxonomy.table import FILE

NAMES = {
    "The model's own": "Homo sapiens",
    "A species": "Aspergillus niger",
    "A common name": "zebrafish",
    "A synonym": "Emericella nidulans",
    "An NCBI id": "7955",
    "A strain's id": "559292",
    "A species that NCBI does not list": "Danio novissimus",
}
RUNS = 7
_TIMED = """
import sys, time
from cladesite.modelfile.archive import from_bytes
from cladesite.registry.bundled import STARTER_FILES
from cladesite.splice.model import SpliceModel
model = SpliceModel.from_stored(from_bytes((STARTER_FILES / "eukaryotes.cladesite").read_bytes(), "starter"))
started = time.process_time()
model.resolve(sys.argv[1])
print(time.process_time() - started)
"""


def cpu_seconds(name: str) -> float:
    return median(float(subprocess.check_output([sys.executable, "-c", _TIMED, name])) for _ in range(RUNS))


if __name__ == "__main__":
    print(f"The table has {FILE.stat().st_size / 1e6:.2f} MB.\n")
    rows = ((kind, name, f"{cpu_seconds(name):.2f}") for kind, name in NAMES.items())
    print_table(["Kind of name", "Name", "CPU seconds"], rows)
