"""Uploads and job outputs."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import BinaryIO

from cladesite.errors import UnavailableError
from cladesite.registry import files
from cladesite.registry.database import Database
from cladesite.registry.files import StoredFile
from cladesite.registry.storage import Storage

LONGEST_UPLOAD = timedelta(hours=12)


class Files:
    def __init__(self, database: Database, storage: Storage) -> None:
        self._database = database
        self.storage = storage

    def add(self, name: str, source: BinaryIO) -> StoredFile:
        with self._database.writing() as connection:
            file_id = files.begin(connection, name, LONGEST_UPLOAD)
        try:
            written = self.storage.write(file_id, source)
        except UnavailableError:
            with suppress(UnavailableError):  # Then the purge finds the rest later.
                self.storage.remove(file_id)
            raise
        with self._database.writing() as connection:
            return files.finish(connection, file_id, written)

    def get(self, file_id: str) -> StoredFile:
        with self._database.reading() as connection:
            return files.get(connection, file_id)

    def newest(self, limit: int, offset: int) -> list[StoredFile]:
        with self._database.reading() as connection:
            return files.newest(connection, limit, offset)

    def read(self, file: StoredFile) -> Iterator[bytes]:
        return self.storage.read(file.id)

    def delete(self, file_id: str) -> None:
        with self._database.writing() as connection:
            files.discard(connection, files.get(connection, file_id).id)
        with suppress(UnavailableError):
            self.purge()

    def purge(self) -> None:
        """Remove the bytes of deleted and abandoned files."""
        with self._database.reading() as connection:
            discarded = files.discarded(connection)
        for file_id in discarded:
            self.storage.remove(file_id)
            with self._database.writing() as connection:
                files.forget(connection, file_id)
