"""Where compiled kernels are kept.

numba notices a change in a kernel's own file only, yet it compiles in the constants and kernels that the
file imports. So each file's kernels go in a folder named by a hash of all the source that they can reach.
"""

import hashlib
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^(?:from|import) (cladesite[\w.]*)", re.MULTILINE)


@cache
def cache_folder(module: str, chosen_root: str) -> str:
    """Under the root that the user chose, or else the first usual one that is writable. Empty if none is."""
    usual = _PACKAGE / "__pycache__", platformdirs.user_cache_path("cladesite")
    for root in (Path(chosen_root), *usual) if chosen_root else usual:
        with suppress(OSError):
            (folder := root / "kernels" / _source_hash(module)).mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return str(folder)
    return ""


def _source_hash(module: str) -> str:
    reached, waiting = set(), [__name__, module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += map(bytes.decode, _IMPORT.findall(_source(name)))
    return hashlib.sha256(b"".join(map(_source, sorted(reached)))).hexdigest()[:16]


@cache
def _source(module: str) -> bytes:
    """For a package, all of its files: `from package import name` may mean any of them."""
    path = _PACKAGE.parent.joinpath(*module.split("."))
    files = sorted(path.glob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
    return b"".join(file.read_bytes() for file in files)
