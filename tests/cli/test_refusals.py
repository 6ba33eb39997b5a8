"""Input far past a limit is refused by a real process that has little memory and time."""

import gzip
import io
import resource
import subprocess
import sys
from zipfile import ZipFile

import orjson
import pytest

MEMORY_CAP, CPU_SECONDS = 1500 * 2**20, 15


def deep_tree():
    return b"(" * 5_000_000 + b"a" + b",b)" * 5_000_000 + b";"


def endless_line():
    """Ten gigabytes, from ten megabytes."""
    return gzip.compress(b"x" * 10**7) * 1000


def swollen_model():
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", orjson.dumps({"format": 1, "arrays": ["a"]}))
        archive.writestr("arrays/a.npy", b"")
        archive.getinfo("arrays/a.npy").file_size = 10**11
    return buffer.getvalue()


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@pytest.mark.parametrize(
    ("content", "command", "cause"),
    [
        (deep_tree, "train splice --name m --genomes genomes --tree {}", "1,000"),
        (endless_line, "train splice --name m --genome a new/Beta_nova.fa {}", "longer than 64 MiB"),
        (swollen_model, "models import {}", "unpacks to"),
    ],
)
def test_the_refusal_is_quick(example, tmp_path, content, command, cause):
    (path := tmp_path / "large").write_bytes(content())
    arguments = [sys.executable, "-m", "cladesite", *(word.format(path) for word in command.split())]
    finished = subprocess.run(arguments, cwd=example, preexec_fn=cap, capture_output=True, text=True)
    assert finished.returncode == 1
    assert "Error: large" in finished.stderr and cause in finished.stderr
