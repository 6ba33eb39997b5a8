"""The bytes of uploads and job outputs, in a folder or an S3 bucket."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from cladesite.errors import UnavailableError, UsageError
from cladesite.settings import Settings

_BLOCK = 2**20


class Written(NamedTuple):
    size: int
    checksum: str


class Storage:
    def __init__(self, settings: Settings) -> None:
        try:
            self._system, self._root = fsspec.url_to_fs(settings.storage_url or str(settings.home / "files"))
        except (ImportError, ValueError) as error:
            raise UsageError(
                f"CLADESITE_STORAGE_URL must be a folder or, with the s3 extra, s3://BUCKET/PREFIX: {error}"
            ) from None
        self._local = isinstance(self._system, LocalFileSystem)

    def write(self, key: str, source: BinaryIO) -> Written:
        digest, size = hashlib.sha256(), 0
        with _failures():
            if self._local:
                self._system.makedirs(self._root, exist_ok=True)
            with self._system.open(self._place(key), "wb") as target:
                while block := source.read(_BLOCK):
                    target.write(block)
                    digest.update(block)
                    size += len(block)
        return Written(size, digest.hexdigest())

    def read(self, key: str) -> Iterator[bytes]:
        """Opens the file at once, so that a failure comes before the first byte of an answer."""
        with _failures():
            source = self._system.open(self._place(key), "rb")

        def blocks() -> Iterator[bytes]:
            with _failures(), source:
                while block := source.read(_BLOCK):
                    yield block

        return blocks()

    def lay_out(self, key: str, path: Path) -> None:
        """Make the file readable at `path`, without a copy where it is on this machine already."""
        with _failures():
            if self._local:
                path.symlink_to(Path(self._place(key)).resolve(strict=True))
            else:
                self._system.get_file(self._place(key), str(path))

    def remove(self, key: str) -> None:
        with _failures(), suppress(FileNotFoundError):
            self._system.rm_file(self._place(key))

    def _place(self, key: str) -> str:
        return f"{self._root.rstrip('/')}/{key}"


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each kind of storage has exception types of its own.
        cause = getattr(error, "strerror", None) or error
        raise UnavailableError(f"The file storage is unavailable: {cause}.") from error
