"""The whole chromosomes of the shared data, and the graders that come with them."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.common import SHARED
from cladesite.modelfile.archive import from_bytes
from cladesite.registry.bundled import STARTER_FILES
from cladesite.splice.model import SpliceModel

CHROMOSOMES = SHARED / "data/chromosomes"
STARTER = STARTER_FILES / "eukaryotes.cladesite"
TESTED = sorted(path.name.removesuffix(".fa.gz") for path in (CHROMOSOMES / "test").glob("*.fa.gz"))


def load_model(path: Path) -> SpliceModel:
    return SpliceModel.from_stored(from_bytes(path.read_bytes(), path.name))


def junction_file(part: str, organism: str) -> Path:
    suffix = "SJ.out.tab" if organism == "Homo_sapiens" else "introns.gff"
    return CHROMOSOMES / f"evidence/{part}/{organism}.{suffix}.gz"


def graded(tool: str, *arguments: object) -> dict[str, float]:
    return json.loads(
        subprocess.check_output([sys.executable, SHARED / "tools" / tool, *map(str, arguments)])
    )
