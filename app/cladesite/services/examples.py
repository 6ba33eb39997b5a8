"""The files of `cladesite example`, for trying the web page with one click."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from cladesite.errors import NotFoundError, near_names


def example_file(name: str) -> bytes:
    """`name` is a path inside the example folder, such as genomes/Alpha_prima.fa."""
    files = _example_files()
    if name not in files:
        raise NotFoundError(f"The example has no file {name[:200]!r}. {near_names(name, files)}")
    return files[name]


@cache
def _example_files() -> dict[str, bytes]:
    from cladesite.example.files import write_example

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_example(folder)
        paths = filter(Path.is_file, folder.rglob("*"))
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
