"""A kernel is compiled again when anything that it reads has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cladesite

KERNEL = """
from cladesite.compiled import kernel
from cladesite.constant import VALUE

@kernel
def value():
    return VALUE
"""
REPORT = "from cladesite.reader import value; print(value(), len(value.stats.cache_hits))"


def test_a_constant_from_another_file_reaches_a_cached_kernel(tmp_path):
    package = tmp_path / "cladesite"
    package.mkdir()
    for name in ("__init__", "compiled", "kernel_cache"):
        shutil.copy(Path(cladesite.__file__).with_name(f"{name}.py"), package)
    (package / "reader.py").write_text(KERNEL)

    def value_and_cache_hits(constant):
        (package / "constant.py").write_text(f"VALUE = {constant}\n")
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}
        return subprocess.check_output([sys.executable, "-c", REPORT], env=environment, text=True).split()

    assert [value_and_cache_hits(constant) for constant in (1, 1, 20)] == [
        ["1", "0"],
        ["1", "1"],
        ["20", "0"],
    ]
